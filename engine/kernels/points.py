"""Signatures in the form that kernels take: sorted, with equal rows merged, end to end.

The form is the same whatever order the rows came in. That is what makes every measure, its
tie-breaking and its estimates ignore the order of rows.
"""

from typing import NamedTuple

import numpy as np

from nearsight.engine.arrays import Floats, Indices
from nearsight.engine.kernels.compiled import kernel, kernel_step


class Points(NamedTuple):
    """Distinct rows in lexicographic order, with the weight and the count merged into each."""

    rows: Floats
    mass: Floats
    copies: Floats


class Stack(NamedTuple):
    """Many signatures: number i is `starts[i]:starts[i + 1]` of the other three arrays."""

    rows: Floats
    mass: Floats
    copies: Floats
    starts: Indices


class Terms(NamedTuple):
    """What a measure is told besides the signatures."""

    epsilon: float
    exact: bool  # Give NaN, and not an estimate, for a pair that is too hard.
    cutoff: float  # A pair that is provably farther than this may be given as infinity.


@kernel
def member(stack: Stack, index: int) -> Points:
    start, stop = stack.starts[index], stack.starts[index + 1]
    return Points(stack.rows[start:stop], stack.mass[start:stop], stack.copies[start:stop])


@kernel_step
def compare_rows(x: Floats, i: int, y: Floats, j: int) -> float:
    """Negative, zero or positive as `x[i]` sorts before, with or after `y[j]`."""
    for k in range(x.shape[1]):
        if x[i, k] != y[j, k]:
            return float(x[i, k] - y[j, k])
    return 0.0


@kernel
def precedes(x: Points, y: Points) -> bool:
    """A total order on signatures, so that a pair is always solved the same way round."""
    if len(x.mass) != len(y.mass):
        return len(x.mass) < len(y.mass)
    for i in range(len(x.mass)):
        order = compare_rows(x.rows, i, y.rows, i)
        if order == 0:
            order = x.mass[i] - y.mass[i]
        if order != 0:
            return order < 0
    return True


@kernel
def _sorted_order(rows: Floats, weights: Floats) -> Indices:
    """Merge sort by row and then by weight, which fixes the order in which weights are summed."""
    n = len(rows)
    order, merged = np.empty(n, np.int64), np.empty(n, np.int64)
    for i in range(n):
        order[i] = i
    run = 1
    while run < n:
        for start in range(0, n, 2 * run):
            middle, stop = min(start + run, n), min(start + 2 * run, n)
            left, right = start, middle
            for out in range(start, stop):
                take_left = right == stop
                if left < middle and right < stop:
                    a, b = order[left], order[right]
                    sign = compare_rows(rows, a, rows, b)
                    take_left = sign < 0 or (sign == 0 and weights[a] <= weights[b])
                merged[out] = order[left] if take_left else order[right]
                left, right = left + take_left, right + 1 - take_left
        order, merged, run = merged, order, 2 * run
    return order


@kernel
def merge_equal(rows: Floats, weights: Floats, starts: Indices) -> tuple[Stack, Indices]:
    """Stack signatures that lie end to end. Also give each row's place within its signature."""
    total, width = rows.shape
    merged, mass, count = np.empty((total, width)), np.empty(total), np.empty(total)
    merged_starts, places = np.empty(len(starts), np.int64), np.empty(total, np.int64)
    merged_starts[0] = size = 0
    for index in range(len(starts) - 1):
        start, stop, first = starts[index], starts[index + 1], size
        for offset in _sorted_order(rows[start:stop], weights[start:stop]):
            row = start + offset
            if size == first or compare_rows(rows, row, merged, size - 1) != 0:
                for k in range(width):
                    merged[size, k] = rows[row, k]
                mass[size] = count[size] = 0.0
                size += 1
            mass[size - 1] += weights[row]
            count[size - 1] += 1.0
            places[row] = size - 1 - first
        merged_starts[index + 1] = size
    return Stack(merged[:size], mass[:size], count[:size], merged_starts), places


@kernel_step
def square_between(rows: Floats, a: int, b: int) -> float:
    """The squared distance between two rows."""
    total = 0.0
    for k in range(rows.shape[1]):
        total += (rows[a, k] - rows[b, k]) ** 2
    return total
