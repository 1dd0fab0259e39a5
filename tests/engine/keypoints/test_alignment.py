import numpy as np
import pytest
from skimage import data

from nearsight.engine.keypoints import verification
from nearsight.engine.keypoints.alignment import Alignment, align
from nearsight.engine.keypoints.detection import STORED_POINTS, find_keypoints, to_grey
from nearsight.engine.keypoints.points import Keypoints
from nearsight.engine.opencv import cv2
from things import form, poster, slanted, snapshot_of

CORNERS = np.array([(0, 0), (240, 0), (240, 180), (0, 180)], float)


def aligned(query, other):
    found = align(find_keypoints(query, 90_000, 800), find_keypoints(other))
    return found and found.resized(query.shape[1::-1], other.shape[1::-1])


def objection(query, other):
    return verification.objection(
        aligned(query, other), *(to_grey(it, 150_000) for it in (query, other))
    )


def test_stored_keypoints_are_the_same_keypoints():
    found = find_keypoints(poster(0, (400, 300)))
    again = Keypoints.unpacked(found.packed().copy())
    assert len(found) == STORED_POINTS
    assert again.size == found.size
    assert (again.rows == found.rows).all()


def test_mirroring_keypoints_is_describing_the_mirror_image():
    picture = poster(1)
    ours, theirs = find_keypoints(picture).mirrored, find_keypoints(picture[:, ::-1].copy())
    gaps = np.linalg.norm(ours.descriptors[:, None] - theirs.descriptors, axis=2)
    partners = gaps.argmin(axis=1)
    assert np.median(gaps.min(axis=1)) < np.median(gaps) / 5
    assert np.median(abs(ours.places - theirs.places[partners])) < 0.1
    assert np.median(abs(ours.poses / theirs.poses[partners] - 1)) < 0.03


@pytest.mark.parametrize("shape", [(1, 1), (2, 500), (9000, 1), (64, 64)])
def test_a_blank_or_thin_picture_has_no_keypoints_and_aligns_with_nothing(shape):
    found = Keypoints.unpacked(find_keypoints(np.full((*shape, 3), 90, np.uint8)).packed())
    assert len(found) == 0
    assert align(found, find_keypoints(poster(0))) is None


@pytest.mark.parametrize("seed", range(6))
def test_the_homography_is_the_one_that_made_the_view(seed):
    random, picture = np.random.default_rng(seed), poster(seed)
    turn = np.exp(2j * np.pi * random.random()) * random.uniform(0.8, 1.1)
    placed = (CORNERS @ (1, -1j if seed % 2 else 1j) - (120 + (-90j if seed % 2 else 90j))) * turn
    corners = np.column_stack([placed.real, placed.imag]) + random.uniform(160, 200, (4, 2))
    photo, _ = slanted(picture, corners, poster(99, (360, 360)))
    found = aligned(picture, photo)
    assert found.mirrored == bool(seed % 2)
    assert abs(cv2.perspectiveTransform(CORNERS[None], found.homography)[0] - corners).max() < 3
    assert (
        abs(
            cv2.perspectiveTransform(found.points[0][None], found.homography)[0] - found.points[1]
        ).max()
        < 6
    )
    assert (aligned(picture, photo).homography == found.homography).all()
    assert objection(photo, picture) is None


def test_the_outline_is_cut_at_the_frame_and_at_the_horizon():
    none = np.empty((0, 2)), np.empty((0, 2))

    def outline(homography):
        found = Alignment(
            np.array(homography, float), none, ((10, 10), (20, 20)), False, 0
        ).outline()
        return sorted(map(tuple, found.round(6).tolist()))

    assert outline([(1, 0, 15), (0, 1, -4), (0, 0, 1)]) == [(15, 0), (15, 6), (20, 0), (20, 6)]
    assert cv2.contourArea(
        cv2.convexHull(np.float32(outline([(1, 0, 0), (0, 1, 0), (0, -0.2, 1)])))
    ) == pytest.approx(375)


def test_a_photo_is_verified_through_glare_in_grey_and_from_a_detail():
    picture = data.astronaut()
    y, x = np.ogrid[:300, :400]
    glare = 200 * np.exp(-((x - 180) ** 2 + (y - 120) ** 2) / 800)
    shiny = np.minimum(snapshot_of(picture[::2, ::2].copy()) + glare[..., None], 255).astype(
        np.uint8
    )
    detail = picture[40:220, 130:320].copy()
    assert objection(shiny, picture) is None
    assert objection(to_grey(shiny, 10**6), picture) is None
    assert objection(detail, picture) is None
    assert objection(picture, detail) is None


def test_unrelated_pictures_have_too_few_points():
    assert {objection(poster(0), poster(seed)) for seed in range(1, 6)} == {verification.FEW}


@pytest.mark.parametrize("part", [np.s_[60:130, 80:160], np.s_[:50], np.s_[:, :60]])
def test_a_shared_logo_or_banner_is_not_verified(part):
    first, second = poster(1), poster(2)
    second[part] = first[part]
    assert aligned(first, second).inliers > 15
    assert objection(first, second) == verification.PART


def test_two_documents_on_one_form_are_not_verified_but_a_smaller_copy_is():
    assert aligned(form(0), form(1)).inliers > 50
    assert objection(form(0), form(1)) == verification.FILLED_IN
    assert objection(cv2.resize(form(0), (450, 585), interpolation=cv2.INTER_AREA), form(0)) is None


def test_a_repeated_pattern_is_not_verified():
    wall = np.tile(poster(3, (48, 48)), (8, 8, 1))
    assert objection(wall[:200, :260].copy(), wall[70:270, 30:290].copy()) is not None
    assert objection(wall, wall[4:, 4:].copy()) is not None
    assert verification._repeats(to_grey(wall, 10**6))
    assert not verification._repeats(to_grey(form(0), 10**5))


def test_a_solid_thing_is_verified_though_its_parts_shift():
    left, right, _ = data.stereo_motorcycle()
    assert objection(left, right) is None


def test_a_thing_that_is_cut_off_at_the_edge_of_the_query_is_not_verified():
    beside = poster(5, (360, 180))
    beside[:, :130] = poster(4)[:, 110:]
    assert objection(beside, poster(4)) == verification.ASIDE
