"""Ground distances: the Euclidean distance between each point of one set and each of another."""

import numpy as np

from nearsight.engine.arrays import Floats
from nearsight.engine.kernels.compiled import kernel
from nearsight.engine.kernels.lanes import LANES, store
from nearsight.engine.kernels.points import Points, Stack, member, precedes
from nearsight.engine.kernels.squares import ROWS, in_lanes, squares_of

# Regions in one signature, for the measures that hold every pair's distance: 130 MB a copy.
MOST_REGIONS = 4096


@kernel
def ordered_pair(query: Points, stack: Stack, index: int) -> tuple[Points, Points]:
    """The pair in an order of its own, which makes ties fall the same way from either side."""
    other = member(stack, index)
    return (query, other) if precedes(query, other) else (other, query)


@kernel
def ground_squares(x: Points, y: Points) -> Floats:
    """Squared distances, (n, at least m). The columns past m are padding."""
    n, groups = len(x.rows), in_lanes(y.rows, 0.0)
    squares = np.empty((n + ROWS, len(groups) * LANES))
    for group in range(len(groups)):
        for i in range(0, n, ROWS):
            block = squares_of(x.rows, i, groups[group])
            for row in range(ROWS):
                store(squares[i + row], group * LANES, block[row])
    return squares[:n]


@kernel
def ground_distances(x: Points, y: Points) -> Floats:
    costs = ground_squares(x, y)
    flat = costs.reshape(-1)
    for k in range(len(flat)):
        flat[k] = np.sqrt(flat[k])
    return costs
