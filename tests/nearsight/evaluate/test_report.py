"""A report's numbers, on rankings long enough that they all differ."""

import json

import numpy as np
import pytest
from scipy.stats import sem
from sklearn.metrics import average_precision_score

from scoring import CATEGORIES, made_up

EVALUATION, HITS = made_up("emd", "irm")
RELEVANT = CATEGORIES[:, None] == HITS  # (measures, queries, ranks)


def areas(relevant):
    return np.array([average_precision_score(it, -np.arange(len(it))) for it in relevant])


def curve(relevant):
    found = np.cumsum(relevant)
    reached = [np.argmax(100 * found >= percent * found[-1]) for percent in range(1, 101)]
    return (found / np.arange(1, len(found) + 1))[reached]


def test_precision_is_the_relevant_share_of_the_first_ten_and_twenty():
    for scores, relevant in zip(EVALUATION.results, RELEVANT, strict=True):
        assert scores.p_at_10 == pytest.approx(relevant[:, :10].mean())
        assert scores.p_at_20 == pytest.approx(relevant[:, :20].mean())
        assert scores.hits_before_miss == pytest.approx(relevant.argmin(axis=1).mean())


def test_a_gains_interval_is_that_of_the_paired_differences():
    gains = areas(RELEVANT[1]) - areas(RELEVANT[0])
    [lead] = EVALUATION.differences
    assert (lead.better.measure, lead.gain) == ("irm", pytest.approx(gains.mean()))
    normal = gains.mean() + 1.96 * sem(gains) * np.array([-1, 1])
    assert lead.interval == pytest.approx(normal, abs=0.3 * sem(gains))


def test_the_export_has_each_categorys_mean_curve_and_its_best_querys():
    exported = json.loads(EVALUATION.to_json())["results"][0]["categories"]
    for name in "abc":
        relevant = RELEVANT[0, name == CATEGORIES]
        curves = np.array([curve(it) for it in relevant])
        assert exported[name]["curve"] == pytest.approx(curves.mean(axis=0))
        assert exported[name]["best_curve"] == pytest.approx(curves[areas(relevant).argmax()])
