"""A weighted mean over all tolerance classes: exact within a work budget, estimated past it.

mean = start_mean(graph, exact)
while next_term(mean):
    add_term(mean, weight, score)  # of mean.walk.members[: class_size(mean.walk)]
value, error = finish_mean(mean)
"""

from typing import NamedTuple

import numpy as np

from nearsight.engine.arrays import Bits, Floats
from nearsight.engine.kernels.compiled import kernel, kernel_step
from nearsight.engine.tolerance.enumerator import (
    Walk,
    class_multiple,
    next_class,
    over_budget,
    sample_again,
    start_walk,
)

# Work allowed for one pair: some tens of milliseconds, or tens of seconds when only the exact
# value will do. Pairs of photos at a default ε stay far below the first.
BUDGET, EXACT_BUDGET = 50_000_000, 30_000_000_000
# An estimate is made of rounds of sampling, whose spread gives its error. They go on until this
# much work is done. The first round only learns the shape of the search tree.
_SAMPLING_WORK, _FEWEST_ROUNDS, _MOST_ROUNDS, _QUOTA = 30_000_000, 9, 200, 8
_LEAST_ERROR = 1e-12
TOO_MANY_CLASSES = "There are too many tolerance classes to go through; try a smaller ε."


class Mean(NamedTuple):
    walk: Walk
    exact: bool
    sums: Floats  # Of weights and of weighted scores, for the full walk and then for each round.


@kernel
def start_mean(graph: Bits, exact: bool) -> Mean:
    walk = start_walk(graph, EXACT_BUDGET if exact else BUDGET)
    return Mean(walk, exact, np.empty((_MOST_ROUNDS + 1, 2)))


@kernel
def start_sum(graph: Bits, budget: int) -> Mean:
    """A mean that stops at `budget` and is never estimated. Its totals are in `sums[0]`."""
    return Mean(start_walk(graph, budget), True, np.empty((1, 2)))


@kernel_step
def _round(mean: Mean) -> int:
    return int(mean.walk.state[0]["quota"]) // _QUOTA


@kernel_step
def next_term(mean: Mean) -> bool:
    """Go on to the next class to add, if there is one."""
    state = mean.walk.state[0]
    while True:
        rounds = _round(mean)
        if state["root"] == 0:
            mean.sums[rounds, 0] = mean.sums[rounds, 1] = 0.0
        if next_class(mean.walk):
            return True
        if rounds == 0:
            if mean.exact or not over_budget(mean.walk):
                return False
            # The classes so far all lie at one end of feature space, so none of them is kept.
            state["work"], state["budget"] = 0, EXACT_BUDGET
        enough = rounds >= _FEWEST_ROUNDS and state["work"] > _SAMPLING_WORK
        if enough or rounds == _MOST_ROUNDS or over_budget(mean.walk):
            return False
        sample_again(mean.walk, _QUOTA)


@kernel_step
def add_term(mean: Mean, weight: float, score: float) -> None:
    rounds, weight = _round(mean), weight * class_multiple(mean.walk)
    mean.sums[rounds, 0] += weight
    mean.sums[rounds, 1] += weight * score


@kernel_step
def finish_mean(mean: Mean) -> tuple[float, float]:
    """The mean and its standard error, which is 0 only if it is exact. NaN if there is none."""
    if over_budget(mean.walk):
        return np.nan, 0.0
    if _round(mean) == 0:
        return mean.sums[0, 1] / mean.sums[0, 0], 0.0
    rounds, total, scored = mean.sums[2 : _round(mean) + 1], 0.0, 0.0
    for k in range(len(rounds)):
        total, scored = total + rounds[k, 0], scored + rounds[k, 1]
    spread = 0.0  # The jackknife: how far the ratio moves when each round is left out.
    for k in range(len(rounds)):
        rest = total - rounds[k, 0]
        spread += ((scored - rounds[k, 1]) / rest - scored / total) ** 2 if rest > 0 else 0.25
    return scored / total, max(np.sqrt(spread), _LEAST_ERROR)
