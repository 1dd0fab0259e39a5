"""Run an evaluation, or go on with an unfinished one, storing rankings as they come."""

import time
import uuid
from collections.abc import Sequence

import numpy as np

from nearsight.engine.checks import checked_count
from nearsight.engine.settings import Settings
from nearsight.engine.threads import THREADS
from nearsight.errors import NearsightError
from nearsight.evaluate.plan import MOST_SETTINGS, Plan, choose_queries, fingerprint
from nearsight.evaluate.rankings import Ranker
from nearsight.evaluate.report import NEAREST_KEPT, Evaluation, Run
from nearsight.index_store import runs
from nearsight.index_store.collections import CollectionStore
from nearsight.index_store.runs import RankingRow
from nearsight.loading.snapshot import Snapshot
from nearsight.loading.view import View
from nearsight.progress import Progress, Reporter
from nearsight.workers import LOCAL, Workers

_BATCH_SECONDS = 2.0


def stored_runs(store: CollectionStore) -> list[Run]:
    with store.session() as session:
        rows = runs.listing(session)
    return [Run(row.run, row.started, Plan.from_json(row.plan), row.done) for row in rows]


def load(store: CollectionStore, run_id: str) -> Evaluation:
    for run in stored_runs(store):
        if run.id == run_id:
            with store.session() as session:
                return Evaluation.of(run, runs.rankings(session, run_id))
    raise NearsightError(f'The collection has no evaluation "{run_id}".')


def evaluate(
    store: CollectionStore,
    settings: Sequence[Settings],
    count: int | None,
    diffuse: bool,
    workers: Workers,
    progress: Reporter,
) -> Evaluation:
    checked_count(len(settings), "The number of combinations", MOST_SETTINGS)
    snapshot = Snapshot.of(store)
    queries = choose_queries(snapshot, count)
    views = [View.of(store, each, progress, workers) for each in settings]
    if any(view.snapshot.revision != snapshot.revision for view in views):
        raise NearsightError("The collection is changing; evaluate it when indexing has ended.")
    plan = Plan(tuple(settings), diffuse, len(queries), len(snapshot), fingerprint(snapshot))
    unfinished = (run.id for run in stored_runs(store) if run.plan == plan and not run.finished)
    run_id = next(unfinished, uuid.uuid4().hex[:12])
    with store.session(write=True) as session:
        runs.begin(session, run_id, plan.to_json())
        finished = {(row.setting, row.query) for row in runs.rankings(session, run_id)}
    names, codes = snapshot.categories
    paths = dict(zip(queries.tolist(), snapshot.column("path", queries), strict=True))
    batch: list[RankingRow] = []
    done, due = len(finished), time.monotonic() + _BATCH_SECONDS

    def commit() -> None:
        rows, batch[:] = batch[:], []
        with store.session(write=True) as session:
            runs.add(session, run_id, rows)

    try:
        for setting, view in enumerate(views):
            left = np.array([at for at in paths if (setting, paths[at]) not in finished], np.int64)
            for query, order, seconds, exact in Ranker(view, left, diffuse).run(workers):
                ranks = (np.flatnonzero(codes[order] == codes[query]) + 1).tolist()
                nearest = [names[code] for code in codes[order[:NEAREST_KEPT]]]
                category = names[codes[query]]
                batch.append(
                    RankingRow(setting, paths[query], category, ranks, nearest, seconds, exact)
                )
                if time.monotonic() > due:
                    commit()
                    due = time.monotonic() + _BATCH_SECONDS
                progress(Progress("Evaluating", done := done + 1, len(queries) * len(views)))
    finally:
        commit()
    return load(store, run_id)


def estimate_seconds(
    store: CollectionStore, settings: Sequence[Settings], count: int | None
) -> float:
    """Time two queries under each of the settings, and scale up."""
    queries, total = choose_queries(Snapshot.of(store), count), 0.0
    for each in settings:
        view = View.of(store, each)
        ranker = Ranker(view, choose_queries(view.snapshot, 2), False)
        seconds = np.mean([ranking.seconds for ranking in ranker.run(LOCAL)])
        mirrored = len(queries) / len(view.snapshot) / 2 if len(ranker.mirror) else 0
        total += float(seconds) * len(queries) * (1 - mirrored) / THREADS
    return total
