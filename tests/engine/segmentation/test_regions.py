import numpy as np
import pytest
from PIL import Image
from scipy.spatial import KDTree
from skimage import color, data, measure

import nearsight as ns
from nearsight.engine.colour import to_lab
from nearsight.engine.segmentation import bandwidth, grouping, meanshift
from nearsight.engine.segmentation.colours import find_colours
from nearsight.engine.segmentation.regions import to_working_size
from nearsight.engine.segmentation.tiles import find_tiles

PHOTOS = {"cat": data.chelsea, "coffee": data.coffee, "astronaut": data.astronaut}


def test_lab_agrees_with_scikit_image_and_greys_have_no_hue():
    rgb = np.random.default_rng(0).integers(0, 256, (200, 256, 3), np.uint8)
    rgb[0] = np.arange(256)[:, None]
    lab = to_lab(rgb)
    assert np.abs(np.moveaxis(lab, 0, -1) - color.rgb2lab(rgb)).max() < 0.02
    assert np.abs(lab[1:, 0]).max() < 1e-9


@pytest.mark.parametrize("name", PHOTOS)
def test_sampled_bandwidths_are_close_to_those_over_all_pixels(name):
    lab = to_lab(to_working_size(PHOTOS[name]()))
    pixels = lab.reshape(3, -1).T
    distances, _ = KDTree(pixels).query(
        pixels[::50], [int(len(pixels) * bandwidth.NEIGHBOUR_SHARE)]
    )
    right = np.clip(distances[:, 0], bandwidth.NARROWEST, bandwidth.WIDEST)
    assert np.abs(bandwidth.bandwidths(lab).ravel()[::50] / right - 1).mean() < 0.15


def climb(lab, y, x, width):
    """Mean shift on one pixel in floating point."""
    rows, columns = np.indices(lab.shape[1:])
    mode = lab[:, y, x]
    for _ in range(meanshift.MOST_STEPS):
        inside = np.maximum(abs(rows - y), abs(columns - x)) <= meanshift.RADIUS
        inside &= np.linalg.norm(lab - mode[:, None, None], axis=0) <= width
        y, x = y + round(rows[inside].mean() - y), x + round(columns[inside].mean() - x)
        mode = lab[:, inside].mean(axis=1)
    return mode


def test_modes_in_whole_numbers_are_close_to_those_in_floating_point():
    lab = to_lab(np.ascontiguousarray(to_working_size(data.chelsea())[40:64, 60:84]))
    widths = bandwidth.bandwidths(lab)
    right = [climb(lab, y, x, widths[y, x]) for y, x in np.ndindex(24, 24)]
    errors = np.linalg.norm(meanshift.find_modes(lab, widths).reshape(-1, 3) - right, axis=1)
    assert np.median(errors) < 0.4
    assert errors.mean() < 0.25 * np.linalg.norm(lab.reshape(3, -1).T - right, axis=1).mean()


@pytest.mark.parametrize("name", PHOTOS)
def test_a_photo_is_cut_into_connected_regions_that_are_not_too_small(name):
    labels = ns.segment(to_working_size(PHOTOS[name]()))
    areas = np.bincount(labels.ravel())
    assert 25 <= len(areas) <= 1024
    assert areas.min() >= grouping.SMALLEST_REGION
    assert measure.label(labels, background=-1, connectivity=1).max() == len(areas)


@pytest.mark.parametrize("side", [60, 100, 333, 700])
def test_flat_squares_are_one_region_each_at_any_resolution(side):
    colours = np.array([[[200, 30, 30], [30, 160, 60]], [[40, 60, 200], [240, 230, 90]]], np.uint8)
    labels = ns.segment(colours.repeat(side, axis=0).repeat(side, axis=1))
    right = np.arange(4).reshape(2, 2).repeat(side, axis=0).repeat(side, axis=1)
    assert labels.max() == 3
    assert (labels[side // 2 :: side, side // 2 :: side].ravel()[right] == labels).mean() > 0.96


@pytest.mark.parametrize("shape", [(1, 1), (1, 900), (40_000, 2), (5, 7)])
def test_any_shape_gives_ids_without_gaps_and_finite_distances(shape):
    rgb = np.random.default_rng(0).integers(0, 256, (*shape, 3), np.uint8)
    labels = ns.segment(rgb)
    assert labels.shape == shape
    assert np.bincount(labels.ravel()).all()
    for name in ns.MEASURES:
        assert np.isfinite(ns.compare(rgb, data.chelsea(), measure=name).distance)


def test_a_signature_has_one_row_for_each_region():
    shares = np.bincount(ns.segment(data.coffee()).ravel()) / (400 * 600)
    assert ns.signature(Image.fromarray(data.coffee())).weights == pytest.approx(shares, abs=0.002)


def test_ragged_tiles_are_kept():
    areas = np.bincount(find_tiles(321, 481, 5).ravel())
    assert (len(areas), (areas == 25).sum(), (areas == 5).sum(), areas[-1]) == (6305, 6144, 160, 1)


def test_too_many_tiles_are_refused():
    with pytest.raises(ns.NearsightError, match="larger ones"):
        ns.signature(data.coffee(), tile=1)


def test_dominant_colours_are_as_tight_as_scikit_learns():
    from sklearn.cluster import KMeans

    lab = to_lab(to_working_size(data.coffee()))
    pixels, labels = lab.reshape(3, -1).T, find_colours(lab, 10).ravel()
    spread = sum(pixels[labels == k].var(axis=0).sum() * (labels == k).sum() for k in range(10))
    assert spread < 1.15 * KMeans(10, random_state=0).fit(pixels).inertia_


def test_a_flat_picture_has_one_dominant_colour():
    assert ns.signature(np.full((20, 20, 3), 77, np.uint8), measure="pmhd").weights.tolist() == [1]
