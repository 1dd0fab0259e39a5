"""The square root of a signature's covariance, which a shortlist for EMD adds to its sketch.

Between two normal distributions, the cost of transport is close to the distance between their
means and these roots. Slices along a few directions miss how the probes vary together.
"""

import numpy as np

from nearsight.engine.arrays import Floats, Indices, Singles
from nearsight.engine.kernels.compiled import kernel_rough
from nearsight.engine.kernels.points import Stack, member
from nearsight.engine.shortlist.sketches import directions

_WIDEST = 32  # With more probes than this, the covariance is along the sketch's directions.
_STEPS = 12  # They settle every variance above a ten-thousandth of the total.


@kernel_rough
def _covariances(stack: Stack, chosen: Indices, centroids: Floats, ways: Singles) -> Singles:
    width, count = ways.shape
    out, along = np.zeros((len(chosen), count, count), np.float32), np.empty(count, np.float32)
    for place in range(len(chosen)):
        (rows, mass, _), centroid = member(stack, chosen[place]), centroids[chosen[place]]
        for i in range(len(mass)):
            along[:] = 0
            for k in range(width):
                way, centred = ways[k], np.float32(rows[i, k] - centroid[k])
                for j in range(count):
                    along[j] += centred * way[j]
            for k in range(count):
                sums, factor = out[place, k], np.float32(mass[i] * along[k])
                for j in range(count):
                    sums[j] += factor * along[j]
    return out


def _roots(squares: Singles) -> Singles:
    """By Newton–Schulz steps. LAPACK is slower, and wakes BLAS threads that then spin."""
    totals = np.trace(squares, axis1=1, axis2=2)[:, None, None] + np.float32(1e-30)
    identity = np.eye(squares.shape[1], dtype=np.float32)
    roots, inverses = squares / totals, identity
    for _ in range(_STEPS):
        step = 1.5 * identity - 0.5 * (inverses @ roots)
        roots, inverses = roots @ step, step @ inverses
    return np.asarray(roots * np.sqrt(totals))


def covariance_roots(stack: Stack, chosen: Indices, centroids: Floats) -> Floats:
    """Each root's upper triangle, scaled so that distances are those between whole matrices."""
    width = centroids.shape[1]
    ways = directions(width) if width > _WIDEST else np.eye(width)
    roots = _roots(_covariances(stack, chosen, centroids, ways.astype(np.float32)))
    rows, columns = np.triu_indices(ways.shape[1])
    return np.asarray(roots[:, rows, columns] * np.where(rows == columns, 1, 2**0.5))
