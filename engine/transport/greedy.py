"""Match two sets greedily: the closest pair that both have weight left goes first.

This is IRM's "most similar, highest priority" rule, and the first plan that EMD improves on.
"""

from typing import NamedTuple

import numpy as np

from nearsight.engine.arrays import Array, Floats, Indices
from nearsight.engine.kernels.compiled import kernel, kernel_step

# A cost's last 12 bits give way to an index, so that one integer minimum finds both. Costs that
# agree to 12 digits then count as tied, and ties go to the earlier point.
_INDEX = (1 << 12) - 1
_SPENT = np.iinfo(np.int64).max


class Matching(NamedTuple):
    """Point `sources[k]` of X is matched to point `sinks[k]` of Y with weight `amounts[k]`."""

    sources: Indices
    sinks: Indices
    amounts: Array


@kernel_step
def _closest(costs: Indices, marks: Indices) -> int:
    """The cheapest point that has weight left. `marks` holds each one's index, or `_SPENT`."""
    least = _SPENT
    for k in range(len(marks)):
        least = min(least, costs[k] & ~_INDEX | marks[k])
    return least & _INDEX


@kernel
def _marks(count: int, padded: int) -> Indices:
    marks = np.empty(padded, np.int64)
    for k in range(padded):
        marks[k] = k if k < count else _SPENT
    return marks


@kernel
def greedy_plan(costs: Floats, supply: Array, demand: Array) -> Matching:
    """Match by ascending cost, using up `supply` and `demand`.

    Two points that are each other's closest would be matched before any other pair that holds
    either. So following closest points until two agree gives the plan with no sort.
    """
    n, m = len(supply), len(demand)
    by_row = costs.view(np.int64)  # Non-negative floats are ordered as their bits are.
    by_column = np.zeros((m, (n + 31) // 32 * 32), np.int64)
    for j in range(m):
        for i in range(n):
            by_column[j, i] = by_row[i, j]
    rows, columns = _marks(n, by_column.shape[1]), _marks(m, by_row.shape[1])
    sources, sinks = np.empty(n + m, np.int64), np.empty(n + m, np.int64)
    amounts = np.empty(n + m, supply.dtype)
    chain = np.empty(n + m + 1, np.int64)  # A row, its closest column, that one's closest row...
    length = size = start = 0
    while n and m:
        if length == 0:
            while rows[start] == _SPENT:
                start += 1
            chain[0], length = start, 1
        tip, at_row = chain[length - 1], length & 1
        closest = _closest(by_row[tip], columns) if at_row else _closest(by_column[tip], rows)
        if length == 1 or closest != chain[length - 2]:
            chain[length] = closest
            length += 1
            continue
        i, j = (tip, closest) if at_row else (closest, tip)
        amount = min(supply[i], demand[j])
        sources[size], sinks[size], amounts[size] = i, j, amount
        size += 1
        supply[i] -= amount
        demand[j] -= amount
        if supply[i] == 0:
            rows[i], n = _SPENT, n - 1
        if demand[j] == 0:
            columns[j], m = _SPENT, m - 1
        length -= 2 if (demand[j] if at_row else supply[i]) == 0 else 1
    return Matching(sources[:size], sinks[:size], amounts[:size])
