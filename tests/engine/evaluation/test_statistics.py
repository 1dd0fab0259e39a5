from collections import Counter

import numpy as np
import pytest
from scipy.stats import ttest_1samp

from nearsight.engine.evaluation.statistics import (
    draw_evenly,
    interval,
    leader_p_values,
    split_in_half,
)

CATEGORIES = np.array([*"a" * 10, *"b" * 10, *"c" * 2])


def test_the_interval_of_many_values_is_the_normal_one():
    values = np.random.RandomState(0).uniform(size=400)
    margin = 1.96 * values.std() / 20
    assert interval(values) == pytest.approx(values.mean() + margin * np.array([-1, 1]), abs=0.002)


def test_equal_values_have_an_interval_of_no_width():
    assert interval(np.array([0.5])) == interval(np.full(9, 0.5)) == (0.5, 0.5)


def paired_p_value(differences):
    return leader_p_values(np.stack([differences, 0 * differences])).item()


def test_the_best_of_many_equal_settings_is_seldom_called_better_than_the_worst():
    random, real = np.random.RandomState(0), []
    for _ in range(100):
        scores = random.uniform(size=(10, 11))
        real.append(leader_p_values(scores[np.argsort(-scores.sum(axis=1))]).min() < 0.05)
    assert sum(real) <= 10  # Tested as a lone pair, it would be about 60.


def test_a_clear_lead_stays_real_among_many_settings_in_any_order_of_queries():
    scores = np.random.RandomState(0).uniform(size=(30, 200))
    scores[0] += 0.3
    assert leader_p_values(scores).max() < 0.001
    scores[0] -= 0.2
    assert leader_p_values(scores).tolist() == leader_p_values(scores[:, ::-1]).tolist()


def test_few_differences_get_the_exact_p_value():
    assert paired_p_value(np.arange(1.0, 7.0)) == pytest.approx(2 / 2**6)
    assert paired_p_value(np.zeros(30)) == paired_p_value(np.ones(1)) == 1


def test_many_differences_get_about_the_t_tests_p_value():
    differences = np.random.RandomState(1).normal(0.02, 1, 200)
    assert paired_p_value(differences) == pytest.approx(ttest_1samp(differences, 0)[1], abs=0.03)


@pytest.mark.parametrize(("count", "sizes"), [(2, [1, 1]), (12, [2, 5, 5]), (99, [2, 10, 10])])
def test_queries_are_drawn_evenly_until_a_category_runs_out(count, sizes):
    drawn = draw_evenly(CATEGORIES, count)
    assert sorted(Counter(CATEGORIES[np.unique(drawn)]).values()) == sizes
    assert drawn.tolist() == draw_evenly(CATEGORIES, count).tolist()


def test_each_category_is_split_in_half():
    assert Counter(CATEGORIES[split_in_half(CATEGORIES)]) == {"a": 5, "b": 5, "c": 1}
