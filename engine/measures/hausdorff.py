"""The Hausdorff distance between two whole sets of tiles (paper 2, §4)."""

import numpy as np

from nearsight.engine.arrays import Floats, Indices
from nearsight.engine.kernels.compiled import kernel
from nearsight.engine.kernels.points import Points, Stack, Terms, member, square_between
from nearsight.engine.measures.measure import Measure
from nearsight.engine.tolerance.graph import union


@kernel
def _distances(query: Points, stack: Stack, chosen: Indices, terms: Terms, out: Floats) -> None:
    for place in range(len(chosen)):
        z = union(query, member(stack, chosen[place]))
        n, largest = len(z.rows), 0.0
        # Points come in a scattered order, so that the largest distance is met early.
        stride = 7919 if n % 7919 else 1
        for turn in range(n):
            a = turn * stride % n
            other, least = z.in_y if z.in_x[a] else z.in_x, np.inf
            # The rows are sorted: look outwards until the first probe alone is too far.
            for b, step in ((a, 1), (a - 1, -1)):
                while 0 <= b < n and largest < least > (z.rows[a, 0] - z.rows[b, 0]) ** 2:
                    if other[b]:
                        least = min(least, square_between(z.rows, a, b))
                    b += step
            largest = max(largest, least)
        out[place, 0] = np.sqrt(largest)


HAUSDORFF = Measure(
    "hausdorff",
    "Hausdorff",
    "How far the most unusual tile of either image is from any tile of the other.",
    _distances,
    parts="tiles",
)
