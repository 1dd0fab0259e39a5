import numpy as np
import pytest
from scipy.spatial.distance import cdist

import definitions
import nearsight as ns
from nearsight.engine.batch import Batch
from nearsight.engine.kernels.squares import in_lanes
from nearsight.engine.tolerance.border import border
from nearsight.engine.transport.ground import ground_squares

OTHER = np.array([1])


def overlapping(seed):
    """Two clouds that meet at one end. On a grid, they also have points in common."""
    random = np.random.default_rng(seed)
    made = []
    for shift in 0, random.integers(5, 11):
        n = random.integers(1, 90)
        points = random.random((n, 3)) * [10, 3, 3] + [shift, 0, 0]
        made.append(ns.Signature(np.floor(points) if seed % 2 else points, random.random(n)))
    return *made, [0, 1, 1.5, 2][seed // 2 % 4]


@pytest.mark.parametrize(("n", "m", "width"), [(1, 1, 1), (3, 17, 2), (16, 4, 31), (65, 33, 5)])
def test_blocks_of_squares_cover_every_shape(n, m, width):
    random = np.random.default_rng(0)
    made = [ns.Signature(random.normal(size=(k, width)), np.ones(k)) for k in (n, m)]
    x, y = map(Batch.of(made, ns.Settings("emd")).__getitem__, range(2))
    right = cdist(x.rows, y.rows, "sqeuclidean")
    assert ground_squares(x, y)[:, :m] == pytest.approx(right, rel=1e-13)
    near = right <= np.median(right) * 0.3
    on_x, on_y, _ = border(in_lanes(x.rows, np.nan), n, y.rows, (np.median(right) * 0.3) ** 0.5)
    assert (on_x.tolist(), on_y.tolist()) == (near.any(axis=1).tolist(), near.any(axis=0).tolist())


@pytest.mark.parametrize("measure", ["tnm", "tile-nm"])
def test_a_narrow_border_gives_the_nearness_of_the_whole_union(measure):
    narrow = 0
    for seed in range(80):
        a, b, epsilon = overlapping(seed)
        found = ns.distance(a, b, measure, epsilon=epsilon)
        right = definitions.nearness(a, b, epsilon, by_area=measure == "tnm")
        assert found == pytest.approx(right, abs=1e-12), seed
        assert found == ns.distance(b, a, measure, epsilon=epsilon), seed
        near = cdist(a.features, b.features) <= epsilon
        narrow += 0 < near.any(axis=0).sum() + near.any(axis=1).sum() < (len(a) + len(b)) / 2
    assert narrow > 30


@pytest.mark.parametrize("measure", ["tnm", "tile-nm"])
def test_the_bound_rules_out_only_what_is_past_the_cutoff(measure):
    ruled_out = 0
    for seed in range(80):
        *signatures, epsilon = overlapping(seed)
        pair = Batch.of(signatures, ns.Settings(measure, epsilon=epsilon))
        right = pair.distances(pair[0], OTHER)[0, 0]
        assert pair.distances(pair[0], OTHER, right + 1e-12)[0, 0] == right, seed
        ruled_out += pair.distances(pair[0], OTHER, 1 - 3 * (1 - right))[0, 0] == np.inf
    assert ruled_out > 20


def test_a_side_with_countless_classes_of_its_own_is_still_measured_right():
    crowd = np.vstack([np.eye(13), -np.eye(13)])
    far = np.arange(1, 60)[:, None] * np.full(13, 9.0)
    a = ns.Signature(np.vstack([crowd, far[:1]]), np.ones(27))
    b = ns.Signature(far, np.ones(59))
    right = definitions.nearness(a, b, 1.5)
    assert ns.distance(a, b, epsilon=1.5) == ns.distance(b, a, epsilon=1.5)
    assert 1 - ns.distance(a, b, epsilon=1.5) == pytest.approx(1 - right, rel=1e-9)
