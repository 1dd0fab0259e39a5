"""The Hausdorff distance within each tolerance class of tiles (paper 2, §4)."""

from typing import NamedTuple

import numpy as np

from nearsight.engine.arrays import Bits, Floats, Indices
from nearsight.engine.kernels.compiled import kernel, kernel_step
from nearsight.engine.kernels.points import Points, Stack, Terms, member, square_between
from nearsight.engine.measures.measure import Measure
from nearsight.engine.tolerance.average import add_term, finish_mean, next_term, start_mean
from nearsight.engine.tolerance.bits import ONE, lowest
from nearsight.engine.tolerance.enumerator import class_size
from nearsight.engine.tolerance.graph import Union, are_near, tolerance_graph, union
from nearsight.engine.tolerance.nearness import weight_and_ratio


class _Partners(NamedTuple):
    """What is remembered of each vertex from one class to the next. Distances are squared."""

    stamp: Indices  # The last class that it was in.
    hint: Indices  # Its last partner on the other side. It is its own if both sides have it.
    to_hint: Floats
    to_nearest: Floats  # No class can give it a nearer partner than this.


@kernel
def _start_partners(z: Union, graph: Bits) -> _Partners:
    n = len(graph)
    hint, to_hint = np.arange(n), np.zeros(n)
    for a in range(n):
        if z.in_x[a] and z.in_y[a]:
            continue
        other, to_hint[a] = z.in_y if z.in_x[a] else z.in_x, np.inf
        for w in range(graph.shape[1]):
            word = graph[a, w]
            while word:
                b, word = w * 64 + lowest(word), word & (word - ONE)
                if other[b] and square_between(z.rows, a, b) < to_hint[a]:
                    hint[a], to_hint[a] = b, square_between(z.rows, a, b)
    return _Partners(np.zeros(n, np.int64), hint, to_hint, to_hint.copy())


@kernel_step
def _farthest(z: Union, members: Indices, partners: _Partners, stamp: int) -> float:
    """The squared Hausdorff distance between the two sides of `members`; infinite if one is empty.

    A point's search ends at any partner within the largest distance so far. Most need none, as
    their partner from an earlier class is in this one too.
    """
    stamps, hint, to_hint, to_nearest = partners
    largest = 0.0
    for place in range(len(members)):
        vertex = np.uint64(members[place])
        stamps[vertex], largest = stamp, max(largest, to_nearest[vertex])
    for place in range(len(members)):
        a = np.uint64(members[place])
        least = to_hint[a] if stamps[np.uint64(hint[a])] == stamp else np.inf
        if least > largest:
            other = z.in_y if z.in_x[a] else z.in_x
            for b in members:
                square = square_between(z.rows, members[place], b) if other[b] else np.inf
                if square < least:
                    least, hint[a], to_hint[a] = square, b, square
                    if least <= largest:
                        break
            largest = max(largest, least)
    return largest


@kernel_step
def _class_distance(
    z: Union, members: Indices, epsilon: float, partners: _Partners, stamp: int
) -> float:
    """In units of ε. No two members are farther apart than that, so a one-sided class gets 1."""
    gap = np.sqrt(_farthest(z, members, partners, stamp))
    return min(gap / epsilon, 1.0) if gap else 0.0


@kernel
def _class_terms(z: Union, members: Indices, ends: Indices, epsilon: float, out: Floats) -> None:
    partners = _start_partners(z, tolerance_graph(z.rows, epsilon))
    for k in range(len(ends)):
        vertices = members[ends[k - 1] if k else 0 : ends[k]]
        out[k, 0], out[k, 1] = weight_and_ratio(z, vertices, False)
        out[k, 2] = _class_distance(z, vertices, epsilon, partners, k + 1)


@kernel
def _distances(query: Points, stack: Stack, chosen: Indices, terms: Terms, out: Floats) -> None:
    for place in range(len(chosen)):
        z = union(query, member(stack, chosen[place]))
        graph = tolerance_graph(z.rows, terms.epsilon)
        out[place, 0] = 1.0
        if not are_near(z, graph):
            continue
        mean, partners, stamp = start_mean(graph, terms.exact), _start_partners(z, graph), 0
        while next_term(mean):
            members, stamp = mean.walk.members[: class_size(mean.walk)], stamp + 1
            tiles, _ = weight_and_ratio(z, members, False)
            add_term(mean, tiles, _class_distance(z, members, terms.epsilon, partners, stamp))
        out[place, 0], out[place, 1] = finish_mean(mean)


TILE_HAUSDORFF = Measure(
    "tile-hausdorff",
    "Tile Hausdorff",
    "Groups similar tiles of both images, and asks how far apart each group's two sides are.",
    _distances,
    parts="tiles",
    uses_epsilon=True,
    class_terms=_class_terms,
)
