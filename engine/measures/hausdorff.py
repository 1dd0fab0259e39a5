"""Hausdorff distances (paper 2, §4): between whole sets of tiles, and within each class."""

import numpy as np

from engine.arrays import Floats, Indices
from engine.compiled import kernel, kernel_step
from engine.measures.measure import Measure, Terms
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
def _by_class(query: Points, stack: Stack, chosen: Indices, terms: Terms, out: Floats) -> None:
    for place in range(len(chosen)):
        z = union(query, member(stack, chosen[place]))
        graph = tolerance_graph(z.rows, terms.epsilon)
        out[place, 0] = 1.0
        if not are_near(z, graph):
            continue
        held, hints = np.zeros(len(graph) + 1, np.int64), np.full(len(graph), len(graph))
        mean, stamp = start_mean(graph, terms.exact), 0
        while next_term(mean):
            members, tiles, stamp = mean.walk.members[: class_size(mean.walk)], 0.0, stamp + 1
            for vertex in members:
                held[vertex], tiles = stamp, tiles + z.in_x[vertex] + z.in_y[vertex]
            gap = np.sqrt(_farthest(z, members, held, stamp, hints))
            # No two members are more than ε apart, so a one-sided class counts as that far.
            add_term(mean, tiles, min(gap / terms.epsilon, 1.0) if gap else 0.0)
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
)
HAUSDORFF = Measure(
    "hausdorff",
    "Hausdorff",
    "How far the most unusual tile of either image is from any tile of the other.",
    _whole,
    parts="tiles",
)
