"""The neighbour graph that diffusion runs over."""

from dataclasses import replace
from typing import Any

import numpy as np

from nearsight.engine.arrays import Indices
from nearsight.engine.rerank.diffusion import candidate_neighbours, nearest_of, neighbour_graph
from nearsight.engine.threads import spread
from nearsight.loading.view import View
from nearsight.progress import Progress

_AT_A_TIME = 50


def graph_among(view: View, positions: Indices) -> Any:
    """The graph of some images. That of a whole collection is kept until its images change."""
    if len(positions) < len(view.snapshot):
        return neighbour_graph(_neighbours(view, positions))
    key = "neighbours", replace(view.settings, exact=False, shortlist=None)
    return view.remember(
        key, lambda: neighbour_graph(view.saved(key, lambda: _neighbours(view, positions)))
    )


def _neighbours(view: View, positions: Indices) -> Indices:
    # In order of content, so that ties do not follow the order of files.
    order = np.argsort(view.snapshot.contents(positions))
    batch = view.load(positions[order])
    candidates, found = candidate_neighbours(batch.sketches(np.arange(len(batch)))), []
    for start in range(0, len(order), _AT_A_TIME):
        some = range(start, min(start + _AT_A_TIME, len(order)))
        found += spread(lambda image: nearest_of(batch, image, candidates[image]), some)
        if len(order) == len(view.snapshot):
            view.progress(Progress("Linking neighbours", len(found), len(order)))
    return order[np.array(found)][np.argsort(order)]
