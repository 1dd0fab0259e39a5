import re

import numpy as np
import pytest
from skimage import data
from sklearn.decomposition import PCA

import definitions
import nearsight as ns
from definitions import random_signature
from photos import photo, write_photos

CAT, CLOSER = data.chelsea()[::2, ::2], data.chelsea()[20::2, 50::2]


@pytest.mark.parametrize("measure", ["tnm", "tile-nm", "tile-hausdorff", "emd", "irm"])
def test_contributions_add_up_to_the_distance(measure):
    why = ns.explain(CAT, CLOSER, measure=measure)
    parts = [it.contribution for it in (why.flows if measure in ("emd", "irm") else why.classes)]
    assert 0 < sum(parts) == pytest.approx(ns.distance(CAT, CLOSER, measure))
    assert why.distance == pytest.approx(sum(parts))
    assert why.left.labels.shape == CAT.shape[:2]


@pytest.mark.parametrize("seed", range(10))
def test_classes_hold_the_rows_that_the_definition_gives(seed):
    random = np.random.default_rng(seed)
    a, b = (random_signature(random, grid=4) for _ in range(2))
    classes = ns.explain(a, b, epsilon=1.5).classes
    right = definitions.cliques(np.vstack([a.features, b.features]), 1.5)
    found = [[*it.left, *it.right + len(a)] for it in classes]
    assert sorted(found) == sorted(members.tolist() for members in right)
    for it in classes:
        assert it.ratio == min(len(it.left), len(it.right)) / max(len(it.left), len(it.right))
    assert (np.diff(classes.contributions) <= 0).all()


@pytest.mark.parametrize("measure", ["emd", "irm"])
@pytest.mark.parametrize("seed", range(10))
def test_flows_move_each_parts_whole_weight(measure, seed):
    random = np.random.default_rng(seed)
    a, b = (random_signature(random, grid=3) for _ in range(2))
    plan = np.zeros((len(a), len(b)))
    for flow in ns.explain(a, b, measure=measure).flows:
        plan[flow.left, flow.right] += flow.amount
        assert flow.distance == np.linalg.norm(a.features[flow.left] - b.features[flow.right])
    assert plan.sum(axis=1) == pytest.approx(a.weights)
    assert plan.sum(axis=0) == pytest.approx(b.weights)


def test_a_pair_is_near_from_the_epsilon_at_which_two_parts_meet():
    why = ns.explain(ns.Signature([0, 5], [1, 1]), ns.Signature([2, 9], [1, 1]), epsilon=1)
    assert (why.near, why.at(2).near) == (False, True)
    assert why.curve([1, 2, 9]).tolist() == [[1, 0, 0], [2, 0.5, 0], [9, 1, 0]]


@pytest.mark.parametrize("measure", ["tnm", "tile-nm"])
def test_the_curve_is_the_nearness_that_each_epsilon_gives(measure):
    curve = ns.explain(CAT, CLOSER, measure=measure).curve([0, 0.05, 0.5])
    right = [1 - ns.distance(CAT, CLOSER, measure, epsilon=it) for it in (0, 0.05, 0.5)]
    assert curve[:, 1] == pytest.approx(right)


def test_memberships_count_the_classes_of_each_tile():
    found = ns.tile_classes(CAT, "grey", tile=16, epsilon=0.1, rounding=0)
    greys = ns.signature(CAT, "grey", tile=16).features
    right = np.bincount(np.concatenate(definitions.cliques(greys, 0.1)))
    assert found.memberships.shape == (10, 15)
    assert found.memberships.ravel().tolist() == right.tolist()
    assert (
        found.equivalence.ravel().tolist()
        == np.unique(greys[:, 0], return_inverse=True)[1].tolist()
    )


def test_a_collection_explains_its_own_hits_even_with_the_originals_gone(tmp_path):
    files = write_photos(tmp_path, {"a": 2})
    photos = ns.Collection.create("photos")
    photos.index(tmp_path)
    hit = photos.search(photo(9), measure="emd").hits[0]
    for file in files:
        file.unlink()
    why = photos.explain(photo(9), hit.image, measure="emd")
    assert why.distance == hit.distance
    assert why.right.labels.max() + 1 == len(why.right.signature)


ITEMISED = ["tnm", "soft-tnm", "tile-nm", "emd", "irm"]


@pytest.mark.parametrize("measure", ITEMISED)
def test_the_parts_costs_add_up_to_the_distance(measure):
    why = ns.explain(CAT, CLOSER, measure=measure)
    assert np.concatenate(why.costs).sum() == pytest.approx(ns.distance(CAT, CLOSER, measure))
    assert why.burdens[0] @ why.left.signature.weights + why.burdens[
        1
    ] @ why.right.signature.weights == pytest.approx(2)


@pytest.mark.parametrize("measure", ["tnm", "soft-tnm", "emd"])
@pytest.mark.parametrize("seed", range(5))
def test_costs_add_up_when_parts_have_equal_features(measure, seed):
    random = np.random.default_rng(seed)
    a, b = (random_signature(random, grid=2) for _ in range(2))
    why = ns.explain(a, b, measure=measure, epsilon=1)
    assert np.concatenate(why.costs).sum() == pytest.approx(ns.distance(a, b, measure, epsilon=1))


def test_soft_tnm_blames_the_region_that_the_other_picture_lacks():
    a, b = ns.Signature([9, 0], [1, 1]), ns.Signature([0], [1])
    left, right = ns.explain(a, b, measure="soft-tnm", epsilon=0.1).imbalances
    assert np.array(left).round(3).tolist() == [[0.5, 0.5], [0, 1], [0.25, 0.125]]
    assert np.array(right).round(3).tolist() == [[1], [0.5], [0.25]]


def test_a_near_miss_is_what_tnm_and_emd_dispute():
    a, b = ns.Signature([0, 20], [9, 1]), ns.Signature([0.11, 90], [9, 1])
    tnm, emd = (ns.explain(a, b, measure=it, epsilon=0.1) for it in ("tnm", "emd"))
    miss = next(it for it in ns.disputes(tnm, emd) if (it.side, it.part) == (0, 0))
    assert miss.shares == pytest.approx((0.45, 0.099 / 2 / 7.099))
    assert "4 of the 4 groups hold one picture's alone, and make 100%" in ns.account(tnm)
    assert "have 10% of the area, and make 99%" in ns.account(emd)
    assert "0.11 away, beyond ε" in ns.treatment(tnm, 0, 0)
    assert "0.11 away, against 7.10" in ns.treatment(emd, 0, 0)


def test_measures_on_different_parts_have_no_disputes():
    regions, tiles = (ns.explain(CAT, CLOSER, measure=it) for it in ("emd", "tile-nm"))
    assert ns.disputes(regions, tiles) == []


def test_tnm_charges_nothing_for_a_match_within_epsilon():
    a, b = ns.Signature([0], [1]), ns.Signature([0.09], [1])
    tnm, emd = (ns.explain(a, b, measure=it, epsilon=0.1) for it in ("tnm", "emd"))
    assert [it.shares for it in ns.disputes(tnm, emd)] == [(0, 0.5), (0, 0.5)]
    assert "within ε. Its groups are shared evenly" in ns.treatment(tnm, 0, 0)


def test_the_most_disputed_part_comes_first():
    a, b = ns.Signature([20, 0], [1, 9]), ns.Signature([90, 0.09, 0], [1, 8, 1])
    found = ns.disputes(*(ns.explain(a, b, measure=it, epsilon=0.1) for it in ("tnm", "emd")))
    gaps = [abs(it.shares[0] - it.shares[1]) for it in found]
    assert gaps == sorted(gaps, reverse=True)
    assert gaps[0] > gaps[-1]


def test_soft_tnm_says_which_picture_has_more_of_a_region():
    a, b = ns.Signature([0, 10, 20, 30], np.ones(4)), ns.Signature([0], [1])
    why = ns.explain(a, b, measure="soft-tnm", epsilon=0.1)
    assert "25% of its picture, and 100% of the other" in ns.treatment(why, 0, 0)
    assert "100% of its picture, and 25% of the other" in ns.treatment(why, 1, 0)


def test_the_plane_holds_the_two_principal_components():
    a, b = np.random.default_rng(0).normal(3, [1, 5, 2, 9], (2, 20, 4))
    left, right = ns.explain(*(ns.Signature(it, np.ones(20)) for it in (a, b)), measure="emd").plane
    components = PCA(2).fit_transform(np.vstack([a, b]))
    assert abs(np.vstack([left, right])) == pytest.approx(abs(components), abs=1e-4)


@pytest.mark.parametrize("measure", ["tnm", "soft-tnm", "emd", "irm"])
@pytest.mark.parametrize("seed", range(5))
def test_the_main_terms_and_their_remainders_add_up_and_leave_out_no_part(measure, seed):
    random = np.random.default_rng(seed)
    a, b = (random_signature(random, grid=4) for _ in range(2))
    why = ns.explain(a, b, measure=measure, epsilon=1.5)
    few, every = why.terms(2), why.terms(1000)
    assert sum(it.contribution for it in few) == pytest.approx(why.distance)
    assert sum(it.gathered or 1 for it in few) == len(every)
    assert sum(not it.gathered for it in few) <= 4
    for side, image in enumerate(why.sides):
        parts = [(it.alike, part) for it in few for part in it.members[side]]
        assert {part for _, part in parts} >= set(np.flatnonzero(image.signature.weights))
        assert {part for alike, part in parts if alike} == set(why.matched[side])


def test_the_main_classes_show_different_parts_though_the_heaviest_overlap():
    a, b = ns.Signature([0, 10], [9, 1]), ns.Signature([-0.9, 0.9, 10], [4.6, 4.4, 1])
    first, second, rest = ns.explain(a, b, epsilon=1).terms(2)
    assert [it.left.tolist() for it in (first, second, rest)] == [[0], [0], [1]]
    b = ns.Signature([-0.9, 0.9, 10], [8.9, 0.1, 1])
    first, second, rest = ns.explain(a, b, epsilon=1).terms(2)
    assert [it.left.tolist() for it in (first, second, rest)] == [[0], [1], [0]]


def test_a_distance_that_is_no_sum_has_terms_without_contributions():
    terms = ns.explain(CAT, CLOSER, measure="pmhd").terms(2)
    assert {it.contribution for it in terms} == {None}
    with pytest.raises(ns.NearsightError, match="number of terms"):
        ns.explain(CAT, CLOSER).terms(0)


def halves(left, right):
    return np.array([[left, right]], np.uint8).repeat(64, axis=0).repeat(48, axis=1)


RED, GREEN, BLUE, YELLOW = (220, 20, 30), (20, 160, 40), (20, 40, 220), (240, 230, 30)


@pytest.mark.parametrize("measure", ["tnm", "soft-tnm", "emd"])
def test_the_summary_says_how_much_of_a_pair_is_alike_and_in_what_colour(measure):
    def summary(other):
        return ns.explain(halves(RED, GREEN), other, measure=measure, probes="l,a,b").summary()

    half = re.search(r"(\d+)% of the query .* largely in red\.$", summary(halves(RED, BLUE)))
    assert 45 <= int(half[1]) <= 55
    assert "nearly everything in common: 100%" in summary(halves(RED, GREEN))
    assert "no parts that are near enough" in summary(halves(BLUE, YELLOW))


def test_the_summary_of_grey_pictures_names_no_colour():
    grey = data.camera()[::4, ::4]
    assert ns.explain(grey, grey[8:]).summary().endswith("look alike.")


def test_near_sets_can_have_little_in_common():
    why = ns.explain(ns.Signature([0, 5], [1, 99]), ns.Signature([0, 9], [1, 99]), epsilon=1)
    assert why.near
    assert "have little in common: 1% of the query" in why.summary()


@pytest.mark.parametrize("measure", ["tnm", "emd"])
def test_with_several_examples_a_hit_is_explained_by_the_one_that_gave_its_distance(
    tmp_path, measure
):
    write_photos(tmp_path, {"a": 2, "b": 2})
    photos = ns.Collection.create("photos")
    photos.index(tmp_path)
    like = ["a/0.png", photo(9, kind=1)]
    for hit in photos.search(like, measure=measure).hits:
        why = photos.explain(like, hit, measure=measure)
        assert (why.example, why.distance) == (
            "ab".index(hit.category),
            pytest.approx(hit.distance),
        )
    chosen = photos.explain(like, "b/1.png", example=0, measure=measure)
    assert chosen.distance == photos.explain(like[0], "b/1.png", measure=measure).distance
    with pytest.raises(ns.NearsightError, match="numbered from 0 to 1"):
        photos.explain(like, "b/1.png", example=2)
