"""The earth mover's distance (paper 1, §4): the cost of the cheapest matching."""

import numpy as np

from nearsight.engine.arrays import Floats, Indices
from nearsight.engine.kernels.compiled import kernel
from nearsight.engine.kernels.points import Points, Stack, Terms
from nearsight.engine.measures.measure import Measure
from nearsight.engine.transport.duals import exceeds
from nearsight.engine.transport.ground import MOST_REGIONS, ground_distances, ordered_pair
from nearsight.engine.transport.simplex import optimal_plan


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
