"""Let the first results spread over a graph of the images' nearest neighbours."""

from dataclasses import replace
from typing import Any

import numpy as np

from nearsight.engine import settings
from nearsight.engine.arrays import Floats, Indices
from nearsight.engine.rerank.diffusion import (
    nearest_of,
    nearest_others,
    neighbour_graph,
    scores_from,
)
from nearsight.engine.threads import spread
from nearsight.loading.memory import remembered
from nearsight.loading.saved import saved_array
from nearsight.loading.view import EXACT_UP_TO, View
from nearsight.progress import Progress
from nearsight.search.rerankers.reranker import Ranking, Reranker

_DIFFUSED = 200  # In a large collection, or a part of one, only so many results are re-ordered.
_AT_A_TIME = 50


def _is_whole(view: View, count: int) -> bool:
    return count == len(view.tables.described)


def _depth(view: View, candidates: int) -> int:
    return candidates if _is_whole(view, candidates) and candidates <= EXACT_UP_TO else _DIFFUSED


def _reorder(view: View, ranking: Ranking) -> Indices:
    order = np.arange(len(ranking.positions))
    if len(order) < 3:
        return order
    head = ranking.positions[: _depth(view, len(order))]
    members = np.sort(head)
    places = np.searchsorted(members, head)
    return with_copies_first(ranking, -scores_from(_graph_among(view, members), [places])[places])


def with_copies_first(ranking: Ranking, keys: Floats) -> Indices:
    """Order the first results by their `keys`. The examples and their copies stay ahead."""
    order, count = np.arange(len(ranking.positions)), len(keys)
    distances, _, gaps = (values[: ranking.wanted, :count] for values in ranking.measured)
    copies = ((distances == 0) & (gaps == 0)).any(axis=0) | ranking.own[:count]
    order[:count] = np.argsort(np.where(copies, -np.inf, keys), kind="stable")
    return order


def _graph_among(view: View, positions: Indices) -> Any:
    """The graph of some images. That of a whole collection is kept until its images change."""
    if not _is_whole(view, len(positions)):
        return neighbour_graph(_neighbours(view, positions))
    key = "neighbours", replace(view.settings, exact=False, shortlist=None, rerank="")
    return remembered(
        view,
        key,
        lambda: neighbour_graph(saved_array(view, key, lambda: _neighbours(view, positions))),
    )


def _neighbours(view: View, positions: Indices) -> Indices:
    # In order of content, so that ties do not follow the order of files.
    order = np.argsort(view.snapshot.contents(positions))
    batch = view.load(positions[order])
    candidates, found = nearest_others(batch.sketches(np.arange(len(batch)))), []
    for start in range(0, len(order), _AT_A_TIME):
        some = range(start, min(start + _AT_A_TIME, len(order)))
        found += spread(lambda image: nearest_of(batch, image, candidates[image]), some)
        if _is_whole(view, len(order)):
            view.progress(Progress("Linking neighbours", len(found), len(order)))
    return order[np.array(found)][np.argsort(order)]


DIFFUSION = Reranker(
    settings.DIFFUSION,
    "Re-order the results by following chains of look-alikes through the collection.",
    _depth,
    _reorder,
    "Diffusion set the order, so the distances do not rise in step with it.",
)
