import numpy as np
import pytest
from skimage import data

import nearsight as ns
from nearsight.engine.probes import semantic
from nearsight.engine.segmentation.partition import Partition
from nearsight.engine.segmentation.tiles import find_tiles
from programs import needs_model


def test_a_part_pools_the_patches_that_it_covers():
    found = np.random.default_rng(0).normal(size=(257, 384))
    rgb = np.zeros((32, 32, 3), np.uint8)
    pooled = semantic.pool(found, Partition(rgb, rgb, find_tiles(32, 32, 16)))
    compact = found / np.linalg.norm(found, axis=1, keepdims=True) @ semantic._projection(384)
    top_right = compact[1:].reshape(16, 16, -1)[:8, 8:].mean(axis=(0, 1))
    whole = compact[0] / np.linalg.norm(compact[0])
    right = top_right / np.linalg.norm(top_right) + semantic._WHOLE_PICTURE * whole
    assert pooled[1] == pytest.approx(right / np.linalg.norm(right))


@needs_model
def test_a_grey_cat_is_nearer_to_a_cat_than_coffee_of_the_same_colour_is():
    pictures = data.chelsea(), data.chelsea()[30:, ::-1, 1], data.coffee()
    cat, grey_cat, coffee = (ns.signature(it, "semantic") for it in pictures)
    for measure in "emd", "irm", "soft-tnm":
        assert ns.distance(cat, grey_cat, measure) < 0.8 * ns.distance(cat, coffee, measure)
    assert ns.distance(cat, grey_cat) < ns.distance(cat, coffee) == 1
    assert ns.explain(cat, grey_cat).near
