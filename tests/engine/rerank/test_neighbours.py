import numpy as np
import pytest
from scipy.spatial.distance import cdist

from nearsight.engine.rerank import neighbours, vectors
from nearsight.engine.rerank.diffusion import scores_from


def clusters(count, each, noise, seed):
    random, labels = np.random.default_rng(seed), np.repeat(np.arange(count), each)
    centres = random.normal(size=(count, 24))
    return centres[labels] + random.normal(0, noise, (len(labels), 24)), labels


def maps(points, labels):
    """The mAP by distance, and after re-ranking."""
    graph, found = neighbours.graph_of(vectors.vectors_of([points])), []
    for query in range(0, len(points), len(points) // 30):
        [distances] = cdist(points[[query]], points)
        scores = scores_from(graph, [np.argsort(distances)])
        for keys in distances, neighbours.fuse(distances, scores, 0 * scores, neighbours.WHOLE):
            order = np.argsort(keys)
            places = np.flatnonzero(labels[order[order != query]] == labels[query]) + 1
            found.append(np.mean(np.arange(1, len(places) + 1) / places))
    return np.reshape(found, (-1, 2)).mean(axis=0)


@pytest.mark.parametrize(("count", "each"), [(4, 15), (6, 60)])
def test_it_gains_on_broad_categories(count, each):
    before, after = maps(*clusters(count, each, 1.3, seed=0))
    assert after > before + 0.08


@pytest.mark.parametrize("count", [8, 30, 150])
def test_it_is_level_where_a_picture_has_three_matches(count):
    before, after = maps(*clusters(count, 4, 0.5, seed=0))
    assert after > before - 0.003


def test_a_clear_match_stays_ahead_of_far_better_linked_images():
    distances = np.r_[0.1, np.linspace(0.7, 1, 199)]
    scores = np.r_[1e-2, np.ones(199)]
    assert neighbours.fuse(distances, scores, 0 * scores, neighbours.WHOLE).argmin() == 0


@pytest.mark.parametrize("distances", [np.ones(70), np.r_[0.5, 0.9, np.ones(68)], np.arange(3.0)])
def test_with_equal_scores_the_order_stays_even_among_ties(distances):
    scores = np.full(len(distances), 0.1)
    keys = neighbours.fuse(distances, scores, 0 * scores, neighbours.WHOLE)
    assert np.argsort(keys, kind="stable").tolist() == list(range(len(keys)))


def test_flattening_does_what_a_full_decomposition_would():
    random = np.random.default_rng(0)
    rows = (random.normal(size=(80, 60)) * 0.8 ** np.arange(60)).astype(np.float32)
    left, lengths, right = np.linalg.svd(rows, full_matrices=False)
    lengths[:6] = np.sqrt(lengths[:6] * lengths[5])
    assert vectors._flattened(rows) == pytest.approx(left * lengths @ right, abs=1e-3)


def test_equal_images_give_finite_vectors():
    assert np.isfinite(vectors.vectors_of([np.ones((40, 30)), np.ones((40, 50))])).all()
