"""An exact solver for small, dense transport problems: the network simplex method.

The basis is a spanning tree over the n sources (nodes 0 to n − 1) and the m sinks (the nodes
after them). Masses are integers, perturbed so that no arc of any basis carries zero: each pivot
then lowers the cost, and the method cannot cycle.
"""

from typing import NamedTuple

import numpy as np

from nearsight.engine.arrays import Floats, Indices
from nearsight.engine.kernels.compiled import kernel, kernel_step
from nearsight.engine.transport.greedy import Matching, greedy_plan

_TOTAL_BITS = 62
_INDEX = (1 << 12) - 1
# An arc must save this share of the largest cost. It is above the potentials' rounding error.
_TOLERANCE = 1e-13
_BLOCK = 4  # Sources whose arcs compete for each pivot.


class Tree(NamedTuple):
    """Each node's arc to its parent. `order` lists nodes depth first, so subtrees are slices."""

    parent: Indices
    flow: Indices
    size: Indices  # Of the node's subtree.
    order: Indices
    place: Indices  # In `order`.
    potential: Floats  # Arc (i, j) has reduced cost c − potential[i] + potential[n + j].
    scratch: Indices


@kernel
def _whole_units(mass: Floats, total: int, step: int) -> Indices:
    """Positive multiples of `step` in the proportions of `mass`, `total` steps in all."""
    units = np.empty(len(mass), np.int64)
    left, heaviest = total, 0
    for k in range(len(mass)):
        share = max(1, int(mass[k] * total + 0.5))
        units[k], left = share * step, left - share
        heaviest = k if mass[k] > mass[heaviest] else heaviest
    units[heaviest] += left * step
    return units


@kernel
def _first_tree(costs: Floats, plan: Matching, n: int, m: int) -> Tree:
    """Root the greedy plan. Each of its arcs used up one end, whose parent is the other end."""
    nodes = n + m
    parent, flow = np.empty(nodes, np.int64), np.empty(nodes, np.int64)
    size, place = np.zeros(nodes, np.int64), np.zeros(nodes, np.int64)
    order, spent = np.empty(nodes, np.int64), np.empty(nodes, np.int64)
    potential = np.zeros(n + costs.shape[1])
    for padding in range(nodes, len(potential)):
        potential[padding] = np.inf
    root = plan.sources[nodes - 2]
    parent[root], size[root], order[0] = -1, 1, root
    for k in range(nodes - 2, -1, -1):
        i, j = plan.sources[k], plan.sinks[k]
        node, above = (n + j, i) if size[i] else (i, n + j)
        parent[node], flow[node], size[node], spent[k] = above, plan.amounts[k], 1, node
        potential[node] = potential[above] + (costs[i, j] if node == i else -costs[i, j])
    for node in spent[: nodes - 1]:
        place[node] = size[parent[node]]  # For now, counted from the parent's place.
        size[parent[node]] += size[node]
    for k in range(nodes - 2, -1, -1):
        node = spent[k]
        place[node] += place[parent[node]]
        order[place[node]] = node
    return Tree(parent, flow, size, order, place, potential, spent)


@kernel_step
def _best_sink(costs: Floats, own: float, sinks: Floats) -> int:
    """The sink whose arc from one source saves the most. Its index rides in the saving's bits."""
    best = 0
    for j in range(len(sinks)):
        saving = np.float64(own - sinks[j] - costs[j]).view(np.int64)
        best = max(best, int(saving) & ~_INDEX | j)
    return best & _INDEX


@kernel_step
def _push(tree: Tree, n: int, source: int, sink: int) -> tuple[int, bool, int, int]:
    """Send all that fits round the cycle that the new arc closes.

    Returns the node whose arc ran dry, whether it is on the source's side, the cycle's top and
    the amount.
    """
    parent, flow, size = tree.parent, tree.flow, tree.size
    a, b, amount, dry, at_source = source, sink, 1 << _TOTAL_BITS | 1 << 61, -1, True
    while a != b:
        if size[a] < size[b]:
            if a < n and flow[a] < amount:
                amount, dry, at_source = flow[a], a, True
            a = parent[a]
        else:
            if b >= n and flow[b] < amount:
                amount, dry, at_source = flow[b], b, False
            b = parent[b]
    for start, change in ((source, -amount), (sink, amount)):
        node, sign = start, 1 if start < n else -1
        while node != a:
            flow[node] += sign * change
            node, sign = parent[node], -sign
    return dry, at_source, a, amount


@kernel_step
def _rehang(tree: Tree, dry: int, inner: int, outer: int, top: int, amount: int) -> int:
    """Cut off the subtree of `dry`, re-root it at `inner` and hang it under `outer`.

    Returns its size. Its nodes, depth first, are left in `tree.scratch`.
    """
    parent, flow, size, order, place, _, moved = tree
    count, start = size[dry], place[dry]
    for first, change in ((parent[dry], -count), (outer, count)):
        node = first
        while node != top:
            size[node] += change
            node = parent[node]
    node, above, filled, gap_start, gap_stop = inner, outer, 0, place[inner], place[inner]
    while above != dry:
        low, high, below = place[node], place[node] + size[node], filled
        for k in range(low, gap_start):
            moved[filled + k - low] = order[k]
        filled += gap_start - low
        for k in range(gap_stop, high):
            moved[filled + k - gap_stop] = order[k]
        filled += high - gap_stop
        gap_start, gap_stop, following = low, high, parent[node]
        parent[node], size[node] = above, count - below
        flow[node], amount = amount, flow[node]
        node, above = following, node
    target = place[outer] + 1
    for k in range(start - 1, target - 1, -1):
        order[k + count] = order[k]
        place[order[k]] = k + count
    for k in range(start + count, target):
        order[k - count] = order[k]
        place[order[k]] = k - count
    target -= count if target > start else 0
    for k in range(count):
        order[target + k], place[moved[k]] = moved[k], target + k
    return int(count)


@kernel
def optimal_plan(costs: Floats, supply: Floats, demand: Floats) -> tuple[Matching, float]:
    """The cheapest way to move `supply` onto `demand`, which both sum to 1, and its cost."""
    n, m = len(supply), len(demand)
    step = 2 * n + 2
    total = (1 << _TOTAL_BITS) // step
    have, want = _whole_units(supply, total, step), _whole_units(demand, total, step)
    for i in range(n):
        have[i] += 1
    want[m - 1] += n
    tree = _first_tree(costs, greedy_plan(costs, have, want), n, m)
    potential, sinks_of, largest = tree.potential, tree.potential[n:], 0.0
    for node in range(n + m):
        largest = max(largest, abs(potential[node]))
    row = idle = 0
    while idle < n:
        i, j, saving = 0, 0, 0.0
        for _ in range(_BLOCK):
            row = row + 1 if row + 1 < n else 0
            sink = _best_sink(costs[row], potential[row], sinks_of)
            gain = potential[row] - sinks_of[sink] - costs[row, sink]
            if gain > saving:
                i, j, saving = row, sink, gain
        if saving <= _TOLERANCE * largest:
            idle += _BLOCK
            continue
        idle = 0
        dry, at_source, top, amount = _push(tree, n, i, n + j)
        inner, outer = (i, n + j) if at_source else (n + j, i)
        for k in range(_rehang(tree, dry, inner, outer, top, amount)):
            potential[tree.scratch[k]] += -saving if at_source else saving
    sources, sinks = np.empty(n + m - 1, np.int64), np.empty(n + m - 1, np.int64)
    amounts, work = np.empty(n + m - 1), 0.0
    for k in range(n + m - 1):
        node = tree.order[k + 1]
        sources[k], sinks[k] = min(node, tree.parent[node]), max(node, tree.parent[node]) - n
        amounts[k] = (tree.flow[node] + step // 2) // step / total  # Less the perturbation.
        work += amounts[k] * costs[sources[k], sinks[k]]
    return Matching(sources, sinks, amounts), work
