import itertools

import numpy as np
import pytest

from nearsight.engine.segmentation.bounds import enclose


def overlap(cover, left, top, right, bottom):
    box = np.zeros(cover.shape)
    box[top:bottom, left:right] = 1
    return np.minimum(box, cover).sum() / np.maximum(box, cover).sum()


@pytest.mark.parametrize("seed", range(5))
def test_no_rectangle_overlaps_more(seed):
    cover = np.random.default_rng(seed).random((5, 7)) ** 4
    x, y, w, h = np.rint(np.multiply(enclose(cover), (7, 5, 7, 5))).astype(int)
    spans = itertools.product(*(itertools.combinations(range(side + 1), 2) for side in (7, 5)))
    best = max(overlap(cover, left, top, right, bottom) for (left, right), (top, bottom) in spans)
    assert overlap(cover, x, y, x + w, y + h) == pytest.approx(best)


def test_a_stray_cell_is_left_out():
    cover = np.zeros((10, 10))
    cover[2:5, 4:8] = cover[9, 0] = 1
    assert enclose(cover) == (0.4, 0.2, 0.4, 0.3)
