"""Find tolerance classes: the maximal cliques of the ε-graph, by Bron–Kerbosch with pivots.

Each level of the search holds three sets: the *candidates* that could join the pre-class in hand,
the vertices *done* (they could join too, but their classes were already found), and the
candidates still to *branch* on. Classes are handed out one at a time and never stored:

    walk = start_walk(graph, budget)
    while next_class(walk):
        use(walk.members[: class_size(walk)])

It is not a generator because Numba never frees the arguments of one.
"""

from typing import NamedTuple

import numpy as np

from nearsight.engine.arrays import Array, Bits, Floats, Indices
from nearsight.engine.kernels.compiled import kernel, kernel_step
from nearsight.engine.tolerance.bits import ONE, bit, lowest, popcount

# Work is counted in words of bitsets read, plus this for each vertex looked at. It is a count
# and not a time, so whether a pair is exact does not depend on the machine.
_VISIT = 4
_DEAD_END, _MAXIMAL = -1, -2

_COUNTERS = ("budget", "work", "root", "level", "first", "words", "size", "quota", "draws")
_STATE = np.dtype([(name, np.int64) for name in _COUNTERS])


class Walk(NamedTuple):
    """A search in progress. `state` is one record, so that kernels can change it."""

    graph: Bits
    members: Indices
    sets: Bits  # (level, candidates or done or branches, word)
    sizes: Indices  # The size of the pre-class at each level.
    multiples: Floats  # How many nodes the one at each level stands for: 1 unless sampling.
    met: Floats  # For each number of candidates, the sum of the multiples of the nodes met.
    state: Array


@kernel_step
def _sets(walk: Walk, level: int) -> tuple[Bits, Bits, Bits]:
    at = np.uint64(level)
    return walk.sets[at, 0], walk.sets[at, 1], walk.sets[at, 2]


@kernel_step
def _count(vertices: Bits, words: int) -> int:
    count = 0
    for w in range(words):
        count += popcount(vertices[w])
    return count


@kernel_step
def _reach(graph: Bits, vertex: int, first: int, candidates: Bits, words: int) -> int:
    """How many of the candidates a vertex tolerates."""
    count = 0
    for w in range(words):
        count += popcount(candidates[w] & graph[np.uint64(vertex), np.uint64(first + w)])
    return count


@kernel_step
def _settle(walk: Walk, size: int, words: int) -> tuple[int, int, int]:
    """Add the candidates that tolerate all the others, and choose a pivot among the rest.

    Returns the pivot (or why there is none), the new size of the pre-class and the number of
    vertices looked at.
    """
    graph, members, state = walk.graph, walk.members, walk.state[0]
    first, (candidates, done, branches) = state["first"], _sets(walk, state["level"])
    left, seen = _count(candidates, words), 1
    done_pivot, done_reach, pivot, reach, before = 0, -1, 0, -1, size
    for w in range(words):
        word = done[w]
        while word:
            vertex = (first + w) * 64 + lowest(word)
            word &= word - ONE
            seen += 1
            count = _reach(graph, vertex, first, candidates, words)
            if count == left:
                return _DEAD_END, size, seen
            if count > done_reach:
                done_pivot, done_reach = vertex, count
    for w in range(words):
        word = candidates[w]
        while word:
            vertex = (first + w) * 64 + lowest(word)
            word &= word - ONE
            count = _reach(graph, vertex, first, candidates, words)
            members[np.uint64(size)] = vertex
            size += count == left - 1
            if reach < count < left - 1:
                pivot, reach = vertex, count
    if size - before == left:
        return _MAXIMAL, size, seen + left
    for place in range(before, size):
        for w in range(words):
            neighbours = graph[np.uint64(members[place]), np.uint64(first + w)]
            candidates[w] &= neighbours
            done[w] &= neighbours
    if done_reach >= reach and done[(done_pivot >> 6) - first] & bit(done_pivot):
        pivot = done_pivot
    for w in range(words):
        branches[w] = candidates[w] & ~graph[np.uint64(pivot), np.uint64(first + w)]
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
def _take_branch(branches: Bits, candidates: Bits, done: Bits, words: int) -> int:
    """Move the lowest branch from the candidates to those done, and return it, or -1."""
    for w in range(words):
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


@kernel
def start_walk(graph: Bits, budget: int) -> Walk:
    depth = 0
    for vertex in range(len(graph)):
        degree = 0
        for w in range(graph.shape[1]):
            degree += popcount(graph[vertex, w])
        depth = max(depth, degree + 2)
    state = np.zeros(1, _STATE)
    state[0]["budget"], state[0]["level"] = budget, -1
    sets = np.empty((depth, 3, graph.shape[1]), np.uint64)
    members, sizes = np.empty(depth, np.int64), np.empty(depth, np.int64)
    return Walk(graph, members, sets, sizes, np.ones(depth), np.zeros(depth), state)


@kernel_step
def sample_again(walk: Walk, more: int) -> None:
    """Start over, now visiting only about `more` nodes with each number of candidates.

    A node that is kept with chance p stands for 1 / p like it, so a sum over the classes found,
    each times its `class_multiple`, is unbiased. The chances come from what earlier rounds met.
    This is Chen's stratified form of Knuth's estimator, which alone is far too noisy here.
    """
    state = walk.state[0]
    state["root"], state["level"], state["quota"] = 0, -1, state["quota"] + more


@kernel_step
def _is_kept(walk: Walk, level: int, candidates: int) -> bool:
    state, multiple = walk.state[0], walk.multiples[level - 1] if level else 1.0
    walk.met[candidates] += multiple
    chance = min(1.0, state["quota"] * multiple / walk.met[candidates])
    state["draws"] += 1
    walk.multiples[level] = multiple / chance
    return bool(_uniform(state["draws"]) < chance)


@kernel_step
def over_budget(walk: Walk) -> bool:
    """Whether the walk has stopped before its end."""
    return bool(walk.state[0]["work"] > walk.state[0]["budget"])


@kernel_step
def _next_node(walk: Walk) -> int:
    """Go to the next node of the search tree. Returns the size of its pre-class, 0 at the end."""
    graph, state = walk.graph, walk.state[0]
    first, words = state["first"], state["words"]
    for level in range(state["level"], -1, -1):
        candidates, done, branches = _sets(walk, level)
        branch = _take_branch(branches, candidates, done, words)
        if branch >= 0:
            vertex, size = first * 64 + branch, walk.sizes[np.uint64(level)]
            next_candidates, next_done, _ = _sets(walk, level + 1)
            for w in range(words):
                neighbours = graph[np.uint64(vertex), np.uint64(first + w)]
                next_candidates[w], next_done[w] = candidates[w] & neighbours, done[w] & neighbours
            state["level"], walk.members[np.uint64(size)] = level + 1, vertex
            return int(size) + 1
    root = state["root"]
    if root == len(graph):
        return 0
    state["first"], state["words"] = _begin(graph, root, walk.sets)
    state["root"], state["level"], walk.members[0] = root + 1, 0, root
    return 1


@kernel_step
def next_class(walk: Walk) -> bool:
    """Go on to the next class, if there is one and the budget allows."""
    state = walk.state[0]
    while not over_budget(walk):
        size = _next_node(walk)
        if size == 0:
            break
        level, words = state["level"], state["words"]
        pivot, seen = _DEAD_END, 2
        if not state["quota"] or _is_kept(walk, level, _count(_sets(walk, level)[0], words)):
            pivot, size, seen = _settle(walk, size, words)
        state["work"] += seen * (words + _VISIT)
        if pivot >= 0:
            walk.sizes[np.uint64(level)] = size
        else:
            state["level"], state["size"] = level - 1, size
        if pivot == _MAXIMAL:
            return True
    return False


@kernel_step
def class_size(walk: Walk) -> int:
    """How many of `walk.members` make up the class that the walk is at."""
    return int(walk.state[0]["size"])


@kernel_step
def class_multiple(walk: Walk) -> float:
    """How many classes the one that the walk is at stands for."""
    return float(walk.multiples[walk.state[0]["level"] + 1])
