"""Weigh each distance together with the image's links to the first results."""

from functools import partial
from typing import Any, NamedTuple

import numpy as np

from nearsight.engine.arrays import Indices
from nearsight.engine.pipeline import reading
from nearsight.engine.probes import probe_set
from nearsight.engine.ranking import WholeScorer
from nearsight.engine.rerank import neighbours
from nearsight.engine.rerank.diffusion import scores_from
from nearsight.engine.rerank.vectors import are_learned, summaries, vectors_of
from nearsight.loading.memory import remembered
from nearsight.loading.pieces import Pieces
from nearsight.loading.view import EXACT_UP_TO, View
from nearsight.search.rerankers.diffusion import with_copies_first
from nearsight.search.rerankers.feedback import combined
from nearsight.search.rerankers.reranker import Ranking, Reranker

_LINKED = 400  # In a large collection, only so many results are linked and re-ordered.
_COLOUR_EPSILON = 15.0  # Dominant colours have no probes, and are in CIELAB's units.


class _Graph(NamedTuple):
    """It has one node for each table, so identical files are not each other's only neighbours."""

    ids: Indices  # The tables, ascending.
    nodes: Indices
    links: Any  # `None` if there are too few nodes.


def _is_small(view: View) -> bool:
    return len(view.tables.described) <= EXACT_UP_TO


def _depth(view: View, candidates: int) -> int:
    return candidates if _is_small(view) else _LINKED


def _graph_among(view: View, positions: Indices) -> _Graph:
    ids, firsts = np.unique(view.tables.ids[positions], return_index=True)
    # In order of content, so that ties do not follow the order of files.
    order = np.argsort(view.snapshot.contents(positions[firsts]))
    if len(order) < neighbours.FEWEST_IMAGES:
        return _Graph(ids, order, None)
    probes = view.settings.probes
    work = partial(summaries, epsilon=probe_set(probes).epsilon if probes else _COLOUR_EPSILON)
    pieces = Pieces(view).each(positions[firsts][order], work)
    vectors = vectors_of([np.concatenate(it) for it in zip(*pieces, strict=True)])
    return _Graph(ids, np.argsort(order), neighbours.graph_of(vectors))


def _graph(view: View, head: Indices) -> _Graph:
    """A small collection has one graph, which is kept until its images change."""
    if _is_small(view):
        return remembered(view, "links", lambda: _graph_among(view, view.tables.described))
    return _graph_among(view, head)


def _seeds(ranking: Ranking, nodes: Indices) -> tuple[list[Indices], list[Indices]]:
    """The nodes in each wanted picture's own order, and in each unwanted one's.

    An unwanted picture takes only those that are nearer to it than to any wanted one.
    """
    distances, _, gaps = (values[:, : len(nodes)] for values in ranking.measured)
    like, unlike = distances[: ranking.wanted], distances[ranking.wanted :]
    fit = np.vstack([*[(unlike > 0).all(axis=0)] * len(like), unlike < like.min(axis=0)])
    orders = np.lexsort((gaps, distances))
    seeds = [nodes[order[kept[order]]] for order, kept in zip(orders, fit, strict=True)]
    return seeds[: ranking.wanted], seeds[ranking.wanted :]


def _reorder(view: View, ranking: Ranking) -> Indices:
    order = np.arange(len(ranking.positions))
    head = ranking.positions[: _depth(view, len(order))]
    whole = all(isinstance(it.scorer, WholeScorer) for it in [*ranking.like, *ranking.unlike])
    # The look of whole pictures says nothing about the part that a box asks for.
    if len(head) < 3 or not (whole or are_learned(len(reading(view.settings).probes))):
        return order
    if (graph := _graph(view, head)).links is None:
        return order
    nodes = graph.nodes[np.searchsorted(graph.ids, view.tables.ids[head])]
    seeds = _seeds(ranking, nodes) if whole else ([nodes], [])
    wanted, unwanted = (scores_from(graph.links, it)[nodes] for it in seeds)
    keys = combined(ranking, ranking.measured.distances)[: len(head)]
    weight = neighbours.WHOLE if whole else neighbours.PART
    return with_copies_first(ranking, neighbours.fuse(keys, wanted, unwanted, weight))


NEIGHBOURS = Reranker(
    "neighbours",
    "Move up the images that the first results are linked to. Clear matches keep their lead.",
    _depth,
    _reorder,
    "The images' neighbours helped to set the order, so the distances do not rise in step with it.",
)
