"""Squared Euclidean distances, a block at a time. Every measure's distances come from here."""

import numpy as np

from nearsight.engine.arrays import Floats
from nearsight.engine.kernels.compiled import kernel, kernel_step
from nearsight.engine.kernels.lanes import LANES, Lanes, add_square, load, repeat

ROWS = 4  # With this many sums under way, the processor never waits for one of them.


@kernel
def in_lanes(rows: Floats, padding: float) -> Floats:
    """(groups, probes, LANES): the rows in groups, with each probe's values side by side."""
    n, width = rows.shape
    groups = np.empty(((n + LANES - 1) // LANES, width, LANES))
    for i in range(len(groups) * LANES):
        for k in range(width):
            groups[i // LANES, k, i % LANES] = rows[i, k] if i < n else padding
    return groups


@kernel_step
def squares_of(rows: Floats, i: int, group: Floats) -> tuple[Lanes, Lanes, Lanes, Lanes]:
    """From each of `ROWS` rows, starting at i, to a group. The last row fills in past the end."""
    last = len(rows) - 1
    a, b, c, d = rows[i], rows[min(i + 1, last)], rows[min(i + 2, last)], rows[min(i + 3, last)]
    p = q = r = s = repeat(0.0)
    for k in range(len(group)):
        others = load(group, k * LANES)
        p, q = add_square(p, others, repeat(a[k])), add_square(q, others, repeat(b[k]))
        r, s = add_square(r, others, repeat(c[k])), add_square(s, others, repeat(d[k]))
    return p, q, r, s
