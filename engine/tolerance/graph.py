"""The tolerance relation (paper 1, Definition 2) as a graph on the union of two signatures."""

from typing import NamedTuple

import numpy as np

from engine.arrays import Bits, Floats
from engine.compiled import kernel
from engine.points import LANES, Points, compare_rows, squared_distances, transposed
from engine.tolerance.bits import ONE, bit, lowest

# ε is widened by this share, so that rounding cannot lose a pair that lies on the boundary.
SLACK = 1e-9
# Distinct points in one signature. The graph of two such signatures takes 200 MB.
MOST_POINTS = 20_000


class Union(NamedTuple):
    """Z = X ∪ Y in lexicographic order. A row that both sides have is one vertex."""

    rows: Floats
    mass: Floats
    in_x: Floats  # How many of X's objects each vertex stands for.
    in_y: Floats


@kernel
def union(x: Points, y: Points) -> Union:
    """Merge two signatures. Swapping them swaps `in_x` and `in_y`, and changes nothing else."""
    n, m, width = len(x.mass), len(y.mass), x.rows.shape[1]
    rows = np.empty((n + m, width))
    mass, in_x, in_y = np.zeros(n + m), np.zeros(n + m), np.zeros(n + m)
    i = j = size = 0
    while i < n or j < m:
        order = -1.0 if j == m else 1.0 if i == n else compare_rows(x.rows, i, y.rows, j)
        for k in range(width):
            rows[size, k] = x.rows[i, k] if order <= 0 else y.rows[j, k]
        if order <= 0:
            mass[size], in_x[size] = x.mass[i], x.copies[i]
            i += 1
        if order >= 0:
            mass[size], in_y[size] = mass[size] + y.mass[j], y.copies[j]
            j += 1
        size += 1
    return Union(rows[:size], mass[:size], in_x[:size], in_y[:size])


@kernel
def tolerance_graph(rows: Floats, epsilon: float) -> Bits:
    """Link the distinct, sorted `rows` that lie within `epsilon`, boundary included.

    Row i of the result is a bitset of point i's neighbours, so that the class search can
    intersect 64 candidates at a time.
    """
    n, reach = len(rows), epsilon * (1 + SLACK)
    graph = np.zeros((n, (n + 63) // 64), np.uint64)
    if epsilon == 0:
        return graph
    columns = transposed(rows)
    squares = np.empty(columns.shape[1])
    stop = 0
    for i in range(n):
        # The rows are sorted, so only those up to `stop` are near in the first probe.
        while stop < n and rows[stop, 0] - rows[i, 0] <= reach:
            stop += 1
        start = (i + 1) // LANES * LANES
        squared_distances(columns, i, columns, start, (stop + LANES - 1) // LANES * LANES, squares)
        for block in range(start, stop, LANES):
            near = np.uint64(0)
            lanes = squares[block : block + LANES]
            for lane in range(len(lanes)):
                near |= np.uint64(lanes[lane] <= reach * reach) << np.uint64(lane)
            while near:
                j = block + lowest(near)
                near &= near - ONE
                if i < j < stop:
                    graph[i, j >> 6] |= bit(j)
                    graph[j, i >> 6] |= bit(i)
    return graph


@kernel
def are_near(z: Union, graph: Bits) -> bool:
    """Whether some object of X is within ε of some object of Y (paper 1, Definition 5)."""
    of_y = np.zeros(graph.shape[1], np.uint64)
    for i in range(len(graph)):
        if z.in_y[i]:
            if z.in_x[i]:
                return True
            of_y[i >> 6] |= bit(i)
    for i in range(len(graph)):
        if z.in_x[i]:
            for w in range(len(of_y)):
                if graph[i, w] & of_y[w]:
                    return True
    return False
