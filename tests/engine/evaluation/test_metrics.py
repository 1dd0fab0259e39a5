import numpy as np
import pytest
from sklearn.metrics import (
    average_precision_score,
    ndcg_score,
    precision_recall_curve,
    precision_score,
    recall_score,
)

from nearsight.engine.evaluation import metrics


@pytest.fixture(params=[1, 3, 7, 99, 150])
def relevant(request):
    """Which of 200 ranked images are relevant."""
    return np.random.RandomState(request.param).permutation(200) < request.param


def ranks_of(relevant):
    return np.flatnonzero(relevant) + 1


def test_average_precision_is_scikit_learns(relevant):
    expected = average_precision_score(relevant, -np.arange(200))
    assert metrics.average_precision(ranks_of(relevant)) == pytest.approx(expected)


@pytest.mark.parametrize("k", [10, 20, 500])
def test_precision_at_k_is_scikit_learns(relevant, k):
    expected = precision_score(relevant, np.arange(200) < k)
    assert metrics.precision_at(ranks_of(relevant), k, 200) == pytest.approx(expected)


def test_the_curve_is_scikit_learns_where_recall_first_reaches_each_level(relevant):
    precision, recall, _ = precision_recall_curve(relevant, -np.arange(200))
    expected = [precision[recall >= level - 1e-12][-1] for level in metrics.RECALL_LEVELS]
    assert metrics.precision_curve(ranks_of(relevant)) == pytest.approx(expected)


@pytest.mark.parametrize(("ranks", "hits"), [([2, 3], 0), ([1, 2, 4, 5], 2), ([1, 2, 3], 3)])
def test_hits_before_the_first_miss(ranks, hits):
    assert metrics.hits_before_miss(np.array(ranks)) == hits


@pytest.mark.parametrize("k", [1, 10, 500])
def test_recall_at_k_is_scikit_learns(relevant, k):
    expected = recall_score(relevant, np.arange(200) < k)
    assert metrics.recall_at(ranks_of(relevant), k) == pytest.approx(expected)


def test_ndcg_is_scikit_learns(relevant):
    expected = ndcg_score([relevant], [-np.arange(200)])
    assert metrics.ndcg(ranks_of(relevant)) == pytest.approx(expected)
