"""Tolerance classes written out, for people to look at (paper 1, Definition 4)."""

import numpy as np
from numpy.typing import ArrayLike

from nearsight.engine.arrays import Bits, Indices
from nearsight.engine.checks import checked_amount, checked_rows
from nearsight.engine.kernels.compiled import kernel
from nearsight.engine.kernels.points import merge_equal
from nearsight.engine.tolerance.average import EXACT_BUDGET, TOO_MANY_CLASSES
from nearsight.engine.tolerance.enumerator import class_size, next_class, over_budget, start_walk
from nearsight.engine.tolerance.graph import MOST_POINTS, tolerance_graph
from nearsight.errors import NearsightError

# A list of classes stays under about 1 GB. Each class counts as this many members more.
MOST_MEMBERS, _OVERHEAD = 100_000_000, 20
VIEW_BUDGET = 2_000_000_000  # For explanations, which someone is waiting to see: a few seconds.


@kernel
def write_classes(
    graph: Bits, copies: Indices, budget: int, members: Indices, ends: Indices
) -> tuple[int, int]:
    """Count the classes and their vertices, and write as many as fit. -1 past a limit."""
    walk = start_walk(graph, budget)
    count = total = room = 0
    while next_class(walk):
        for vertex in walk.members[: class_size(walk)]:
            if total < len(members):
                members[total] = vertex
            total, room = total + 1, room + copies[vertex]
        if count < len(ends):
            ends[count] = total
        count += 1
        if room + count * _OVERHEAD > MOST_MEMBERS:
            return -1, -1
    return (-1, -1) if over_budget(walk) else (count, total)


def list_classes(
    graph: Bits, copies: Indices, budget: int = EXACT_BUDGET
) -> tuple[Indices, Indices]:
    """All classes' vertices end to end, and where each class ends.

    `copies` says how many objects each vertex stands for, which counts towards the limit.
    """
    nothing = np.empty(0, np.int64)
    count, total = write_classes(graph, copies, budget, nothing, nothing)
    if count < 0:
        raise NearsightError(TOO_MANY_CLASSES)
    members, ends = np.empty(total, np.int64), np.empty(count, np.int64)
    write_classes(graph, copies, budget, members, ends)
    return members, ends


@kernel
def _count_memberships(graph: Bits, counts: Indices) -> bool:
    walk = start_walk(graph, VIEW_BUDGET)
    while next_class(walk):
        for vertex in walk.members[: class_size(walk)]:
            counts[vertex] += 1
    return not over_budget(walk)


def membership_counts(graph: Bits) -> Indices:
    """How many classes each vertex is in (paper 2, Fig. 6)."""
    counts = np.zeros(len(graph), np.int64)
    if not _count_memberships(graph, counts):
        raise NearsightError(TOO_MANY_CLASSES)
    return counts


def tolerance_classes(points: ArrayLike, epsilon: float) -> list[Indices]:
    """Every maximal set of points that all lie within `epsilon` of each other.

    Each class is a sorted array of row numbers. A point can be in many.

    Args:
        points: Shaped (n, d).
        epsilon: The largest distance within a class, boundary included.

    Example:
        >>> [it.tolist() for it in ns.tolerance_classes([[0.0], [0.1], [0.2]], 0.1)]
        [[0, 1], [1, 2]]
    """
    rows = checked_rows(points)
    stack, vertex_of = merge_equal(rows, np.ones(len(rows)), np.array([0, len(rows)]))
    if len(stack.rows) > MOST_POINTS:
        raise NearsightError(f"Classes can be found for at most {MOST_POINTS:,} distinct points.")
    graph = tolerance_graph(stack.rows, checked_amount(epsilon, "ε"))
    copies = stack.copies.astype(np.int64)
    members, ends = list_classes(graph, copies)
    rows_of = np.split(np.argsort(vertex_of), np.cumsum(copies)[:-1])
    return [
        np.sort(np.concatenate([rows_of[vertex] for vertex in vertices.tolist()]))
        for vertices in np.split(members, ends[:-1])
    ]
