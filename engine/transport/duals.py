"""Lower bounds on EMD from its dual problem, at a tenth of the cost of solving it.

Any prices with source + sink ≤ cost for every arc give a bound. A few Sinkhorn steps guess good
prices for the sinks, and `_settle_prices` then makes them valid however poor the guess was.
"""

import numpy as np

from nearsight.engine.arrays import Floats
from nearsight.engine.kernels.compiled import kernel, kernel_rough

_BLUR, _STEPS = 0.08, 6  # The blur is a share of the cutoff.
_HUGE, _TINY = 1e200, 1e-30


@kernel_rough
def _settle_prices(costs: Floats, supply: Floats, demand: Floats, prices: Floats) -> float:
    """Raise both sides' prices as far as they can go, given the sinks' `prices[1]`."""
    sources, sinks, m = prices[0], prices[1], len(demand)
    settled, bound = np.full(m, _HUGE), 0.0
    for i in range(len(supply)):
        row, price = costs[i], _HUGE
        for j in range(m):
            price = min(price, row[j] - sinks[j])
        for j in range(m):
            settled[j] = min(settled[j], row[j] - price)
        sources[i], bound = price, bound + supply[i] * price
    for j in range(m):
        sinks[j], bound = settled[j], bound + demand[j] * settled[j]
    return bound


@kernel_rough
def _improve(costs: Floats, supply: Floats, demand: Floats, prices: Floats, blur: float) -> None:
    n, m, sinks = len(supply), len(demand), prices[1]
    affinity, scales, received = np.empty((n, m)), np.ones(m), np.zeros(m)
    for i in range(n):
        row, out, price = costs[i], affinity[i], prices[0, i]
        for j in range(m):  # Near enough to an exponential, and it vectorises.
            out[j] = max(1 - (row[j] - price - sinks[j]) / (16 * blur), 0.05) ** 16
    for _ in range(_STEPS):
        for i in range(n):
            row, sent = affinity[i], _TINY
            for j in range(m):
                sent += row[j] * scales[j]
            for j in range(m):
                received[j] += row[j] * (supply[i] / sent)
        for j in range(m):
            scales[j], received[j] = (demand[j] + _TINY) / (received[j] + _TINY), 0.0
    for j in range(m):
        sinks[j] += blur * np.log(scales[j])


@kernel
def exceeds(costs: Floats, supply: Floats, demand: Floats, cutoff: float) -> bool:
    """True only if the cheapest plan certainly costs more than `cutoff`."""
    prices = np.zeros((2, max(len(supply), len(demand))))
    for blur in (_BLUR, _BLUR / 2):
        if _settle_prices(costs, supply, demand, prices) > cutoff:
            return True
        _improve(costs, supply, demand, prices, blur * cutoff)
    return _settle_prices(costs, supply, demand, prices) > cutoff
