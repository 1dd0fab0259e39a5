"""The tolerance relation (paper 1, Definition 2) as a graph on the union of two signatures."""

from typing import NamedTuple

import numpy as np

from nearsight.engine.arrays import Bits, Floats
from nearsight.engine.kernels.compiled import kernel, kernel_step
from nearsight.engine.kernels.lanes import LANES, at_most, repeat
from nearsight.engine.kernels.points import Points, compare_rows
from nearsight.engine.kernels.squares import ROWS, in_lanes, squares_of
from nearsight.engine.tolerance.bits import ONE, bit, lowest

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


@kernel_step
def _mirror(graph: Bits) -> None:
    """Copy the links above the diagonal to below it, and clear the diagonal."""
    for i in range(len(graph) - 1, -1, -1):
        graph[i, i >> 6] &= ~(bit(i) | (bit(i) - ONE))
        for w in range(i >> 6, graph.shape[1]):
            word = graph[i, w]
            while word:
                graph[w * 64 + lowest(word), i >> 6] |= bit(i)
                word &= word - ONE


@kernel
def tolerance_graph(rows: Floats, epsilon: float) -> Bits:
    """Link the distinct, sorted `rows` that lie within `epsilon`, boundary included.

    Row i of the result is a bitset of point i's neighbours, so that the class search can
    intersect 64 candidates at a time.
    """
    n, reach = len(rows), epsilon * (1 + SLACK)
    graph = np.zeros((n + ROWS, (n + 63) // 64), np.uint64)
    if epsilon == 0:
        return graph[:n]
    groups, limit, stop = in_lanes(rows, np.nan), repeat(reach * reach), 0
    for i in range(0, n, ROWS):
        # The rows are sorted, so only those up to `stop` are near in the first probe.
        while stop < n and rows[stop, 0] - rows[min(i + ROWS, n) - 1, 0] <= reach:
            stop += 1
        for group in range(i // LANES, (stop + LANES - 1) // LANES):
            block, j = squares_of(rows, i, groups[group]), group * LANES
            for row in range(ROWS):
                graph[i + row, j >> 6] |= at_most(block[row], limit) << np.uint64(j & 63)
    _mirror(graph[:n])
    return graph[:n]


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
