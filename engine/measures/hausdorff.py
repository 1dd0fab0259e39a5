"""Hausdorff distances (paper 2, §4): between whole sets of tiles, and within each class."""

import numpy as np

from engine.arrays import Floats, Indices
from engine.compiled import kernel, kernel_step
from engine.measures.measure import Measure, Terms
from engine.measures.nearness import weight_and_ratio
from engine.points import Points, Stack, member
from engine.tolerance.average import add_term, finish_mean, next_term, start_mean
from engine.tolerance.enumerator import class_size
from engine.tolerance.graph import Union, are_near, tolerance_graph, union


@kernel_step
def _square(rows: Floats, a: int, b: int) -> float:
    total = 0.0
    for k in range(rows.shape[1]):
        total += (rows[a, k] - rows[b, k]) ** 2
    return total


@kernel_step
def _farthest(z: Union, members: Indices, held: Indices, stamp: int, hints: Indices) -> float:
    """The squared Hausdorff distance between the two sides of `members`; infinite if one is empty.

    `held` is `stamp` for the members. A point's search ends at any partner within the largest
    distance so far, and `hints` keeps that partner, to be tried first in the next class.
    """
    largest = 0.0
    for a in members:
        if z.in_x[a] and z.in_y[a]:
            continue
        least = _square(z.rows, a, hints[a]) if held[hints[a]] == stamp else np.inf
        other = z.in_y if z.in_x[a] else z.in_x
        for b in members:
            if least <= largest:
                break
            square = _square(z.rows, a, b) if other[b] else np.inf
            if square < least:
                least, hints[a] = square, b
        largest = max(largest, least)
        if largest == np.inf:
            break
    return largest


@kernel
def _start_hints(count: int) -> Indices:
    """Each vertex's last class and last partner. The extra vertex is a partner in no class."""
    hints = np.zeros((2, count + 1), np.int64)
    for vertex in range(count):
        hints[1, vertex] = count
    return hints


@kernel_step
def _class_distance(
    z: Union, members: Indices, epsilon: float, hints: Indices, stamp: int
) -> float:
    """In units of ε. No two members are farther apart than that, so a one-sided class gets 1."""
    for vertex in members:
        hints[0, vertex] = stamp
    gap = np.sqrt(_farthest(z, members, hints[0], stamp, hints[1]))
    return min(gap / epsilon, 1.0) if gap else 0.0


@kernel
def _class_terms(z: Union, members: Indices, ends: Indices, epsilon: float, out: Floats) -> None:
    hints = _start_hints(len(z.rows))
    for k in range(len(ends)):
        vertices = members[ends[k - 1] if k else 0 : ends[k]]
        out[k, 0], out[k, 1] = weight_and_ratio(z, vertices, False)
        out[k, 2] = _class_distance(z, vertices, epsilon, hints, k + 1)


@kernel
def _by_class(query: Points, stack: Stack, chosen: Indices, terms: Terms, out: Floats) -> None:
    for place in range(len(chosen)):
        z = union(query, member(stack, chosen[place]))
        graph = tolerance_graph(z.rows, terms.epsilon)
        out[place, 0] = 1.0
        if not are_near(z, graph):
            continue
        mean, hints, stamp = start_mean(graph, terms.exact), _start_hints(len(graph)), 0
        while next_term(mean):
            members, stamp = mean.walk.members[: class_size(mean.walk)], stamp + 1
            tiles, _ = weight_and_ratio(z, members, False)
            add_term(mean, tiles, _class_distance(z, members, terms.epsilon, hints, stamp))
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
