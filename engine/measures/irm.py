"""Integrated region matching (paper 1, §5): the cost of the greedy matching."""

import numpy as np

from nearsight.engine.arrays import Floats, Indices
from nearsight.engine.kernels.compiled import kernel
from nearsight.engine.kernels.points import Points, Stack, Terms
from nearsight.engine.measures.measure import Measure
from nearsight.engine.transport.greedy import Matching, greedy_plan
from nearsight.engine.transport.ground import MOST_REGIONS, ground_squares, ordered_pair


@kernel
def significances(x: Points, y: Points) -> tuple[Matching, float]:
    """The non-zero entries of the significance matrix, and their weighted sum of distances."""
    squares = ground_squares(x, y)  # In the same order as the distances, with no roots to take.
    plan = greedy_plan(squares, x.mass.copy(), y.mass.copy())
    total = 0.0
    for k in range(len(plan.amounts)):
        total += plan.amounts[k] * np.sqrt(squares[plan.sources[k], plan.sinks[k]])
    return plan, total


@kernel
def _distances(query: Points, stack: Stack, chosen: Indices, terms: Terms, out: Floats) -> None:
    for place in range(len(chosen)):
        x, y = ordered_pair(query, stack, chosen[place])
        out[place, 0] = significances(x, y)[1]


IRM = Measure(
    "irm",
    "IRM",
    "Pairs up the most similar regions first, and adds up their differences.",
    _distances,
    above_emd=True,
    most_points=MOST_REGIONS,
    matching=lambda x, y: significances(x, y)[0],
)
