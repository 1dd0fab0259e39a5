"""Evaluating settings on a collection, and its stored runs."""

from collections.abc import Sequence
from typing import Any

from nearsight.collection.handle import Handle, steady
from nearsight.engine.settings import Settings
from nearsight.evaluate import run as evaluating
from nearsight.evaluate.plan import combinations
from nearsight.evaluate.report import Evaluation, Run
from nearsight.index_store import runs
from nearsight.progress import Reporter, quiet
from nearsight.workers import workers


class Scoring(Handle):
    @steady
    def evaluate(
        self,
        /,
        settings: Sequence[Settings] | None = None,
        *,
        queries: int | None = None,
        diffuse: bool = False,
        scheduler: str | None = None,
        progress: Reporter = quiet,
        **choices: Any,
    ) -> Evaluation:
        """Score a list of `settings`, or each combination of `choices`: fields of `Settings`,
        each one value or a list. An unfinished run of the same plan goes on where it stopped.
        """
        chosen = (
            self.combinations(**choices) if settings is None else [it.resolved() for it in settings]
        )
        with workers(scheduler) as pool:
            return evaluating.evaluate(self._store, chosen, queries, diffuse, pool, progress)

    def combinations(self, **choices: Any) -> tuple[Settings, ...]:
        """The distinct settings that `evaluate` would score."""
        return combinations(choices, self.defaults)

    @steady
    def estimate_seconds(self, settings: Sequence[Settings], queries: int | None = None) -> float:
        """About how long `evaluate` would take here. It prepares the settings first."""
        return evaluating.estimate_seconds(self._store, [it.resolved() for it in settings], queries)

    def runs(self) -> list[Run]:
        """The stored evaluations, newest first."""
        return evaluating.stored_runs(self._store)

    def evaluation(self, run: str) -> Evaluation:
        return evaluating.load(self._store, run)

    def delete_run(self, run: str) -> None:
        with self._store.session(write=True) as session:
            runs.delete(session, run)
