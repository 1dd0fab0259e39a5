import numpy as np
import pytest
from scipy.linalg import sqrtm

import nearsight as ns
from definitions import random_signature
from nearsight.engine.batch import Batch
from nearsight.engine.ranking import Measured, WholeScorer, score_top
from nearsight.engine.shortlist import moments, sketches


def scattered(count, seed=0, width=3):
    random = np.random.default_rng(seed)
    made = [random_signature(random, width=width) for _ in range(count)]
    return [ns.Signature(it.features + random.normal(0, 0.4, width), it.weights) for it in made]


@pytest.mark.parametrize("measure", ["emd", "irm", "tnm"])
@pytest.mark.parametrize("top", [1, 10, 400])
def test_bounds_skip_pairs_and_leave_the_top_as_it_is(measure, top):
    signatures, settings = scattered(300), ns.Settings(measure, epsilon=0.3)
    batch, solved = Batch.of(signatures, settings), []

    def each(some, work):
        scores = [work(batch, half) for half in np.array_split(some, min(2, len(some)))]
        solved.extend(Measured.join(scores).distances[0] < (1 if measure == "tnm" else np.inf))
        return scores

    for query in scattered(5, seed=1):
        right = np.array([ns.distance(query, it, measure, epsilon=0.3) for it in signatures])
        scorer = WholeScorer(Batch.of([query], settings))
        [found] = score_top(scorer, each, np.arange(300), top).distances
        assert np.sort(found)[:top].tolist() == np.sort(right)[:top].tolist()
        assert (found == right)[found < np.inf].all()
    assert np.mean(solved) < 0.4 or top > 300


def test_a_sketch_is_the_centroid_and_the_means_of_quantile_slices():
    random = np.random.default_rng(0)
    points = random.normal(size=(400, 5))
    batch = Batch.of([ns.Signature(points, np.ones(400))], ns.Settings("emd"))
    [sketch] = batch.sketches(np.array([0]))
    along = np.sort((points - points.mean(axis=0)) @ sketches.directions(5), axis=0)
    slices = along.reshape(sketches.SLICES, -1, sketches.DIRECTIONS).mean(axis=1).T
    assert sketch[:5] == pytest.approx(points.mean(axis=0))
    assert sketch[5:] == pytest.approx(slices.ravel() / sketches.SLICES**0.5, abs=0.002)


@pytest.mark.parametrize("width", [1, 5, 40])
def test_covariance_roots_are_as_far_apart_as_scipy_says(width):
    random = np.random.default_rng(0)
    pair = [ns.Signature(random.normal(size=(90, width)), random.random(90)) for _ in "ab"]
    ways = sketches.directions(width) if width > 32 else np.eye(width)
    covariances = (np.cov(ways.T @ it.features.T, aweights=it.weights, bias=True) for it in pair)
    a, b = (sqrtm(np.atleast_2d(it)) for it in covariances)
    batch = Batch.of(pair, ns.Settings("emd"))
    x, y = moments.covariance_roots(batch.stack, np.arange(2), batch.centroids)
    assert np.linalg.norm(x - y) == pytest.approx(np.linalg.norm(a - b), rel=1e-3)


@pytest.mark.parametrize("grid", [None, 3])
def test_the_dual_bound_is_valid_and_close(grid):
    random, ruled_out = np.random.default_rng(0), []
    for _ in range(100):
        pair = Batch.of([random_signature(random, 60, grid=grid) for _ in "ab"], ns.Settings("emd"))
        right = pair.distances(pair[0], np.array([1]))[0, 0]
        assert pair.distances(pair[0], np.array([1]), right + 1e-9)[0, 0] == right
        ruled_out.append(pair.distances(pair[0], np.array([1]), 0.8 * right)[0, 0] == np.inf)
    assert np.mean(ruled_out) > 0.8
