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
    assert nearest_pairs(np.array(marks), np.array([20]), 1).tolist() == [[20, 7]]
    assert all(fitting)
    assert not form.marks(cat())[1]
