"""Dominant colours (paper 2, §4): k-means clusters of the pixels in CIELAB."""

import faiss
import numpy as np

from nearsight.engine.arrays import PartMap, Singles
from nearsight.engine.devices import nearest, one_thread


def find_colours(lab: Singles, k: int) -> PartMap:
    """Each pixel's cluster. A picture with fewer than `k` colours has one cluster for each."""
    pixels = np.ascontiguousarray(lab.reshape(3, -1).T)
    # Sorted, so that the clusters depend on the colours and not on where they are.
    ordered = pixels[np.lexsort(pixels.T)]
    centres = ordered[np.r_[True, (ordered[1:] != ordered[:-1]).any(axis=1)]]
    if len(centres) > k:
        kmeans = faiss.Kmeans(
            3,
            k,
            niter=20,
            seed=0,
            min_points_per_centroid=1,
            init_method=faiss.ClusteringInitMethod_KMEANS_PLUS_PLUS,
        )
        with one_thread():
            kmeans.train(ordered)
        centres = kmeans.centroids
    _, used = np.unique(nearest(pixels, centres, 1)[1], return_inverse=True)
    return used.reshape(lab.shape[1:]).astype(np.int32)
