"""Figures draw the numbers that they stand for."""

import numpy as np
import pytest

import nearsight as ns
from nearsight.dashboard.figures import evaluations, explanations, maps, pictures
from scoring import CATEGORIES, made_up

EVALUATION, HITS = made_up("emd", "irm")


def test_error_bars_span_the_intervals():
    [bars] = evaluations.leaderboard(EVALUATION.results).data
    middles, errors = np.array(bars.x), bars.error_x
    ends = np.column_stack([middles - errors.arrayminus, middles + errors.array])
    assert ends == pytest.approx(np.array([it.interval for it in EVALUATION.results]))


def test_a_row_of_the_confusion_matrix_is_what_its_queries_found():
    [cells] = evaluations.confusion(EVALUATION.results[0]).data
    right = [
        [np.mean(HITS[0, asked == CATEGORIES, :20] == found) for found in cells.x]
        for asked in cells.y
    ]
    assert np.array(cells.z) == pytest.approx(np.array(right))


def test_the_dot_lies_on_the_nearness_curve():
    why = ns.explain(ns.Signature([0, 5], [1, 3]), ns.Signature([1, 9], [1, 3]), epsilon=2)
    line, dot = explanations.nearness_curve(why.curve([0.5, 2, 9]), why).data
    assert (dot.x, dot.y) == ((2,), pytest.approx((0.25,)))
    assert line.y == pytest.approx([0, 0.25, 1])


def test_selecting_a_dot_on_the_map_gives_the_picture_that_it_names():
    points = np.arange(12.0).reshape(6, 2)
    layout = ns.Layout([f"picture{n}" for n in range(6)], [*"abcabc"], points)
    for dots in maps.collection_map(layout).data:
        for datum, text, x, y in zip(dots.customdata, dots.text, dots.x, dots.y, strict=True):
            [place] = maps.selected(layout, {"points": [{"customdata": datum}]})
            assert (layout.paths[place], layout.categories[place]) == (text, dots.name)
            assert points[place].tolist() == [x, y]


def test_a_costly_part_is_red_and_a_free_one_blue():
    labels = np.repeat([[0, 1]], 4, axis=1).repeat(8, axis=0)
    side = ns.Side(ns.Signature([0, 1], [1, 1]), np.full((8, 8, 3), 128, np.uint8), labels)
    drawn = pictures.heated(side, np.array([0.0, 2.0]))
    free, costly = drawn[0, 0], drawn[0, -1]
    assert (free.argmax(), costly.argmax()) == (2, 0)
