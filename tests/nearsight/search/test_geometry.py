import shutil

import numpy as np
import pytest

import nearsight as ns
from nearsight.engine import threads
from nearsight.search.rerankers import geometry
from things import form, jpeg, poster, slanted, snapshot_of

PLACE = [(300, 60), (660, 60), (660, 330), (300, 330)]  # Of poster 3, in the room.


def room():
    return slanted(poster(3), PLACE, poster(50, (720, 480)))[0]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("things")
    pictures = {f"{seed}/poster.jpg": poster(seed) for seed in range(8)}
    pictures |= {"3/room.jpg": room(), "5/turned.jpg": np.rot90(poster(5)).copy()}
    for name, picture in pictures.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_bytes(jpeg(picture))
    return folder


@pytest.fixture(scope="module")
def indexed(folder, tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("NEARSIGHT_HOME", str(store := tmp_path_factory.mktemp("indexed")))
        ns.Collection.create("photos").index(folder)
    return store


@pytest.fixture
def photos(indexed, home):
    shutil.copytree(indexed, home, dirs_exist_ok=True)
    return ns.Collection.open("photos")


def verified(result):
    return [hit.path for hit in result.hits if hit.verified]


def test_a_photo_finds_its_poster_first_with_no_options(photos):
    for seed in 0, 1, 2:
        result = photos.search(snapshot_of(poster(seed)), top=3)
        assert verified(result) == [result.hits[0].path] == [f"{seed}/poster.jpg"]
        assert not result.exact
    assert verified(photos.search(snapshot_of(poster(20)))) == []


def test_a_box_is_where_the_query_lies_in_the_hits_own_pixels(photos):
    mirrored = poster(3)[:, ::-1].copy()
    boxes = {hit.path: hit.box for hit in photos.search(mirrored, by="object").hits if hit.verified}
    assert boxes.keys() == {"3/poster.jpg", "3/room.jpg"}
    assert boxes["3/room.jpg"] == pytest.approx((300, 60, 360, 270), abs=6)
    assert boxes["3/poster.jpg"] == pytest.approx((0, 0, 240, 180), abs=3)


def test_a_drawn_box_finds_the_thing_inside_it_alone(photos):
    both = np.hstack([poster(1), poster(2)])
    result = photos.search(both, box=(300, 30, 150, 120), by="object")
    assert verified(result) == ["2/poster.jpg"]
    assert result.hits[0].box == pytest.approx((60, 30, 150, 120), abs=4)


def test_the_query_and_its_copies_stay_before_other_verified_hits(photos, folder):
    photos.upload({"copy.jpg": folder / "5/turned.jpg"})
    paths = verified(result := photos.search(folder / "5/turned.jpg"))
    assert (
        paths
        == [hit.path for hit in result.hits[:3]]
        == ["5/turned.jpg", "copy.jpg", "5/poster.jpg"]
    )


def test_filters_and_several_examples_hold_for_verified_hits(photos):
    first, second = snapshot_of(poster(0)), poster(5)[10:, 10:].copy()
    assert verified(photos.search(first, category="5")) == []
    result = photos.search([first, second], unlike="5/turned.jpg")
    assert (
        {hit.path for hit in result.hits[:2]}
        == set(verified(result))
        == {"0/poster.jpg", "5/poster.jpg"}
    )


def test_an_unwanted_example_cancels_the_evidence_that_it_shares(photos):
    logo = poster(30)
    logo[:70, :110] = poster(6)[:70, :110]
    plain = photos.search(logo, by="object")
    assert (plain.hits[0].path, verified(plain)) == ("6/poster.jpg", [])
    assert photos.search(logo, unlike=poster(6), by="object").hits[0].path != "6/poster.jpg"


def test_a_verified_hit_is_found_outside_the_shortlist(photos):
    result = photos.search(snapshot_of(poster(4)), by="object", shortlist=1, top=1)
    assert verified(result) == ["4/poster.jpg"]
    assert np.isfinite(result.hits[0].distance)


def test_checking_goes_on_while_it_finds_more(photos, monkeypatch):
    monkeypatch.setattr(geometry, "_ROUND", 2)
    photos.upload({f"crops/{it}.jpg": jpeg(poster(1)[it:, it:].copy()) for it in range(4, 24, 4)})
    assert len(verified(photos.search(snapshot_of(poster(1))))) == 6


def test_a_signature_is_ranked_by_the_measure_alone(photos):
    signature = ns.signature(poster(1))
    ours, plain = (
        photos.search(signature, by="object"),
        photos.search(signature, measure="soft-tnm"),
    )
    assert [it.path for it in ours.hits] == [it.path for it in plain.hits]
    assert verified(ours) == []


def test_the_same_form_comes_before_other_pictures_and_is_not_verified(photos):
    photos.upload({f"forms/{seed}.jpg": jpeg(form(seed)) for seed in range(3)})
    result = photos.search(jpeg(form(1), 70), by="object")
    assert verified(result) == ["forms/1.jpg"]
    assert {hit.category for hit in result.hits[:3]} == {"forms"}


def test_results_depend_on_neither_threads_nor_the_order_of_files(photos, folder, monkeypatch):
    def found(collection):
        hits = collection.search(snapshot_of(poster(3)), by="object").hits
        return [(hit.image.digest, hit.verified, hit.box) for hit in hits]

    expected, other = found(photos), ns.Collection.create("other")
    other.upload({f"{99 - at}.jpg": it for at, it in enumerate(sorted(folder.rglob("*.jpg")))})
    monkeypatch.setattr(threads, "THREADS", 1)
    assert found(other) == expected


def test_evaluation_ranks_as_a_search_does(photos):
    [scores] = photos.evaluate(by="object").results
    assert scores.map == 1 > photos.evaluate(measure="soft-tnm").results[0].map


def test_a_verified_hit_is_explained_by_its_matches(photos):
    query = np.rot90(poster(3), -1).copy()
    why = photos.explain([poster(21), query], "3/room.jpg")
    assert (type(why), why.verified, why.example) == (ns.ObjectExplanation, True, 1)
    assert "turned 90° anticlockwise, smaller in the frame" in why.summary()
    scale = why.right.picture.shape[1] / 720
    assert why.outline.min(axis=0) == pytest.approx(np.multiply(PLACE[0], scale), abs=4)
    inside = np.s_[int(70 * scale) : int(320 * scale), int(310 * scale) : int(650 * scale)]
    assert np.abs(why.overlay(1)[inside] - why.right.picture[inside].astype(int)).mean() < 10
    assert (why.overlay(1)[:, :100] == why.right.picture[:, :100]).all()
    assert why.at(0.9).distance == why.measured.at(0.9).distance
    with pytest.raises(ns.NearsightError, match="opacity"):
        why.overlay(2)


def test_an_unverified_pair_is_explained_by_its_measure_unless_by_object(photos):
    assert type(photos.explain("1/poster.jpg", "2/poster.jpg")) is ns.ImbalanceExplanation
    why = photos.explain("1/poster.jpg", "2/poster.jpg", by="object")
    assert (why.verified, why.outline) == (False, None)
    assert "too few points" in why.summary()
    assert photos.explain("1/poster.jpg", "1/poster.jpg").summary() == "This is the same picture."
