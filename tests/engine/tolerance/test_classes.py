import itertools

import numpy as np
import pytest

import nearsight as ns
from definitions import cliques

TABLE_1 = [
    *(0.4518, 0.9166, 0.1398, 0.7972, 0.6281, 0.6943, 0.9246, 0.3537, 0.4722, 0.4523),
    *(0.4002, 0.1910, 0.7476, 0.4990, 0.6289, 0.6079, 0.1869, 0.8489, 0.9170, 0.7143),
]


def as_sets(classes):
    return sorted(tuple(members.tolist()) for members in classes)


def test_table_1_gives_the_nine_printed_classes():
    found = ns.tolerance_classes(np.array(TABLE_1)[:, None], epsilon=0.1)
    assert as_sets(members + 1 for members in found) == [
        *[(1, 8, 10, 11), (1, 9, 10, 11, 14), (2, 7, 18, 19), (3, 12, 17), (4, 13, 20)],
        *[(4, 18), (5, 6, 15, 16), (5, 6, 15, 20), (6, 13, 20)],
    ]


def test_table_1_gives_twenty_classes_under_indiscernibility():
    assert as_sets(ns.tolerance_classes(TABLE_1, epsilon=0)) == [(k,) for k in range(20)]


@pytest.mark.parametrize("seed", range(40))
def test_classes_are_the_maximal_cliques(seed):
    random = np.random.default_rng(seed)
    n, width = random.choice([1, 2, 31, 63, 64, 65, 129, 200]), random.integers(1, 7)
    points = random.integers(0, 12, (n, width)) / 10 if seed % 2 else random.random((n, width))
    epsilon = random.choice([0, 0.1, 0.3, 0.5, 9])
    assert as_sets(ns.tolerance_classes(points, epsilon)) == as_sets(cliques(points, epsilon))


def test_the_boundary_is_included_and_no_more():
    assert len(ns.tolerance_classes([0.1 + 0.2, 0.6], 0.3)) == 1
    assert len(ns.tolerance_classes([0.0, 0.3 + 1e-8], 0.3)) == 2


def test_opposite_points_give_every_choice_of_one_from_each_pair():
    found = ns.tolerance_classes(np.vstack([np.eye(8), -np.eye(8)]), 1.5)
    choices = itertools.product(*((k, k + 8) for k in range(8)))
    assert as_sets(found) == sorted(tuple(sorted(choice)) for choice in choices)


def test_too_many_classes_to_list_is_a_plain_error():
    with pytest.raises(ns.NearsightError, match="too many tolerance classes"):
        ns.tolerance_classes(np.vstack([np.eye(40), -np.eye(40)]), 1.5)


@pytest.mark.parametrize(
    ("points", "epsilon"),
    [([[np.nan]], 1), ([], 1), ([[1]], -1), ([[1]], np.nan), ([[1], [1, 2]], 1), ([[1]], "1")],
)
def test_bad_input_is_refused(points, epsilon):
    with pytest.raises(ns.NearsightError):
        ns.tolerance_classes(points, epsilon)
