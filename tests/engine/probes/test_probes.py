import numpy as np
import pytest
from scipy import ndimage
from skimage import color, data, feature, morphology

import nearsight as ns
from nearsight.engine.probes import perceptual, textures
from nearsight.engine.segmentation.partition import Partition
from nearsight.engine.segmentation.tiles import find_tiles


def tiled(rgb, side):
    return Partition(rgb, rgb, find_tiles(*rgb.shape[:2], side))


def test_paper_probes_are_region_means_of_lab_and_of_the_range_off_edges():
    stages = ns.stages(data.chelsea())
    lab = color.rgb2lab(stages.picture)
    spread = ndimage.maximum_filter(lab[..., 0], 3) - ndimage.minimum_filter(lab[..., 0], 3)
    edges = feature.canny(lab[..., 0] / 100, 3, mode="nearest")
    texture = np.clip(spread - 100 * morphology.dilation(edges, morphology.diamond(1)), 0, None)
    ids = np.arange(stages.regions.max() + 1)
    right = [ndimage.mean(it, stages.regions, ids) for it in (*np.moveaxis(lab, -1, 0), texture)]
    found = ns.signature(data.chelsea(), "paper").features * [
        *ns.PROBE_SETS["paper"].scales.values()
    ]
    assert found == pytest.approx(np.transpose(right), abs=0.05)


def test_tile_probes_match_their_formulas():
    rgb = data.astronaut()[290:337, 400:463].copy()
    rgb[:10, :10] = 0
    right = []
    for y, x in np.ndindex(5, 7):
        tile = rgb[10 * y : 10 * y + 10, 10 * x : 10 * x + 10].reshape(-1, 3).astype(int)
        grey, sums = tile @ [299, 587, 114] / 1000, tile.sum(axis=0)
        p = np.unique(np.floor(grey + 0.5), return_counts=True)[1] / len(grey)
        shares = sums / sums.sum() if sums.any() else [1 / 3] * 3
        pal = ((p * np.exp(1 - p)).sum() - 1) / (np.e - 1)
        right.append([grey.mean() / 255, *shares, -(p * np.log2(p)).sum() / 8, pal])
    found = ns.signature(rgb, "grey,norm-r,norm-g,norm-b,shannon,pal", tile=10)
    assert found.features == pytest.approx(np.array(right), abs=1e-12)


def test_edge_probes_tell_upright_stripes_from_level_ones_and_from_none():
    stripes = np.tile(np.arange(60) // 10 % 2 * 255, (60, 1)).astype(np.uint8)
    upright, level, flat = (
        ns.signature(it, "edge-density,edge-orientation", tile=60).features[0]
        for it in (stripes, stripes.T, stripes * 0)
    )
    assert 0.05 < upright[0] == pytest.approx(level[0], abs=0.03)
    assert (upright[1], level[1]) == pytest.approx((1, 0))
    assert flat.tolist() == [0, 0.5]


def test_the_finest_textures_match_a_definition_by_filters():
    parts = tiled(data.coffee()[100:160, 200:280].copy(), 20)
    light = parts.lab[0].astype(float)
    scharr = np.outer([3, 10, 3], [-1, 0, 1]) / 32
    gx, gy = (ndimage.correlate(light, it, mode="nearest") for it in (scharr, scharr.T))
    slope, angle = np.hypot(gx, gy), np.arctan2(gy, gx)
    edge = slope / (slope + 1.5)

    def mean(values):
        return ndimage.mean(values, parts.labels, range(12))

    found = textures.textures(parts)
    assert found["contrast-1"] == pytest.approx(np.log(mean(slope) + 0.5), abs=1e-3)
    for name, turns in (("upright-1", 2), ("square-1", 4)):
        right = mean(edge * np.cos(turns * angle)) / (mean(edge) + 0.1)
        assert found[name] == pytest.approx(right, abs=1e-3)


def test_perceptual_probes_do_not_change_in_a_mirror():
    rgb = data.chelsea()[:128, :192].copy()
    straight, mirrored = (perceptual.candidates(tiled(it, 32)) for it in (rgb, rgb[:, ::-1].copy()))
    for name, values in straight.items():
        assert mirrored[name].reshape(4, 6)[:, ::-1].ravel() == pytest.approx(values, abs=2e-3), (
            name
        )


def test_a_list_of_probes_takes_columns_of_the_set():
    whole, some = ns.signature(data.coffee(), "paper"), ns.signature(data.coffee(), " B, l ")
    assert (some.features == whole.features[:, [2, 0]]).all()


def test_an_unknown_probe_is_named():
    with pytest.raises(ns.NearsightError, match='"gray" is not a probe'):
        ns.signature(data.coffee(), "l,gray")
