"""The earth mover's distance (paper 1, §4): the cost of the cheapest matching."""

import numpy as np

from engine.arrays import Floats, Indices
from engine.compiled import kernel
from engine.measures.duals import exceeds
from engine.measures.ground import MOST_REGIONS, ground_distances, ordered_pair
from engine.measures.measure import Measure, Terms
from engine.measures.simplex import optimal_plan
from engine.points import Points, Stack


@kernel
def _distances(query: Points, stack: Stack, chosen: Indices, terms: Terms, out: Floats) -> None:
    for place in range(len(chosen)):
        x, y = ordered_pair(query, stack, chosen[place])
        costs = ground_distances(x, y)
        if terms.cutoff < np.inf and exceeds(costs, x.mass, y.mass, terms.cutoff):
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
