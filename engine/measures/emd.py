"""The earth mover's distance (paper 1, §4): the cost of the cheapest matching."""

import numpy as np

from engine.arrays import Floats, Indices
from engine.compiled import kernel
from engine.measures.ground import MOST_REGIONS, ground_distances, ordered_pair
from engine.measures.measure import Measure, Terms
from engine.measures.simplex import optimal_plan
from engine.points import Points, Stack


@kernel
def _dual_bound(costs: Floats, supply: Floats, demand: Floats) -> float:
    """A lower bound: each source pays its cheapest arc, and each sink what then still is due."""
    due, bound = np.full(len(demand), np.inf), 0.0
    for i in range(len(supply)):
        row, cheapest = costs[i], np.inf
        for j in range(len(due)):
            cheapest = min(cheapest, row[j])
        for j in range(len(due)):
            due[j] = min(due[j], row[j] - cheapest)
        bound += supply[i] * cheapest
    for j in range(len(due)):
        bound += demand[j] * due[j]
    return bound


@kernel
def _distances(query: Points, stack: Stack, chosen: Indices, terms: Terms, out: Floats) -> None:
    for place in range(len(chosen)):
        x, y = ordered_pair(query, stack, chosen[place])
        costs = ground_distances(x, y)
        if terms.cutoff < np.inf and _dual_bound(costs, x.mass, y.mass) > terms.cutoff:
            out[place, 0] = np.inf
        else:
            out[place, 0] = optimal_plan(costs, x.mass, y.mass)[1]


EMD = Measure(
    "emd",
    "EMD",
    "The least work that turns one image's regions into the other's.",
    _distances,
    above_emd=True,
    most_points=MOST_REGIONS,
    matching=lambda x, y: optimal_plan(ground_distances(x, y), x.mass, y.mass)[0],
)
