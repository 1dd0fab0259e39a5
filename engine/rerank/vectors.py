"""One vector for each image, by which the images of a collection are linked to one another.

Unlike a distance, these depend on the collection: they play down what all of its images share.
A graph of them ranks better than one of the measure itself, and takes a tenth of the time.
"""

import numpy as np

from nearsight.engine.arrays import Array, Indices, Singles
from nearsight.engine.batch import Batch
from nearsight.engine.shortlist.moments import covariance_roots
from nearsight.engine.shortlist.spectra import spectra_of

# With more probes than this, they are a model's, and the centroid alone is the best vector.
_MOST_SIMPLE_PROBES = 64
# On photos, a third more or less of any of these moves mAP by about 0.01.
_SPREAD_WEIGHT, _SPECTRUM_WEIGHT, _WIDER, _FLATTENED = 2.0, 0.7, 1.4, 24
_SMALL_SHARE = 0.1  # At most this share of the images, or of the columns, is flattened.


def are_learned(probes: int) -> bool:
    """Whether a signature with so many probes is taken to come from a model."""
    return probes > _MOST_SIMPLE_PROBES


def summaries(batch: Batch, chosen: Indices, epsilon: float) -> list[Array]:
    """Some views of each chosen signature: its moments, and what it has within about ε."""
    centroids = batch.centroids[chosen]
    if are_learned(batch.probe_count):
        return [centroids]
    roots = covariance_roots(batch.stack, chosen, batch.centroids)
    spectra = spectra_of(batch.stack, chosen, batch.probe_count, _WIDER * epsilon)
    return [np.hstack([centroids, _SPREAD_WEIGHT * roots]), spectra]


def vectors_of(views: list[Array]) -> Singles:
    """Unit vectors from all the images' `summaries`."""
    if len(views) == 1:
        return _directions(views[0])
    # Half way to equal spreads, so that probes with little weight in the measure count here too.
    moments = _directions(views[0] / np.sqrt(views[0].std(axis=0) + 1e-9))
    spectra = _directions(views[1])
    return _directions(_flattened(_directions(np.hstack([moments, _SPECTRUM_WEIGHT * spectra]))))


def _directions(rows: Array) -> Singles:
    """The way to each row from their mean."""
    centred = (rows - rows.mean(axis=0)).astype(np.float32)
    return np.asarray(centred / (np.linalg.norm(centred, axis=1, keepdims=True) + 1e-12))


def _flattened(rows: Singles) -> Singles:
    """Whiten the first principal components half way, so that no few of them decide everything.

    They come from two steps of a randomised power iteration (Halko, Martinsson and Tropp).
    """
    count = min(_FLATTENED, int(_SMALL_SHARE * min(rows.shape)))
    if count < 2:
        return rows
    basis = np.random.RandomState(0).normal(size=(rows.shape[1], count + 8)).astype(np.float32)
    for _ in range(2):
        basis = np.linalg.qr(rows.T @ (rows @ basis))[0]
    _, lengths, turn = np.linalg.svd(rows @ basis, full_matrices=False)
    axes, lengths = basis @ turn[:count].T, lengths[:count] + 1e-6
    return np.asarray(rows - (rows @ axes * (1 - np.sqrt(lengths[-1] / lengths))) @ axes.T)
