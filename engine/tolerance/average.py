"""A weighted mean over all tolerance classes: exact within a work budget, estimated past it.

mean = start_mean(graph, exact)
while next_term(mean):
    add_term(mean, weight, score)  # of mean.walk.members[: class_size(mean.walk)]
value, error = finish_mean(mean)
"""

from typing import NamedTuple

import numpy as np

from engine.arrays import Bits, Floats
from engine.compiled import kernel, kernel_step
from engine.tolerance.enumerator import Walk, next_class, over_budget, start_walk

# Work allowed for one pair: some tens of milliseconds, or tens of seconds when only the exact
# value will do. Pairs of photos at a default ε stay far below the first.
BUDGET, EXACT_BUDGET = 50_000_000, 30_000_000_000
SAMPLING_BUDGET = 20_000_000
TOO_MANY_CLASSES = "There are too many tolerance classes to go through; try a smaller ε."


class Mean(NamedTuple):
    walk: Walk
    exact: bool
    sums: Floats  # Of w, w·s, w², w²·s and w²·s², for weights w and scores s.


@kernel
def start_mean(graph: Bits, exact: bool) -> Mean:
    return Mean(start_walk(graph, EXACT_BUDGET if exact else BUDGET, False), exact, np.zeros(5))


@kernel_step
def next_term(mean: Mean) -> bool:
    """Go on to the next class to add, if there is one."""
    state = mean.walk.state[0]
    while True:
        if next_class(mean.walk):
            return True
        if mean.exact or state["sample"] or not over_budget(mean.walk):
            return False
        # The classes so far all lie at one end of feature space, so none of them is kept.
        for k in range(len(mean.sums)):
            mean.sums[k] = 0.0
        state["sample"], state["budget"], state["level"] = True, SAMPLING_BUDGET, -1
        state["work"] = state["found"] = state["turn"] = 0


@kernel_step
def add_term(mean: Mean, weight: float, score: float) -> None:
    weight *= mean.walk.state[0]["multiple"]
    mean.sums[0] += weight
    mean.sums[1] += weight * score
    mean.sums[2] += weight * weight
    mean.sums[3] += weight * weight * score
    mean.sums[4] += weight * weight * score * score


@kernel_step
def finish_mean(mean: Mean) -> tuple[float, float]:
    """The mean and its standard error, which is 0 only if it is exact. NaN if there is none."""
    total, state = mean.sums[0], mean.walk.state[0]
    value = mean.sums[1] / total
    if not state["sample"]:
        return (np.nan if over_budget(mean.walk) else value), 0.0
    # The spread of a ratio of sums, widened by the share of one effective sample: a few heavy
    # descents can carry the estimate, and then their own spread says too little.
    spread = mean.sums[4] - 2 * value * mean.sums[3] + value * value * mean.sums[2]
    return value, np.sqrt(max(spread, 0.0)) / total + 0.25 * mean.sums[2] / total**2
