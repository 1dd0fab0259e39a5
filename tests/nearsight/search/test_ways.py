import shutil

import numpy as np
import pytest
from skimage import data

import nearsight as ns
from nearsight.search import readiness
from photos import photo, png, write_photos
from programs import needs_model

CHECKS = np.uint8(np.indices((200, 300)).sum(axis=0) // 3 % 2)[..., None] * np.uint8([255, 0, 255])


@pytest.fixture
def folder(tmp_path):
    write_photos(tmp_path, {"a": 3, "b": 3})
    return tmp_path


def summary(settings):
    return settings.way, settings.measure, settings.probes, settings.rerank


@pytest.mark.parametrize(
    ("asked", "used"),
    [
        ({}, ("auto", "soft-tnm", "perceptual", "neighbours,geometry")),
        ({"by": " Look"}, ("look", "tnm", "perceptual", "")),
        ({"measure": "emd"}, ("look", "emd", "perceptual", "")),
        ({"epsilon": 0.4}, ("look", "tnm", "perceptual", "")),
        ({"exact": True}, ("look", "tnm", "perceptual", "")),
        ({"diffuse": True}, ("look", "tnm", "perceptual", "diffusion")),
        ({"probes": "subject"}, ("subject", "tnm", "subject", "")),
        ({"by": "subject", "measure": "irm"}, ("subject", "irm", "subject", "neighbours")),
        ({"by": "subject", "measure": "irm", "exact": True}, ("subject", "irm", "subject", "")),
        ({"by": "object", "exact": True}, ("object", "soft-tnm", "perceptual", "geometry")),
    ],
)
def test_a_way_fills_in_what_is_not_asked_for(asked, used):
    photos = ns.Collection.create("photos")
    settings = photos.resolve(**asked)
    assert summary(settings) == used
    assert photos.resolve(settings=settings) == settings


@pytest.mark.parametrize(
    "asked",
    [{"by": "colour"}, {"by": "subject", "probes": "paper"}, {"by": "subject", "measure": "pmhd"}],
)
def test_a_way_that_cannot_be_followed_is_refused(asked):
    with pytest.raises(ns.NearsightError, match="way to search"):
        ns.Collection.create("photos").resolve(**asked)


def test_another_way_drops_the_settings_of_the_last():
    photos = ns.Collection.create("photos")
    assert photos.resolve(settings=photos.resolve(), by="subject") == photos.resolve(by="subject")
    assert photos.resolve(settings=photos.resolve(by="subject"), probes="paper").way == "look"


def test_defaults_take_the_place_of_auto_until_they_are_cleared():
    photos = ns.Collection.create("photos")
    auto = photos.resolve()
    photos.set_defaults(measure="emd")
    assert summary(photos.resolve()) == ("look", "emd", "perceptual", "")
    assert (photos.resolve(by="look").measure, photos.resolve(by="auto")) == ("emd", auto)
    photos.set_defaults(by="subject")
    assert (photos.resolve().way, photos.resolve(by="look").probes) == ("subject", "perceptual")
    photos.set_defaults()
    assert photos.resolve() == auto


def test_an_evaluation_is_by_look_unless_told_and_ranks_as_a_search_does(photos):
    assert photos.evaluate().results[0].settings == photos.defaults
    for query in photos.evaluate(by="auto").results[0].queries:
        hits = photos.search(query.path).hits[1:]
        right = [it.category == query.category for it in hits]
        assert query.ranks.tolist() == (np.flatnonzero(right) + 1).tolist()


@needs_model
def test_auto_goes_by_subject_only_when_that_costs_no_download_and_no_picture(
    photos, folder, monkeypatch
):
    assert photos.resolve().probes == "perceptual"
    photos.index(probes="subject")
    (folder / "later.png").write_bytes(png(40))
    photos.index()
    assert (photos.resolve().probes, photos.count_described()) == ("subject", 7)
    assert (photos.search(data.astronaut()).weak, photos.search(photo(1)).weak) == (True, False)
    with monkeypatch.context() as patched:
        patched.setattr(readiness, "download_size", lambda _: 1)
        assert photos.resolve().probes == "perceptual"
    with monkeypatch.context() as patched:
        patched.setattr("nearsight.index.indexer.second_pass", lambda *_: None)
        (folder / "new.png").write_bytes(png(50))
        photos.index()
    assert photos.resolve().probes == "subject"
    shutil.rmtree(folder)
    assert (len(photos.search("a/0.png").hits), photos.resolve().probes) == (8, "perceptual")


@pytest.mark.parametrize(
    ("asked", "advice"), [({}, "subject"), ({"by": "look"}, "auto"), ({"epsilon": 0.3}, "auto")]
)
def test_a_query_like_nothing_there_is_weak(photos, asked, advice):
    far, near = (photos.search(it, **asked) for it in (CHECKS, photo(1)))
    assert (far.weak, far.advice, all(it.weak for it in far.hits)) == (True, advice, True)
    assert far.account.startswith("Nothing here")
    assert (near.weak, near.advice, near.hits[0].weak) == (False, None, False)


def test_the_query_itself_makes_no_result_strong_and_a_verified_hit_does(photos):
    photos.upload({"checks.png": CHECKS, "cup.png": data.coffee()})
    result = photos.search("checks.png")
    assert (result.weak, result.hits[0].path, result.hits[0].weak) == (True, "checks.png", False)
    said = photos.search(np.rot90(data.coffee()[50:350, 100:500]), by="object").to_dict()
    assert (said["by"], said["weak"], said["account"][:9]) == ("object", False, "1 picture")
    assert [(it["verified"], it["weak"]) for it in said["hits"][:2]] == [
        (True, False),
        (False, True),
    ]
    assert said["hits"][0]["box"] == pytest.approx([100, 50, 400, 300], abs=6)


def test_keypoints_can_be_left_for_later(folder):
    photos = ns.Collection.create("photos")
    photos.index(folder, keypoints=False)
    assert (photos.is_prepared(), photos.is_prepared(by="object")) == (True, False)
    photos.index()
    assert photos.is_prepared(by="object")
