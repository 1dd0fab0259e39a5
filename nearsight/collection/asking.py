"""Searching, explaining and exploring a collection."""

import time
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Unpack

from nearsight.collection.handle import Handle, steady
from nearsight.duplicates.groups import find_duplicates
from nearsight.engine import boxes
from nearsight.engine.checks import checked_count
from nearsight.engine.pipeline import reading
from nearsight.engine.probes import PROBE_SETS
from nearsight.engine.settings import Settings
from nearsight.errors import NearsightError
from nearsight.explanation.pair import Explanation
from nearsight.index_store import records
from nearsight.layout import Layout, lay_out
from nearsight.loading.snapshot import Image, Snapshot
from nearsight.loading.view import View
from nearsight.pairs import Options, inherited
from nearsight.progress import Reporter, quiet
from nearsight.search.boxes import Box, explain_box, search_box
from nearsight.search.query import Query, example, side
from nearsight.search.results import Result
from nearsight.search.stages import MOST_EXAMPLES, MOST_HITS, Ask, search, shortlist_recall


def _listed(value: Any) -> list[Any]:
    return list(value) if isinstance(value, list | tuple) else [value]


class Asking(Handle):
    def _settings(self, options: Options, *queries: Query) -> Settings:
        return inherited(Settings(**options), *queries).over(self.defaults).resolved()

    def _view(self, options: Options, progress: Reporter, *queries: Query) -> View:
        return View.of(self._store, self._settings(options, *queries), progress)

    @steady
    def is_prepared(self, **options: Unpack[Options]) -> bool:
        """Whether a search with these settings can start without describing images first."""
        recipe = reading(self._settings(options)).recipe
        with self._store.session() as session:
            return not records.lacking(session, recipe.key)

    @steady
    def prepare(self, progress: Reporter = quiet, **options: Unpack[Options]) -> None:
        """Compute now what the first search with these settings would."""
        self._view(options, progress)

    @steady
    def search(
        self,
        query: Query | Sequence[Query],
        *,
        top: int = 20,
        unlike: Query | Sequence[Query] = (),
        category: str | None = None,
        box: Box | None = None,
        diffuse: bool = False,
        progress: Reporter = quiet,
        **options: Unpack[Options],
    ) -> Result:
        """The `top` images nearest to one or more examples, and far from any `unlike` ones.

        With `box`, (x, y, width, height) in the query's pixels, those that contain that part.
        """
        started, like, unlike = time.perf_counter(), _listed(query), _listed(unlike)
        top = checked_count(top, "The number of results", MOST_HITS)
        for count in (len(like), len(like) + len(unlike)):
            checked_count(count, "The number of examples", MOST_EXAMPLES)
        if box is not None:
            if like[1:] or unlike or diffuse:
                raise NearsightError("A box goes with one example alone, and without diffusion.")
            asked = Settings(**options).resolved()  # A box has its own measure and probes.
            settings = replace(boxes.SETTINGS, exact=asked.exact, shortlist=asked.shortlist)
            view = View.of(self._store, settings.resolved(), progress)
            found = search_box(view, like[0], box, top, category)
        else:
            view = self._view(options, progress, *like)
            examples = [example(view, it) for it in [*like, *unlike]]
            found = search(
                view, Ask(examples[: len(like)], examples[len(like) :], top, category, diffuse)
            )
        return replace(found, seconds=time.perf_counter() - started)

    @steady
    def explain(
        self, query: Query, other: Query, *, box: Box | None = None, **options: Unpack[Options]
    ) -> Explanation:
        """What a search's distance between two images is made of, on the regions it used."""
        snapshot = Snapshot.of(self._store)
        if box is not None:
            return explain_box(snapshot, query, other, box)
        settings = self._settings(options, query, other)
        return Explanation.of(
            side(snapshot, query, settings), side(snapshot, other, settings), settings
        )

    @steady
    def shortlist_recall(
        self,
        queries: int = 20,
        top: int = 20,
        progress: Reporter = quiet,
        **options: Unpack[Options],
    ) -> float:
        """The share of the exact `top` that searches with these settings find, on a sample."""
        count = checked_count(queries, "The number of queries", MOST_HITS)
        top = checked_count(top, "The number of results", MOST_HITS)
        return shortlist_recall(self._view(options, progress), count, top)

    @steady
    def duplicates(self, progress: Reporter = quiet) -> list[list[Image]]:
        """Groups of identical, resized, recompressed or slightly cropped copies, largest first."""
        return find_duplicates(self._store, progress)

    @steady
    def layout(self, probes: str | None = None, progress: Reporter = quiet) -> Layout:
        """A 2D map on which similar images lie close together."""
        chosen = probes or (self.defaults.probes if self.defaults.probes in PROBE_SETS else None)
        return lay_out(View.of(self._store, Settings("emd", chosen).resolved(), progress))
