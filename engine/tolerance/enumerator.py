"""Find tolerance classes: the maximal cliques of the ε-graph, by Bron–Kerbosch with pivots.

Each level of the search holds three sets: the *candidates* that could join the pre-class in hand,
the vertices *done* (they could join too, but their classes were already found), and the
candidates still to *branch* on. Classes are handed out one at a time and never stored:

    walk = start_walk(graph, budget, sample=False)
    while next_class(walk):
        use(walk.members[: class_size(walk)])

It is not a generator because Numba never frees the arguments of one.
"""

from typing import NamedTuple

import numpy as np

from engine.arrays import Array, Bits, Indices
from engine.compiled import kernel, kernel_step
from engine.tolerance.bits import ONE, bit, lowest, popcount, shared

# Work is counted in words of bitsets read, plus this for each vertex looked at. It is a count
# and not a time, so whether a pair is exact does not depend on the machine.
_VISIT = 4
# A sample of fewer classes than this may overrun its budget, up to the factor below.
_FEWEST_SAMPLES, _OVERRUN = 64, 10
_LARGEST_MULTIPLE = 1e100  # Its square must stay finite.
_DEAD_END, _MAXIMAL = -1, -2

_COUNTERS = ["budget", "work", "found", "turn", "draws", "level", "first", "words", "size"]
_STATE = np.dtype(
    [(name, np.int64) for name in _COUNTERS] + [("multiple", np.float64), ("sample", np.bool_)],
    align=True,
)


class Walk(NamedTuple):
    """A search in progress. `state` is one record, so that kernels can change it."""

    graph: Bits
    members: Indices
    sets: Bits  # (level, candidates or done or branches, word)
    sizes: Indices  # The size of the pre-class at each level.
    state: Array


@kernel_step
def _settle(
    graph: Bits, first: int, candidates: Bits, done: Bits, members: Indices, size: int
) -> tuple[int, int, int]:
    """Add the candidates that tolerate all the others, and choose a pivot among the rest.

    The sets start at word `first`. Returns the pivot (or why there is none), the new size of the
    pre-class and the number of vertices looked at.
    """
    words, left, seen = len(candidates), shared(candidates, candidates), 1
    done_pivot, done_reach, pivot, reach, before = 0, -1, 0, -1, size
    for w in range(words):
        word = done[w]
        while word:
            vertex = (first + w) * 64 + lowest(word)
            word &= word - ONE
            seen += 1
            count = shared(candidates, graph[vertex, first:])
            if count == left:
                return _DEAD_END, size, seen
            if count > done_reach:
                done_pivot, done_reach = vertex, count
    for w in range(words):
        word = candidates[w]
        while word:
            vertex = (first + w) * 64 + lowest(word)
            word &= word - ONE
            count = shared(candidates, graph[vertex, first:])
            if count == left - 1:
                members[size] = vertex
                size += 1
            elif count > reach:
                pivot, reach = vertex, count
    if size - before == left:
        return _MAXIMAL, size, seen + left
    for place in range(before, size):
        neighbours = graph[members[place], first:]
        for w in range(words):
            candidates[w] &= neighbours[w]
            done[w] &= neighbours[w]
    if done_reach >= reach and done[(done_pivot >> 6) - first] & bit(done_pivot):
        pivot = done_pivot
    return pivot, size, seen + left


@kernel_step
def _begin(graph: Bits, root: int, sets: Bits) -> tuple[int, int]:
    """Split the root's neighbours into later and earlier. Returns the span of their words."""
    first, last = 0, graph.shape[1] - 1
    while first < root >> 6 and not graph[root, first]:
        first += 1
    while last > root >> 6 and not graph[root, last]:
        last -= 1
    for w in range(first, last + 1):
        earlier = ~np.uint64(0) if w < root >> 6 else np.uint64(0)
        if w == root >> 6:
            earlier = bit(root) - ONE
        sets[0, 0, w - first] = graph[root, w] & ~earlier
        sets[0, 1, w - first] = graph[root, w] & earlier
    return first, last + 1 - first


@kernel_step
def _take_branch(branches: Bits, candidates: Bits, done: Bits) -> int:
    """Move the lowest branch from the candidates to those done, and return it, or -1."""
    for w in range(len(branches)):
        if branches[w]:
            position = lowest(branches[w])
            branches[w] ^= bit(position)
            candidates[w] ^= bit(position)
            done[w] |= bit(position)
            return w * 64 + position
    return -1


@kernel_step
def _uniform(draw: int) -> float:
    """Number `draw` of a fixed stream of random numbers in [0, 1): SplitMix64."""
    z = np.uint64(draw) * np.uint64(0x9E3779B97F4A7C15)
    z = (z ^ (z >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    z = (z ^ (z >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return float(z >> np.uint64(11)) / 2.0**53


@kernel_step
def _advance(
    graph: Bits, first: int, words: int, sets: Bits, level: int, skip: int
) -> tuple[int, int]:
    """Enter the next branch at or above `level`, passing over `skip`. Returns level and vertex."""
    while level >= 0:
        candidates, done = sets[level, 0, :words], sets[level, 1, :words]
        branch = _take_branch(sets[level, 2, :words], candidates, done)
        if branch < 0:
            level -= 1
        elif skip:
            skip -= 1
        else:
            vertex = first * 64 + branch
            for w in range(words):
                sets[level + 1, 0, w] = candidates[w] & graph[vertex, first + w]
                sets[level + 1, 1, w] = done[w] & graph[vertex, first + w]
            return level + 1, vertex
    return -1, -1


@kernel
def start_walk(graph: Bits, budget: int, sample: bool) -> Walk:
    """Begin a walk through every class or, with `sample`, through random ones.

    Sampling spends the budget on random descents of the same search tree. `multiple` is then the
    inverse of the chance of reaching the class from its root, so that sums weighted by it are
    unbiased up to one constant (Knuth's estimator).
    """
    depth = 0
    for vertex in range(len(graph)):
        degree = 0
        for w in range(graph.shape[1]):
            degree += popcount(graph[vertex, w])
        depth = max(depth, degree + 2)
    state = np.zeros(1, _STATE)
    state[0]["budget"], state[0]["sample"], state[0]["level"] = budget, sample, -1
    sets = np.empty((depth, 3, graph.shape[1]), np.uint64)
    return Walk(graph, np.empty(depth, np.int64), sets, np.empty(depth, np.int64), state)


@kernel_step
def over_budget(walk: Walk) -> bool:
    """Whether the walk has stopped, or must stop, before its end."""
    state = walk.state[0]
    too_few = state["sample"] and state["found"] < _FEWEST_SAMPLES
    return bool(state["work"] > state["budget"] * (_OVERRUN if too_few else 1))


@kernel_step
def _next_node(walk: Walk) -> int:
    """Go to the next node of the search tree. Returns the size of its pre-class, 0 at the end."""
    graph, members, sets, sizes, state = (
        walk.graph,
        walk.members,
        walk.sets,
        walk.sizes,
        walk.state[0],
    )
    level, words, skip = state["level"], state["words"], 0
    if state["sample"] and level >= 0:
        choices = shared(sets[level, 2, :words], sets[level, 2, :words])
        state["draws"] += 1
        state["multiple"] = min(state["multiple"] * choices, _LARGEST_MULTIPLE)
        skip = int(_uniform(state["draws"]) * choices)
    level, vertex = _advance(graph, state["first"], words, sets, level, skip)
    if level >= 0:
        state["level"], members[sizes[level - 1]] = level, vertex
        return int(sizes[level - 1]) + 1
    root = state["turn"]
    if state["sample"]:  # Steps of the golden ratio spread the roots evenly.
        root = int((root + 0.5) * 0.6180339887498949 % 1.0 * len(graph))
    if root == len(graph):
        return 0
    state["first"], state["words"] = _begin(graph, root, sets)
    state["turn"] += 1
    state["level"], state["multiple"], members[0] = 0, 1.0, root
    return 1


@kernel_step
def next_class(walk: Walk) -> bool:
    """Go on to the next class, if there is one and the budget allows."""
    graph, sets, state = walk.graph, walk.sets, walk.state[0]
    while not over_budget(walk):
        size = _next_node(walk)
        if size == 0:
            break
        level, first, words = state["level"], state["first"], state["words"]
        candidates, done = sets[level, 0, :words], sets[level, 1, :words]
        pivot, size, seen = _settle(graph, first, candidates, done, walk.members, size)
        state["work"] += seen * (words + _VISIT)
        if pivot >= 0:
            walk.sizes[level] = size
            for w in range(words):
                sets[level, 2, w] = candidates[w] & ~graph[pivot, first + w]
        else:
            state["level"] = -1 if state["sample"] else level - 1
        if pivot == _MAXIMAL:
            state["found"], state["size"] = state["found"] + 1, size
            return True
    return False


@kernel_step
def class_size(walk: Walk) -> int:
    """How many of `walk.members` make up the class that the walk is at."""
    return int(walk.state[0]["size"])
