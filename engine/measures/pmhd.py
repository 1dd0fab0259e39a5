"""The perceptually modified Hausdorff distance (paper 2, §4), on dominant colours."""

import numpy as np

from nearsight.engine.arrays import Floats, Indices
from nearsight.engine.kernels.compiled import kernel
from nearsight.engine.kernels.points import Points, Stack, Terms, member
from nearsight.engine.measures.measure import Measure
from nearsight.engine.transport.ground import MOST_REGIONS, ground_distances


@kernel
def _directed(x: Points, y: Points) -> float:
    costs, total = ground_distances(x, y), 0.0
    for i in range(len(x.mass)):
        least = np.inf
        for j in range(len(y.mass)):
            if x.mass[i] and y.mass[j]:
                least = min(least, costs[i, j] / min(x.mass[i], y.mass[j]))
        total += x.mass[i] * least if x.mass[i] else 0.0
    return total


@kernel
def _distances(query: Points, stack: Stack, chosen: Indices, terms: Terms, out: Floats) -> None:
    for place in range(len(chosen)):
        other = member(stack, chosen[place])
        out[place, 0] = max(_directed(query, other), _directed(other, query))


PMHD = Measure(
    "pmhd",
    "PMHD",
    "Compares the images' dominant colours and how much of each there is.",
    _distances,
    parts="colours",
    most_points=MOST_REGIONS,
)
