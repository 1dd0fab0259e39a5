"""A collection's map."""

from dataclasses import dataclass

import numpy as np

from nearsight.engine.arrays import Floats
from nearsight.engine.batch import Batch
from nearsight.engine.layout import LANDMARKS, embed, place
from nearsight.loading.view import View
from nearsight.progress import Progress


@dataclass(frozen=True, eq=False)
class Layout:
    """One path, category ("" for none) and (x, y) point for each image."""

    paths: list[str]
    categories: list[str]
    points: Floats


def lay_out(view: View) -> Layout:
    snapshot = view.snapshot
    points = view.saved("layout", lambda: _points(view)) if len(snapshot) else np.empty((0, 2))
    return Layout(snapshot.column("path"), snapshot.column("category"), points)


def _points(view: View) -> Floats:
    snapshot, everything = view.snapshot, np.arange(len(view.snapshot))
    view.progress(Progress("Mapping", 0, len(snapshot)))
    chosen = np.sort(np.argsort(snapshot.contents(everything))[:LANDMARKS])
    landmarks = view.sketches(chosen)
    points = embed(landmarks)
    if len(chosen) < len(snapshot):
        placed = []
        for some in view.each(
            everything, lambda *it: place(Batch.sketches(*it), landmarks, points)
        ):
            placed.append(some)
            view.progress(Progress("Mapping", sum(map(len, placed)), len(snapshot)))
        points = np.concatenate(placed)
    return points
