"""The neighbour graph that diffusion runs over."""

from typing import Any

import numpy as np

from engine.arrays import Indices
from engine.devices import nearest
from engine.retrieval.diffusion import NEIGHBOURS, neighbour_graph
from nearsight.searching.view import View


def graph_among(view: View, positions: Indices) -> Any:
    """The graph of some images, by their sketches. It is made anew for each revision."""

    def build() -> Any:
        # In order of content, so that ties do not follow the order of files.
        order = np.argsort(view.snapshot.contents(positions))
        sketches, n = view.sketches(positions)[order], len(positions)
        _, found = nearest(sketches, sketches, min(NEIGHBOURS + 1, n))
        itself = found == np.arange(n)[:, None]
        itself[~itself.any(axis=1), -1] = True
        neighbours = np.empty((n, found.shape[1] - 1), np.int64)
        neighbours[order] = order[found[~itself].reshape(n, -1)]
        return neighbour_graph(neighbours)

    whole = len(positions) == len(view.snapshot)
    return view.remember(("graph", view.settings.rounding), build) if whole else build()
