"""A report's numbers, on rankings long enough that they all differ."""

import json
from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import sem
from sklearn.metrics import (
    average_precision_score,
    label_ranking_average_precision_score,
    ndcg_score,
    recall_score,
)

import nearsight as ns
from nearsight.engine.evaluation.statistics import split_in_half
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


def test_the_first_hit_recall_reciprocal_rank_and_gain_are_scikit_learns():
    relevant, exported = RELEVANT[0], json.loads(EVALUATION.to_json())["results"][0]
    places = np.indices(relevant.shape)[1]
    first = places == relevant.argmax(axis=1)[:, None]  # With one label, LRAP is the MRR.
    recalls = {f"{k}": recall_score(relevant, places < k, average="samples") for k in (1, 5, 10)}
    assert exported["top_1"] == pytest.approx(relevant[:, 0].mean())
    assert exported["mrr"] == pytest.approx(label_ranking_average_precision_score(first, -places))
    assert exported["ndcg"] == pytest.approx(ndcg_score(relevant, -places))
    assert (exported["recall_at"], exported["by"]) == (pytest.approx(recalls), "look")
    assert EVALUATION.table[1]["recall_at_5"] == pytest.approx(recalls["5"])


def test_the_worst_queries_of_a_category_or_of_one_confusion_come_first():
    leading = np.arange(20) < RELEVANT[0].sum(axis=1, keepdims=True)
    scores, wrong = EVALUATION.results[0], (leading & (HITS[0, :, :20] == "a")).sum(axis=1)
    listed = [it.average_precision for it in scores.worst("b")]
    assert listed == pytest.approx(sorted(areas(RELEVANT[0, CATEGORIES == "b"])))
    assert scores.worst("b", "b") == scores.worst("b")
    for category, among in ("b", CATEGORIES == "b"), (None, CATEGORIES != "a"):
        found = [int(it.path.removesuffix(".png")) for it in scores.worst(category, "a")]
        assert sorted(found) == np.flatnonzero(among & (wrong > 0)).tolist()
        assert wrong[found].tolist() == sorted(wrong[found], reverse=True)


def test_a_sweep_names_the_leader_and_scores_each_half_by_the_others_choice():
    half, queries = split_in_half(CATEGORIES), EVALUATION.results[0].queries

    def scored(epsilon, inside, outside):
        precisions = zip(queries, np.where(half, inside, outside), strict=True)
        changed = [replace(query, average_precision=it) for query, it in precisions]
        return ns.Scores(ns.Settings("tnm", epsilon=epsilon).resolved(), changed)

    results = [scored(0.3, 0.9, 0.1), scored(0.5, 0.7, 0.7), scored(0.7, 0.2, 0.8)]
    evaluation = replace(EVALUATION, results=results)
    [sweep] = evaluation.sweeps
    assert sweep.chosen == evaluation.leaderboard[0].settings == results[1].settings
    assert sweep.held_out.map == pytest.approx((0.1 + 0.2) / 2)
