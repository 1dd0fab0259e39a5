import numpy as np
import pytest

from nearsight.engine.rerank.feedback import PART_PUSH, WHOLE_PUSH, combine

PUSHES = pytest.mark.parametrize("push", [WHOLE_PUSH, PART_PUSH])


def order(like, unlike=(), words=(), push=WHOLE_PUSH):
    """`words` lists the rows that are words."""
    rows = np.array([*like, *unlike], float)
    keys = combine(rows, len(like), np.isin(np.arange(len(rows)), words), push)
    assert np.isfinite(keys).all()
    return np.argsort(keys, kind="stable").tolist()


@PUSHES
def test_an_unwanted_example_pushes_its_neighbours_down(push):
    like = [[1.0, 1.1, 0.0]]
    assert order(like, push=push) == [2, 0, 1]
    assert order(like, [[0.2, 3.0, 2.0]], push=push) == [2, 1, 0]


@PUSHES
@pytest.mark.parametrize("wanted", [1, 5, 199])
def test_being_far_from_everything_earns_nothing(push, wanted):
    near = np.random.default_rng(0).uniform(0.1, 4, 50)
    far = near * np.random.default_rng(1).uniform(push.reach, 100, 50)
    assert order([near] * wanted, [far], push=push) == np.argsort(near).tolist()


def test_a_stranger_does_not_overtake_a_good_match_that_is_near_the_unwanted_one():
    assert order([[1.0, 4.0]], [[0.9, 5.0]]) == [0, 1]


def test_more_wanted_examples_let_the_unwanted_one_push_harder():
    near, far = [1.0, 1.5], [0.8, 3.0]
    assert [order([near] * count, [far])[0] for count in (1, 8)] == [0, 1]


def test_a_copy_of_a_wanted_example_stays_first_even_if_it_is_unwanted_too():
    assert order([[0.3, 0.0, 0.2]], [[0.9, 0.0, 0.0]])[0] == 1


@pytest.mark.parametrize("words", [[0], [1], [0, 2], [2], [0, 1, 2]])
def test_the_scale_of_the_distances_to_words_makes_no_difference(words):
    rows = np.random.default_rng(0).uniform(0.2, 1, (3, 60))
    narrow = rows.copy()
    narrow[words] = 0.9 + rows[words] / 100
    assert order(rows[:2], rows[2:], words) == order(narrow[:2], narrow[2:], words)


def test_a_result_must_fit_both_a_picture_and_the_words_beside_it():
    picture, words = [0.1, 0.3, 0.9, 0.9, 0.9], [0.99, 0.95, 0.94, 0.99, 0.99]
    assert order([picture, words], words=[1])[0] == 1


@pytest.mark.parametrize("words", [[1], [0, 1]])
def test_unwanted_words_move_down_only_what_fits_them(words):
    near, far = np.linspace(0.2, 1, 40), np.random.default_rng(0).uniform(0.98, 1, 40)
    far[1] = 0.8
    found = order([near], [far], words)
    assert found.index(1) > 20
    assert [it for it in found if it != 1] == [0, *range(2, 40)]
