import numpy as np
import pytest

from nearsight.engine.copies.crowds import Form, nearest_pairs
from papers import cat, receipt, scaled


@pytest.mark.parametrize("count", [20, 20_000], ids=["whole", "folded"])
def test_a_trimmed_copy_is_nearest_to_its_own_receipt(count):
    pictures = [receipt(f"{it}.60") for it in range(10, 30)]
    pictures.append(scaled(pictures[7].crop((20, 10, 410, 580)), 0.8))
    form = Form(pictures[0], count, 192)
    marks, fitting = zip(*map(form.marks, pictures), strict=True)
    assert nearest_pairs(np.array(marks), np.zeros(21), np.array([20]), 1).tolist() == [[20, 7]]
    assert all(fitting)
    assert not form.marks(cat())[1]


def test_copies_that_were_resized_alike_do_not_hide_their_originals():
    originals = np.eye(4, dtype=np.float32)
    marks, sizes = np.vstack([originals, originals + 9]), np.repeat([0, 1], 4)
    pairs = nearest_pairs(marks, sizes, np.arange(4, 8), 2).tolist()
    assert [it for it in pairs if it[1] < 4] == [[4, 0], [5, 1], [6, 2], [7, 3]]
