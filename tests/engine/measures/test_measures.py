import numpy as np
import ot
import pytest
from scipy.spatial.distance import cdist

import definitions
import nearsight as ns
from definitions import random_signature
from nearsight.engine.batch import Batch
from nearsight.engine.transport.partial import partial_plan

SEEDS = range(25)


def pair(seed, **how):
    random = np.random.default_rng(seed)
    how.setdefault("grid", 4 if seed % 2 else None)
    return random_signature(random, **how), random_signature(random, **how)


def epsilon_for(seed):
    return [1, 2**0.5, 2][seed % 3] if seed % 2 else 0.2 + seed / 50


@pytest.mark.parametrize("unit", [1, 255])
def test_the_worked_example_of_paper_1(unit):
    a = ns.Signature(np.array([190, 210, 230, 90]) / unit, [100, 50, 50, 200])
    b = ns.Signature(np.array([170, 190, 210, 230, 0, 100, 70]) / unit, [50] * 4 + [100, 50, 50])
    assert ns.distance(a, b, "tnm", epsilon=60 / unit) == pytest.approx(7 / 16)
    assert len(ns.explain(a, b, epsilon=60 / unit).classes) == 3


@pytest.mark.parametrize(
    ("black", "epsilon", "nearness"),
    [
        *[([], 0.2, 1), ([2], 0.2, 0.75), ([0, 2], 0.2, 0.4375), ([0, 1, 2], 0.2, 0.25)],
        *[([0, 1, 2, 3], 0.2, 0), ([0, 2], 0, 0.5)],
    ],
)
def test_figure_3_of_paper_2(black, epsilon, nearness):
    greys = np.array([200, 230, 130, 65], np.uint8)
    painted = np.where(np.isin(range(4), black), 0, greys).astype(np.uint8)
    a, b = (np.kron(it.reshape(2, 2), np.ones((100, 100), np.uint8)) for it in (greys, painted))
    found = ns.distance(a, b, "tile-nm", probes="grey", epsilon=epsilon)
    assert 1 - found == pytest.approx(nearness)


@pytest.mark.parametrize("seed", SEEDS)
def test_class_measures_match_their_definitions(seed):
    (a, b), epsilon = pair(seed, most=45), epsilon_for(seed)
    for measure, size_weight, right in [
        ("tnm", 0, definitions.nearness(a, b, epsilon)),
        ("tnm", 3, definitions.nearness(a, b, epsilon, size_weight=3)),
        ("tile-nm", 0, definitions.nearness(a, b, epsilon, by_area=False)),
        ("tile-hausdorff", 0, definitions.class_hausdorff(a, b, epsilon)),
    ]:
        found = ns.distance(a, b, measure, epsilon=epsilon, size_weight=size_weight)
        assert found == pytest.approx(right, abs=1e-9), measure


@pytest.mark.parametrize("seed", SEEDS)
def test_emd_solves_the_linear_programme(seed):
    a, b = pair(seed)
    assert ns.distance(a, b, "emd") == pytest.approx(definitions.transport(a, b), abs=1e-8)


@pytest.mark.parametrize("kind", ["plain", "grid", "line", "even", "zeros", "skewed", "far"])
def test_emd_agrees_with_pot_on_degenerate_input(kind):
    random = np.random.default_rng(0)

    def make(n):
        points, weights = random.random((n, 1 if kind == "line" else 3)), random.random(n)
        if kind in ("grid", "even"):
            points, weights = np.round(points * (3 if kind == "grid" else 30)), np.ones(n)
        weights[1:] *= {"zeros": random.random(n - 1) < 0.5, "skewed": weights[1:] ** 40}.get(
            kind, 1
        )
        points[0] += 1e4 * (kind == "far")
        return ns.Signature(points, weights)

    for n, m in [*random.integers(1, 90, (40, 2)), (64, 64), (1, 1), (400, 300)]:
        a, b = make(n), make(m)
        right = ot.emd2(a.weights, b.weights, cdist(a.features, b.features), numItermax=10**7)
        assert ns.distance(a, b, "emd") == pytest.approx(right, abs=1e-9, rel=1e-11)


@pytest.mark.parametrize("seed", SEEDS)
def test_partial_emd_solves_its_linear_programme(seed):
    (a, b), share = pair(seed), [0.05, 0.3, 0.7][seed % 3]
    both = Batch.of([a, b], ns.Settings("emd"))
    right = definitions.transport(a, b, share)
    assert partial_plan(both[0], both[1], share)[1] == pytest.approx(right, abs=1e-8)


@pytest.mark.parametrize("seed", SEEDS)
def test_the_other_measures_match_their_definitions(seed):
    a, b = pair(seed, most=100, grid=None)
    assert ns.distance(a, b, "irm") == pytest.approx(definitions.irm(a, b))
    soft = definitions.soft_nearness(a, b, 0.3)
    assert ns.distance(a, b, "soft-tnm", epsilon=0.3) == pytest.approx(soft)
    assert ns.distance(a, b, "pmhd") == pytest.approx(definitions.pmhd(a, b))
    for x, y in (pair(seed, most=100), (a, b)):
        right = definitions.hausdorff(x.features, y.features)
        assert ns.distance(x, y, "hausdorff") == pytest.approx(right)


@pytest.mark.parametrize("measure", ns.MEASURES)
def test_measures_are_symmetric_ignore_row_order_and_are_zero_from_self(measure):
    for seed in SEEDS:
        (a, b), epsilon = pair(seed), epsilon_for(seed)
        order = np.random.default_rng(seed).permutation(len(a))
        shuffled = ns.Signature(a.features[order], a.weights[order])
        found = ns.distance(a, b, measure, epsilon=epsilon)
        assert ns.distance(b, a, measure, epsilon=epsilon) == found
        assert ns.distance(shuffled, b, measure, epsilon=epsilon) == pytest.approx(found, abs=1e-12)
        assert ns.distance(a, a, measure, epsilon=epsilon) == 0


@pytest.mark.parametrize("seed", SEEDS)
def test_irm_is_never_below_emd(seed):
    a, b = pair(seed)
    assert ns.distance(a, b, "irm") >= ns.distance(a, b, "emd") - 1e-12


@pytest.mark.parametrize("seed", SEEDS)
def test_tnm_is_one_exactly_when_no_pair_is_within_epsilon(seed):
    a, b = pair(seed, grid=None)
    closest = cdist(a.features, b.features).min()
    assert ns.distance(a, b, epsilon=closest * 0.999) == 1
    assert 0 <= ns.distance(a, b, epsilon=closest) < 1


@pytest.mark.parametrize(
    ("features", "weights"),
    [
        *[([[np.nan]], [1]), ([[np.inf]], [1]), ([[1e200]], [1]), ([[1]], [-1]), ([[1]], [0])],
        *[([[1]], [1, 2]), ([], []), ([["a"]], [1]), (np.ones((1, 1, 1)), [1])],
    ],
)
def test_a_bad_signature_is_refused(features, weights):
    with pytest.raises(ns.NearsightError):
        ns.Signature(features, weights)


@pytest.mark.parametrize(
    ("other", "options", "message"),
    [
        ([[1, 2]], {"measure": "emd"}, "1 and 2 features"),
        ([[1]], {}, "no default ε"),
        ([[1]], {"epsilon": -1}, "0 or more"),
        ([[1]], {"measure": "cosine"}, "not a measure"),
        (np.arange(5000), {"measure": "emd"}, "at most 4,096"),
    ],
)
def test_a_bad_comparison_is_refused(other, options, message):
    with pytest.raises(ns.NearsightError, match=message):
        ns.distance(ns.Signature([[1]], [1]), ns.Signature(other, np.ones(len(other))), **options)
