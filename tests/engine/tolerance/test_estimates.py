import numpy as np
import pytest

import nearsight as ns


def crowded_pair(seed, n=125):
    """Enough classes to pass the usual budget, and few enough to count."""
    random = np.random.default_rng(seed)
    a = random.normal(size=(n, 6))
    b = random.normal(size=(n, 6)) + 0.25
    return ns.Signature(a, random.random(n)), ns.Signature(b, random.random(n))


@pytest.mark.parametrize("measure", ["tnm", "tile-nm"])
@pytest.mark.parametrize("seed", range(3))
def test_an_estimate_says_so_and_lies_within_its_error(measure, seed):
    a, b = crowded_pair(seed)
    found = ns.compare(a, b, measure=measure, epsilon=3.3)
    assert not found.exact
    assert found.error < 0.03
    assert abs(found.distance - ns.distance(a, b, measure, epsilon=3.3)) < 4 * found.error


def test_an_estimate_is_symmetric_and_ignores_the_order_of_rows():
    a, b = crowded_pair(0)
    backwards = ns.Signature(a.features[::-1], a.weights[::-1])
    forwards = ns.compare(a, b, epsilon=3.3)
    assert not forwards.exact
    assert ns.compare(b, backwards, epsilon=3.3).distance == pytest.approx(forwards.distance, 1e-12)


def test_a_signature_with_countless_classes_is_at_zero_from_itself():
    a = ns.Signature(np.vstack([np.eye(60), -np.eye(60)]), np.ones(120))
    assert ns.compare(a, a, epsilon=1.5).distance == 0


def test_a_huge_epsilon_gives_one_exact_class():
    random = np.random.default_rng(0)
    a, b = (ns.Signature(random.random((n, 2)), np.ones(n)) for n in (3000, 1500))
    found = ns.compare(a, b, measure="tile-nm", epsilon=1e6)
    assert (found.distance, found.exact) == (0.5, True)
