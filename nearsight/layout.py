"""A collection's map."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from nearsight.engine.arrays import Floats
from nearsight.engine.batch import Batch
from nearsight.engine.layout import LANDMARKS, embed, place
from nearsight.engine.probes import PROBE_SETS
from nearsight.engine.settings import Settings
from nearsight.index.on_demand import open_view
from nearsight.index_store.collections import CollectionStore
from nearsight.loading.defaults import load_defaults
from nearsight.loading.pieces import Pieces
from nearsight.loading.retry import retry_if_changed
from nearsight.loading.saved import saved_array
from nearsight.loading.view import View
from nearsight.progress import Progress, Reporter
from nearsight.search.filters import Filter, passing


@dataclass(frozen=True, eq=False)
class Layout:
    """One path, category ("" for none) and (x, y) point for each image.

    `left_out` counts those that have no point, because their originals are needed and away.
    """

    paths: list[str]
    categories: list[str]
    points: Floats
    left_out: int = 0


@retry_if_changed
def lay_out(
    store: CollectionStore, probes: str | None, progress: Reporter, filters: Sequence[Filter] = ()
) -> Layout:
    """Filters choose among the points of the whole collection's map, and move none."""
    usual = load_defaults(store).probes
    asked = Settings("emd", probes or (usual if usual in PROBE_SETS else None))
    view = open_view(store, asked.resolved(), progress)
    shown, passed = view.tables.described, passing(view.snapshot, filters)
    points = saved_array(view, "layout", lambda: _points(view)) if len(shown) else np.empty((0, 2))
    chosen = np.isin(shown, passed)
    paths, categories = (view.snapshot.column(it, shown[chosen]) for it in ("path", "category"))
    return Layout(paths, categories, points[chosen], len(passed) - len(paths))


def _points(view: View) -> Floats:
    shown, pieces = view.tables.described, Pieces(view)
    view.progress(Progress("Mapping", 0, len(shown)))
    landmarks = pieces.sketches(
        np.sort(shown[np.argsort(view.snapshot.contents(shown))[:LANDMARKS]])
    )
    points = embed(landmarks)
    if len(landmarks) == len(shown):
        return points
    placed = []
    for some in pieces.each(shown, lambda *it: place(Batch.sketches(*it), landmarks, points)):
        placed.append(some)
        view.progress(Progress("Mapping", sum(map(len, placed)), len(shown)))
    return np.concatenate(placed)
