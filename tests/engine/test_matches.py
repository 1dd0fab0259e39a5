import numpy as np
import pytest

import nearsight as ns
from nearsight.engine.batch import Batch
from nearsight.engine.matches import MatchScorer, region_keys
from nearsight.engine.probes import subject
from subjects import random_table

TABLES = [random_table(seed, regions) for seed, regions in enumerate([16, 1, 7, 16])]
SOUGHT = subject.unit(TABLES[2][4, : subject.WIDTH].astype(np.float32))


@pytest.mark.parametrize(("whole", "best"), [(0, 1), (0.5, 1), (3, 3)])
def test_a_distance_comes_from_the_best_region_and_the_whole_picture(whole, best):
    def right(table):
        picture, *regions = table[:, : subject.WIDTH] @ SOUGHT.astype(float) / subject.STEPS
        return np.exp(-np.average([np.mean(sorted(regions)[-best:]), picture], weights=[1, whole]))

    batch = Batch.of_tables(TABLES, ns.Settings("irm", "subject").resolved())
    found = MatchScorer(SOUGHT, whole, best).distances(batch, np.array([3, 2, 1]), np.inf)
    assert found[:, 0] == pytest.approx([right(TABLES[at]) for at in (3, 2, 1)], abs=1e-6)


def test_only_the_region_that_matches_is_lit_and_stands_for_its_image():
    scorer = MatchScorer(SOUGHT, 0.3)
    assert scorer.match(TABLES[2]).fit.tolist() == [0, 0, 0, 1, 0, 0, 0]
    assert scorer.found_in(TABLES[2]).vector == pytest.approx(SOUGHT, abs=1e-6)
    assert scorer.match(TABLES[1]).fit.tolist() == [1]
    assert scorer.place(TABLES[1]) == (0, 0, 1, 1)


def test_a_shortlists_keys_score_as_a_name_does_however_few_the_regions():
    scores = (region_keys(TABLES) @ SOUGHT).max(axis=1) / subject.STEPS
    matches = [MatchScorer(SOUGHT, 0.5).match(it) for it in TABLES]
    right = [max(-np.log(it.distance), it.whole) for it in matches]
    assert scores == pytest.approx(right, abs=1e-6)
