import numpy as np
import pytest
from scipy.spatial.distance import cdist

import nearsight as ns
from nearsight.engine.batch import Batch
from nearsight.engine.shortlist import spectra
from nearsight.engine.shortlist.sketches import sketch_gaps


def clustered(count, width=8):
    """Signatures that each draw a few clusters from a common stock."""
    random = np.random.default_rng(0)
    stock = random.normal(size=(40, width))
    centres = (random.choice(stock[random.choice(40, 4)], 30) for _ in range(count))
    return [ns.Signature(it + random.normal(0, 0.2, it.shape), random.random(30)) for it in centres]


def test_a_spectrum_is_a_weighted_sum_of_waves_and_the_centroid():
    [signature], epsilon = clustered(1), 0.8
    batch = Batch.of([signature], ns.Settings("emd"))
    [found] = spectra.spectra_of(batch.stack, np.array([0]), 8, epsilon)
    points, weights = signature.features / epsilon, signature.weights
    crowds = (cdist(points, points) <= 1).sum(axis=1)
    angles = 2 * np.pi * points @ spectra._frequencies(8)
    waves = -(weights * crowds**0.5) @ np.hstack([np.sin(angles), np.cos(angles)])
    assert found[:-8] @ waves / np.linalg.norm(waves) > 0.998
    assert np.linalg.norm(found[:-8]) == pytest.approx(1, abs=1e-5)
    assert found[-8:] == pytest.approx(spectra._CENTROID_WEIGHT * weights @ points, abs=1e-5)


def test_spectra_find_more_of_the_nearest_by_tnm_than_sketches_do():
    batch, everything = Batch.of(clustered(400), ns.Settings(epsilon=0.8)), np.arange(400)
    keys = [spectra.spectra_of(batch.stack, everything, 8, 0.8), batch.sketches(everything)]
    recalls = []
    for query in range(30):
        right = np.argsort(batch.distances(batch[query], everything)[:, 0])[:10]
        lists = (np.argsort(sketch_gaps(it, it[query]))[:30] for it in keys)
        recalls.append([np.isin(right, it).mean() for it in lists])
    by_spectra, by_sketches = np.mean(recalls, axis=0)
    assert by_spectra > max(0.9, by_sketches + 0.1)
