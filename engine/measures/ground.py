"""Ground distances: the Euclidean distance between each point of one set and each of another."""

import numpy as np

from engine.arrays import Floats
from engine.compiled import kernel
from engine.points import Points, Stack, member, precedes, squared_distances, transposed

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
    of_x, of_y = transposed(x.rows), transposed(y.rows)
    squares = np.empty((len(x.rows), of_y.shape[1]))
    for i in range(len(squares)):
        squared_distances(of_x, i, of_y, 0, of_y.shape[1], squares[i])
    return squares


@kernel
def ground_distances(x: Points, y: Points) -> Floats:
    costs = ground_squares(x, y)
    flat = costs.reshape(-1)
    for k in range(len(flat)):
        flat[k] = np.sqrt(flat[k])
    return costs
