"""Hausdorff distances (paper 2, §4): between whole sets of tiles, and within each class."""

from typing import NamedTuple

import numpy as np

from nearsight.engine.arrays import Bits, Floats, Indices
from nearsight.engine.kernels.compiled import kernel, kernel_step
from nearsight.engine.kernels.points import Points, Stack, member
from nearsight.engine.measures.measure import Measure, Terms
from nearsight.engine.measures.nearness import weight_and_ratio
from nearsight.engine.tolerance.average import add_term, finish_mean, next_term, start_mean
from nearsight.engine.tolerance.bits import ONE, lowest
from nearsight.engine.tolerance.enumerator import class_size
from nearsight.engine.tolerance.graph import Union, are_near, tolerance_graph, union


@kernel_step
def _square(rows: Floats, a: int, b: int) -> float:
    total = 0.0
    for k in range(rows.shape[1]):
        total += (rows[a, k] - rows[b, k]) ** 2
    return total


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
                if other[b] and _square(z.rows, a, b) < to_hint[a]:
                    hint[a], to_hint[a] = b, _square(z.rows, a, b)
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
                square = _square(z.rows, members[place], b) if other[b] else np.inf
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
def _by_class(query: Points, stack: Stack, chosen: Indices, terms: Terms, out: Floats) -> None:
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


@kernel
def _whole(query: Points, stack: Stack, chosen: Indices, terms: Terms, out: Floats) -> None:
    for place in range(len(chosen)):
        z = union(query, member(stack, chosen[place]))
        n, largest = len(z.rows), 0.0
        # Points come in a scattered order, so that the largest distance is met early.
        stride = 7919 if n % 7919 else 1
        for turn in range(n):
            a = turn * stride % n
            other, least = z.in_y if z.in_x[a] else z.in_x, np.inf
            # The rows are sorted: look outwards until the first probe alone is too far.
            for b, step in ((a, 1), (a - 1, -1)):
                while 0 <= b < n and largest < least > (z.rows[a, 0] - z.rows[b, 0]) ** 2:
                    if other[b]:
                        least = min(least, _square(z.rows, a, b))
                    b += step
            largest = max(largest, least)
        out[place, 0] = np.sqrt(largest)


TILE_HAUSDORFF = Measure(
    "tile-hausdorff",
    "Tile Hausdorff",
    "Groups similar tiles of both images, and asks how far apart each group's two sides are.",
    _by_class,
    parts="tiles",
    uses_epsilon=True,
    class_terms=_class_terms,
)
HAUSDORFF = Measure(
    "hausdorff",
    "Hausdorff",
    "How far the most unusual tile of either image is from any tile of the other.",
    _whole,
    parts="tiles",
)
