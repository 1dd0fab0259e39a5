"""Partial EMD: move one set onto the part of another that suits it best."""

import numpy as np

from nearsight.engine.arrays import Floats, Indices
from nearsight.engine.kernels.compiled import kernel
from nearsight.engine.kernels.points import Points, Stack, member
from nearsight.engine.transport.greedy import Matching
from nearsight.engine.transport.ground import ground_distances
from nearsight.engine.transport.simplex import optimal_plan


@kernel
def _solve(costs: Floats, x: Points, y: Points, share: float) -> tuple[Matching, float]:
    """One more source, at no distance from anything, fills the rest of `y`."""
    n = len(x.mass)
    padded, supply = np.zeros((n + 1, costs.shape[1])), np.empty(n + 1)
    for i in range(n):
        supply[i] = x.mass[i] * share
        for j in range(costs.shape[1]):
            padded[i, j] = costs[i, j]
            padded[n, j] = max(padded[n, j], costs[i, j])
    # Any one cost will do for it. The largest makes the greedy first plan serve it last.
    rest, supply[n] = padded[n].max(), 1 - share
    padded[n] = rest
    plan, _ = optimal_plan(padded, supply, y.mass)
    work = 0.0
    for k in range(len(plan.amounts)):
        plan.amounts[k] = plan.amounts[k] / share if plan.sources[k] < n else 0.0
        work += plan.amounts[k] * padded[plan.sources[k], plan.sinks[k]]
    return plan, work


def partial_plan(x: Points, y: Points, share: float) -> tuple[Matching, float]:
    """The flows, which sum to 1, and their cost, when `x` takes up `share` of `y`'s weight."""
    return _solve(ground_distances(x, y), x, y, share)


@kernel
def partial_distances(
    x: Points, stack: Stack, chosen: Indices, share: float, cutoff: float
) -> Floats:
    """A distance that is over `cutoff` even if each point goes to its nearest is infinite."""
    out = np.full(len(chosen), np.inf)
    for place in range(len(chosen)):
        y = member(stack, chosen[place])
        costs, bound = ground_distances(x, y), 0.0
        for i in range(len(x.mass)):
            bound += x.mass[i] * costs[i, : len(y.mass)].min()
        if bound <= cutoff:
            out[place] = _solve(costs, x, y, share)[1]
    return out
