"""Which parts of a pair are matched, and what each match adds to its distance."""

from typing import NamedTuple

import numpy as np

from nearsight.engine.arrays import Floats
from nearsight.engine.batch import Batch
from nearsight.engine.kernels.points import precedes
from nearsight.engine.transport.greedy import Matching


class Flow(NamedTuple):
    """`amount` of part `left`'s weight is matched to part `right`, at this ground `distance`."""

    left: int
    right: int
    amount: float
    distance: float

    @property
    def contribution(self) -> float:
        """What it adds to the distance."""
        return self.amount * self.distance


def pair_flows(left: Batch, right: Batch, weights: tuple[Floats, Floats]) -> list[Flow]:
    """The flows between two single signatures whose measure is a matching."""
    matching, x, y = left.settings.method.matching, left[0], right[0]
    assert matching
    if left.settings.method.symmetric and not precedes(x, y):
        sinks, sources, amounts = matching(y, x)
        return flows_of(Matching(sources, sinks, amounts), left, right, weights)
    return flows_of(matching(x, y), left, right, weights)


def flows_of(
    plan: Matching, left: Batch, right: Batch, weights: tuple[Floats, Floats]
) -> list[Flow]:
    """Heaviest first. Parts with equal features were matched as one, and share by `weights`."""
    x, y, flows = left[0], right[0], []
    for source, sink, amount in zip(*plan, strict=True):
        if amount > 0 and x.mass[source] and y.mass[sink]:
            distance = float(np.linalg.norm(x.rows[source] - y.rows[sink]))
            share = amount / x.mass[source] / y.mass[sink]
            flows += [
                Flow(int(i), int(j), float(share * weights[0][i] * weights[1][j]), distance)
                for i in np.flatnonzero(left.places == source)
                for j in np.flatnonzero(right.places == sink)
            ]
    return sorted(flows, key=lambda flow: -flow.amount)
