"""The border of a pair: the points that lie within ε of a point of the other signature.

A class that both sides share lies wholly on the border, and is a class of the border's own graph.
Every other class of the union is a class of one signature alone that no point of the other can
join. Most borders are small, and a query's own classes are found once for all its pairs.
"""

from typing import NamedTuple

import numpy as np

from nearsight.engine.arrays import Bits, Floats, Indices, Mask
from nearsight.engine.kernels.compiled import kernel, kernel_step
from nearsight.engine.kernels.lanes import LANES, at_most, repeat
from nearsight.engine.kernels.points import Points
from nearsight.engine.kernels.squares import ROWS, squares_of
from nearsight.engine.tolerance.bits import bit
from nearsight.engine.tolerance.classes import write_classes
from nearsight.engine.tolerance.graph import SLACK, tolerance_graph

# Past this much work or so many members, a pair is left to the search of its whole union.
BORDER_BUDGET, _MEMBERS = 1_000_000, 15_000


class Listed(NamedTuple):
    """All classes' points end to end, and where each class ends. Empty if they are too many."""

    members: Indices
    ends: Indices


@kernel
def border(groups: Floats, n: int, y: Floats, epsilon: float) -> tuple[Mask, Mask, float]:
    """Which points of each side are on it, and their share of all. `groups` is X, `in_lanes`."""
    reach = epsilon * (1 + SLACK)
    limit, count = repeat(reach * reach), 0
    on_x, on_y = np.empty(len(groups) * LANES, np.bool_), np.zeros(len(y) + ROWS, np.bool_)
    for group in range(len(groups)):
        reached = np.uint64(0)
        for j in range(0, len(y), ROWS):
            block = squares_of(y, j, groups[group])
            for row in range(ROWS):
                near = at_most(block[row], limit)
                reached |= near
                on_y[j + row] |= near != 0
        for lane in range(LANES):
            on_x[group * LANES + lane] = reached & bit(lane) != 0
            count += on_x[group * LANES + lane]
    for j in range(len(y)):
        count += on_y[j]
    return on_x[:n], on_y[: len(y)], count / (n + len(y))


@kernel
def subset(x: Points, kept: Mask) -> Points:
    rows, mass, copies, size = np.empty_like(x.rows), np.empty(len(kept)), np.empty(len(kept)), 0
    for i in range(len(kept)):
        if kept[i]:
            for k in range(rows.shape[1]):
                rows[size, k] = x.rows[i, k]
            mass[size], copies[size] = x.mass[i], x.copies[i]
            size += 1
    return Points(rows[:size], mass[:size], copies[:size])


@kernel
def own_classes(x: Points, epsilon: float) -> Listed:
    members, ends = np.empty(_MEMBERS, np.int64), np.empty(_MEMBERS, np.int64)
    graph, once = tolerance_graph(x.rows, epsilon), np.zeros(len(x.mass), np.int64)
    count, total = write_classes(graph, once, BORDER_BUDGET, members, ends)
    return Listed(members, ends[: count if 0 < total <= _MEMBERS else 0])


@kernel_step
def _can_be_joined(members: Indices, vertices: Indices, theirs: Floats, graph: Bits) -> bool:
    """Whether the other side has a point equal to a member, or one that all of them tolerate."""
    for point in members:
        if theirs[vertices[point]]:
            return True
    for w in range(graph.shape[1]):
        common = ~np.uint64(0)  # No point of their own side can join them.
        for point in members:
            common &= graph[vertices[point], w]
        if common:
            return True
    return False


@kernel
def unshared_weight(
    own: Listed, weights: Floats, on_border: Mask, ours: Floats, theirs: Floats, graph: Bits
) -> float:
    """The weight of those of one side's classes that are classes of the union too.

    `graph` is the border's. `ours` and `theirs` count each side's points at its vertices.
    """
    vertices, vertex = np.empty(len(weights), np.int64), 0
    for point in range(len(weights)):
        if on_border[point]:
            while not ours[vertex]:
                vertex += 1
            vertices[point], vertex = vertex, vertex + 1
    total, start = 0.0, 0
    for end in own.ends:
        weight, inside = 0.0, True
        for place in range(start, end):
            member = np.uint64(own.members[place])
            weight, inside = weight + weights[member], inside & on_border[member]
        if not (inside and _can_be_joined(own.members[start:end], vertices, theirs, graph)):
            total += weight
        start = end
    return total
