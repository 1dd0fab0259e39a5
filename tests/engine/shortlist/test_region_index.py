import numpy as np
import pytest

from nearsight.engine.shortlist.region_index import RegionIndex

RANDOM = np.random.default_rng(0)
# An image's vectors have much in common, so that the best few vectors are of fewer images.
VECTORS = (RANDOM.normal(size=(600, 1, 200)) + RANDOM.normal(size=(600, 9, 200))).astype("f4")
VECTORS = 20 * (VECTORS + RANDOM.normal(size=200).astype("f4"))  # Long, and far from the origin.
QUERIES, IDS = RANDOM.normal(size=(30, 200)), np.arange(600) * 7 + 5


@pytest.fixture
def index():
    made = RegionIndex.trained(VECTORS[:100])
    made.add(IDS, VECTORS)
    return made


def recall(found, rows):
    right = IDS[rows][np.argsort(-(VECTORS[rows] @ QUERIES.T).max(axis=1).T)[:, :5]]
    return np.mean(list(map(np.isin, right, found)))


def test_the_images_with_the_best_vector_are_found_once_each(index):
    found = index.search(QUERIES, 60)
    assert {len(set(it)) for it in found} == {len(it) for it in found} == {60}
    assert recall(found, np.arange(600)) > 0.9  # Chance would give 0.1.


def test_a_filter_keeps_only_its_ids_and_may_leave_fewer_than_were_asked_for(index):
    rows = np.arange(0, 600, 6)
    found = index.search(QUERIES, 30, IDS[rows])
    assert np.isin(found, IDS[rows]).all()
    assert recall(found, rows) > 0.9
    assert sorted(index.search(QUERIES[:1], 30, IDS[:3])[0]) == list(IDS[:3])
    assert sorted(index.search(QUERIES[:1], 600)[0]) == list(IDS)


def test_removing_takes_every_vector_of_an_image_and_survives_saving(index):
    index.remove(IDS[::2])
    again = RegionIndex.from_bytes(memoryview(index.to_bytes()))
    assert np.array_equal(again.ids(), IDS[1::2])
    assert np.array_equal(again.search(QUERIES, 40), index.search(QUERIES, 40))
    assert recall(again.search(QUERIES, 40), np.arange(1, 600, 2)) > 0.9
