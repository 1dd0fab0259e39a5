"""The square root of a signature's covariance, which a shortlist for EMD adds to its sketch.

Between two normal distributions, the cost of transport is close to the distance between their
means and these roots. Slices along a few directions miss how the probes vary together.
"""

import numpy as np

from engine.arrays import Floats, Indices
from engine.compiled import kernel_rough
from engine.points import Stack, member
from engine.retrieval.sketches import directions

_WIDEST = 32  # With more probes than this, the covariance is along the sketch's directions.


@kernel_rough
def _covariances(stack: Stack, chosen: Indices, centroids: Floats) -> Floats:
    width = centroids.shape[1]
    out, centred = np.zeros((len(chosen), width, width)), np.empty(width)
    for place in range(len(chosen)):
        (rows, mass, _), centroid = member(stack, chosen[place]), centroids[chosen[place]]
        for i in range(len(mass)):
            for k in range(width):
                centred[k] = rows[i, k] - centroid[k]
            for k in range(width):
                sums, factor = out[place, k], mass[i] * centred[k]
                for j in range(width):
                    sums[j] += factor * centred[j]
    return out


def covariance_roots(stack: Stack, chosen: Indices, centroids: Floats) -> Floats:
    """Each root's upper triangle, scaled so that distances are those between whole matrices."""
    if (width := centroids.shape[1]) > _WIDEST:
        stack = stack._replace(rows=stack.rows[:, :width] @ directions(width))
        centroids = centroids @ directions(width)
    values, vectors = np.linalg.eigh(_covariances(stack, chosen, centroids))
    roots = (vectors * np.sqrt(np.maximum(values, 0))[:, None]) @ vectors.transpose(0, 2, 1)
    rows, columns = np.triu_indices(centroids.shape[1])
    return np.asarray(roots[:, rows, columns] * np.where(rows == columns, 1, 2**0.5))
