import numpy as np
import pytest
from scipy.spatial.distance import cdist

from nearsight.engine import devices
from nearsight.engine.shortlist import faiss_index
from nearsight.engine.shortlist.faiss_index import SketchIndex

SKETCHES = np.random.default_rng(0).normal(size=(3000, 4))
SKETCHES /= np.linalg.norm(SKETCHES, axis=1, keepdims=True) / 3
SKETCHES = SKETCHES @ np.linalg.qr(np.random.default_rng(1).normal(size=(16, 4)))[0].T
IDS = np.arange(3000) * 7 + 5


@pytest.fixture(params=[(5000, False), (1000, False), (1000, True)], ids=["flat", "ivf", "angle"])
def index(request, monkeypatch):
    monkeypatch.setattr(faiss_index, "FLAT_UP_TO", request.param[0])
    sample = SKETCHES[: faiss_index.training_size(3000)]
    made = SketchIndex.trained(sample, 3000, by_angle=request.param[1])
    made.add(IDS, SKETCHES)
    return made


def recall(found, rows):
    right = IDS[rows][np.argsort(cdist(SKETCHES[:50], SKETCHES[rows]), axis=1)[:, :10]]
    return np.mean([np.isin(a, b).mean() for a, b in zip(right, found, strict=True)])


def test_the_nearest_sketches_are_found(index):
    assert recall(index.search(SKETCHES[:50], 20), np.arange(3000)) > 0.98


def test_a_filter_keeps_only_its_ids_and_loses_no_recall(index):
    rows = np.arange(0, 3000, 30)
    found = index.search(SKETCHES[:50], 20, IDS[rows])
    assert np.isin(found, IDS[rows]).all()
    assert recall(found, rows) > 0.98


def test_a_filter_far_from_the_query_still_fills_the_list(index):
    far = IDS[np.argsort(cdist(SKETCHES[:1], SKETCHES)[0])[-1400:]]
    assert np.isin(index.search(SKETCHES[:1], 20, far), far).all()


def test_removals_survive_saving(index):
    index.remove(IDS[::2].copy())
    loaded = SketchIndex.from_bytes(memoryview(index.to_bytes()))
    assert sorted(loaded.ids()) == IDS[1::2].tolist()
    assert recall(loaded.search(SKETCHES[:50], 20), np.arange(1, 3000, 2)) > 0.98


@pytest.mark.parametrize("by_angle", [False, True])
def test_wide_sketches_are_compressed_and_still_found(by_angle, monkeypatch):
    monkeypatch.setattr(faiss_index, "FLAT_UP_TO", 1000)
    wide = np.sin(SKETCHES @ np.random.default_rng(2).normal(size=(16, 300)) / 20)
    index = SketchIndex.trained(wide, 3000, by_angle)
    index.add(IDS, wide)
    saved = index.to_bytes()
    found = SketchIndex.from_bytes(memoryview(saved)).search(wide[:50], 60)
    assert len(saved) < wide.astype("f4").nbytes / 2
    assert (found[:, 0] == IDS[:50]).all()
    assert recall(found, np.arange(3000)) > 0.95


def test_an_inverted_file_of_identical_sketches_still_answers(monkeypatch):
    monkeypatch.setattr(faiss_index, "FLAT_UP_TO", 1000)
    same = np.ones((3000, 32))
    index = SketchIndex.trained(same, 3000, by_angle=True)
    index.add(IDS, same)
    assert np.isin(index.search(same[:1], 20), IDS).all()


def test_an_index_knows_when_it_no_longer_fits(index):
    assert index.suits(3100)
    assert not index.suits(13_000)
    assert index.suits(100) == (faiss_index.FLAT_UP_TO > 3000)


def test_the_kth_square_is_exact_on_whole_numbers():
    grid = np.round(SKETCHES[:, :3] * 20)
    right = np.sort(cdist(grid, grid[:512], "sqeuclidean"))[:, 15]
    assert (devices.kth_square(grid, grid[:512], 16) == right).all()


@pytest.mark.gpu
@pytest.mark.skipif(devices.device().name == "CPU", reason=devices.device().reason)
def test_the_gpu_agrees_with_the_cpu(index, monkeypatch):
    grid = np.round(SKETCHES[:, :3] * 5)
    squares, found = devices.kth_square(grid, grid[:512], 16), index.search(SKETCHES[:50], 20)
    assert devices.device().name == "GPU"
    monkeypatch.setenv("NEARSIGHT_DEVICE", "cpu")
    assert (devices.kth_square(grid, grid[:512], 16) == squares).all()
    assert (np.sort(index.search(SKETCHES[:50], 20)) == np.sort(found)).mean() > 0.95
