"""Fixed-length sketches of signatures. The Euclidean distance between two follows EMD.

A sketch is the signature's centroid, then its shape about the centroid: along each of some fixed
directions, the mean position of each equal slice of its weight.
"""

from functools import cache

import numpy as np

from engine.arrays import Floats
from engine.compiled import kernel
from engine.points import Stack

DIRECTIONS, SLICES = 24, 4
_CELLS = 64  # Positions are binned, which is quicker than sorting them.


@cache
def _directions(width: int) -> Floats:
    """(width, DIRECTIONS), from rotations of the axes, scaled to keep lengths on average."""
    random = np.random.RandomState(0)  # The one generator whose stream NumPy never changes.
    turns = [
        np.linalg.qr(random.normal(size=(width, min(width, DIRECTIONS))))[0]
        for _ in range(DIRECTIONS)
    ]
    return np.ascontiguousarray(np.hstack(turns)[:, :DIRECTIONS] * (width / DIRECTIONS) ** 0.5)


@kernel
def _slice_means(positions: Floats, mass: Floats, cells: Floats, out: Floats) -> None:
    low = high = 0.0
    for position in positions:
        low, high = min(low, position), max(high, position)
    cells[:] = 0.0
    scale = (_CELLS - 1) / (high - low + 1e-300)
    for i in range(len(mass)):
        own = np.uint64((positions[i] - low) * scale)
        cells[own, 0] += mass[i]
        cells[own, 1] += mass[i] * positions[i]
    filled, moment, done, before = 0.0, 0.0, 0, 0.0
    for cell in range(_CELLS):
        filled, moment = filled + cells[cell, 0], moment + cells[cell, 1]
        while done < SLICES - 1 and filled > (done + 1) / SLICES:
            reached = moment - (filled - (done + 1) / SLICES) * cells[cell, 1] / cells[cell, 0]
            out[done], before, done = (reached - before) * SLICES**0.5, reached, done + 1
    out[SLICES - 1] = (moment - before) * SLICES**0.5


@kernel
def _sketches(stack: Stack, directions: Floats) -> Floats:
    width, count = directions.shape
    out = np.zeros((len(stack.starts) - 1, width + count * SLICES))
    cells = np.empty((_CELLS, 2))
    for index in range(len(out)):
        start, stop = stack.starts[index], stack.starts[index + 1]
        rows, mass, sketch = stack.rows[start:stop], stack.mass[start:stop], out[index]
        for i in range(len(mass)):
            for k in range(width):
                sketch[k] += mass[i] * rows[i, k]
        positions = np.zeros((count, len(mass)))
        centred = np.empty(len(mass))
        for k in range(width):
            for i in range(len(mass)):
                centred[i] = rows[i, k] - sketch[k]
            for way in range(count):
                along, step = positions[way], directions[k, way]
                for i in range(len(along)):
                    along[i] += step * centred[i]
        for way in range(count):
            _slice_means(positions[way], mass, cells, sketch[width + way * SLICES :])
    return out


def sketch_stack(stack: Stack, width: int) -> Floats:
    """Sketch each signature from its first `width` features."""
    return _sketches(stack, _directions(width))


def sketch_gaps(sketches: Floats, query: Floats) -> Floats:
    """Each row's Euclidean distance from `query`, the same to the bit wherever the row stands."""
    differences = sketches - query
    return np.asarray(np.sqrt((differences * differences).sum(axis=1)))
