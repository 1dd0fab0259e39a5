"""Figures draw the numbers that they stand for."""

import numpy as np
import pytest
from PIL import ImageColor
from skimage.color import rgb2lab
from skimage.measure import points_in_poly

import nearsight as ns
from nearsight.dashboard import palette
from nearsight.dashboard.figures import (
    evaluations,
    explanations,
    labels,
    matchings,
    outlines,
    pictures,
)
from scoring import CATEGORIES, made_up

EVALUATION, HITS = made_up("emd", "irm")


def test_error_bars_span_the_intervals():
    [bars] = evaluations.leaderboard(EVALUATION.results).data
    middles, errors = np.array(bars.x), bars.error_x
    ends = np.column_stack([middles - errors.arrayminus, middles + errors.array])
    assert ends == pytest.approx(np.array([it.interval for it in EVALUATION.results]))


def test_a_row_of_the_confusion_matrix_is_what_its_queries_found_while_right_ones_were_left():
    figure = evaluations.confusion(EVALUATION.results[0])
    right = [
        [np.mean(HITS[0, asked == CATEGORIES, :first] == found) for found in "abc"]
        for asked, first in zip("abc", (9, 19, 20), strict=True)
    ]
    assert figure.layout.xaxis.ticktext == figure.layout.yaxis.ticktext == ("a", "b", "c")
    assert np.array(figure.data[0].z) == pytest.approx(np.array(right))


def test_long_names_are_shortened_so_that_they_still_differ():
    shelves = [f"Things from the store room, shelf {n}, as catalogued in 1987" for n in range(40)]
    names = [*shelves, "x" * 90, "x" * 91, "Photographs of the harbour at dusk", "cats", ""]
    short = labels.shortened(names, 26)
    assert len(set(short.values())) == len(names)
    assert max(map(len, short.values())) <= 26
    assert (short["cats"], short[names[-3]]) == ("cats", "Photographs of …ur at dusk")


def test_no_category_has_a_grey_that_no_hue_is_near():
    colours = [palette.QUIET, *map(palette.hue, range(12))]
    grey, *hues = rgb2lab(np.array(list(map(ImageColor.getrgb, colours)), np.uint8))
    assert np.linalg.norm(hues - grey, axis=1).min() > 25


def test_the_dot_lies_on_the_nearness_curve():
    why = ns.explain(ns.Signature([0, 5], [1, 3]), ns.Signature([1, 9], [1, 3]), epsilon=2)
    line, dot = explanations.nearness_curve(why.curve([0.5, 2, 9]), why).data
    assert (dot.x, dot.y) == ((2,), pytest.approx((0.25,)))
    assert line.y == pytest.approx([0, 0.25, 1])


def test_a_costly_part_is_red_and_a_free_one_blue():
    parts = np.repeat([[0, 1]], 4, axis=1).repeat(8, axis=0)
    side = ns.Side(ns.Signature([0, 1], [1, 1]), np.full((8, 8, 3), 128, np.uint8), parts)
    drawn = pictures.heated(side, np.array([0.0, 2.0]))
    free, costly = drawn[0, 0], drawn[0, -1]
    assert (free.argmax(), costly.argmax()) == (2, 0)


def inside(curves, shape):
    centres = np.argwhere(np.ones(shape))[:, ::-1] + 0.5
    return sum(points_in_poly(centres, it).astype(int) for it in curves).reshape(shape) % 2 == 1


@pytest.mark.parametrize("seed", range(3))
def test_an_outline_keeps_every_cell_of_a_coarse_map_on_its_own_side(seed):
    cells = np.random.default_rng(seed).integers(3, size=(14, 14))
    parts = cells.repeat(9, axis=0).repeat(9, axis=1)
    curves = outlines.outlines(parts == 0, outlines.softness(parts))
    assert (inside(curves, parts.shape)[4::9, 4::9] == (cells == 0)).all()


def test_an_outline_has_no_steps_where_its_map_has():
    parts = np.tri(14, dtype=int).repeat(20, axis=0).repeat(20, axis=1)
    [curve] = outlines.outlines(parts == 1, outlines.softness(parts))
    widths = inside([curve], parts.shape).sum(axis=1)[40:240]
    assert np.diff(widths).max() <= 2  # The map's own rows grow by 20 at a time.


def test_a_part_one_pixel_thin_still_has_an_outline():
    mask = np.zeros((300, 400), bool)
    mask[100, 50:350] = True
    assert inside(outlines.outlines(mask, 2.0), mask.shape)[100, 60:340].all()


@pytest.mark.parametrize("seed", range(20))
def test_rounded_terms_add_up_and_each_is_its_own_value_rounded_up_or_down(seed):
    values = np.random.default_rng(seed).exponential(8, 16) * (np.arange(16) % 5 > 0)
    shown = matchings.apportioned(values.tolist(), round(values.sum()))
    assert sum(shown) == round(values.sum())
    assert (abs(shown - values) < 1).all()


def test_words_light_their_regions_in_the_result_alone_with_shares_that_add_up():
    quarters = np.arange(4).reshape(2, 2).repeat(30, axis=0).repeat(30, axis=1)
    right = ns.Side(ns.Signature(range(4), np.ones(4)), np.zeros((60, 60, 3), np.uint8), quarters)
    shares, lower_half = np.array([0, 1, 1, 4]) / 6, (0, 0.5, 1, 0.5)
    words = ns.Side(ns.Signature([0], [1])), right, ns.Settings("emd").resolved(), 0.5, "a cat"
    why = ns.MatchExplanation(*words, shares, lower_half, 0.5)
    scene = matchings.of_match(why, why.terms(1))
    best, rest = scene.rows[0].cutouts
    assert (len(scene.pictures), best.amount, rest.amount, rest.label) == (
        1,
        "67%",
        "33%",
        "2 more",
    )
    assert min(map(float, best.light.shapes[0].strip("MZ").split())) == pytest.approx(150, abs=2)
    assert scene.light.frame == "M0.0 150.0 300.0 150.0 300.0 300.0 0.0 300.0Z"
