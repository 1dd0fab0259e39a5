"""Fixed-length sketches of signatures. The Euclidean distance between two follows EMD.

A sketch is the signature's centroid, then its shape about the centroid: along each of some fixed
directions, the mean position of each equal slice of its weight.
"""

from functools import cache

import numpy as np

from nearsight.engine.arrays import Floats, Indices
from nearsight.engine.kernels.compiled import kernel
from nearsight.engine.kernels.points import Stack, member

DIRECTIONS, SLICES = 24, 4
_CELLS = 64  # Positions are binned, which is quicker than sorting them.


@cache
def directions(width: int) -> Floats:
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
def centroids_of(stack: Stack, width: int) -> Floats:
    """Each signature's weighted mean of its first `width` features."""
    out = np.zeros((len(stack.starts) - 1, width))
    for index in range(len(out)):
        (rows, mass, _), centroid = member(stack, index), out[index]
        for i in range(len(mass)):
            row = rows[i]
            for k in range(width):
                centroid[k] += mass[i] * row[k]
    return out


@kernel
def _sketches(stack: Stack, chosen: Indices, centroids: Floats, ways: Floats) -> Floats:
    width, count = ways.shape
    out = np.zeros((len(chosen), width + count * SLICES))
    cells = np.empty((_CELLS, 2))
    for index in range(len(out)):
        (rows, mass, _), sketch = member(stack, chosen[index]), out[index]
        for k in range(width):
            sketch[k] = centroids[chosen[index], k]
        positions = np.zeros((count, len(mass)))
        centred = np.empty(len(mass))
        for k in range(width):
            for i in range(len(mass)):
                centred[i] = rows[i, k] - sketch[k]
            for way in range(count):
                along, step = positions[way], ways[k, way]
                for i in range(len(along)):
                    along[i] += step * centred[i]
        for way in range(count):
            _slice_means(positions[way], mass, cells, sketch[width + way * SLICES :])
    return out


def sketches_of(stack: Stack, chosen: Indices, centroids: Floats) -> Floats:
    """Sketch the chosen signatures, from the features that their `centroids` cover."""
    return _sketches(stack, chosen, centroids, directions(centroids.shape[1]))


def sketch_gaps(sketches: Floats, query: Floats) -> Floats:
    """Each row's Euclidean distance from `query`, the same to the bit wherever the row stands."""
    differences = sketches - query
    return np.asarray(np.sqrt((differences * differences).sum(axis=1)))
