"""The subject probes, words and boxes, with the real models."""

import numpy as np
import pytest
from skimage import data

import nearsight as ns
from subjects import CAT_IN_ROCKET, write_subjects

CATS = {"cat", "grey-cat", "rocket-and-cat"}
FACE = ns.Box(data.chelsea(), (90, 40, 280, 240))


@pytest.fixture(scope="module")
def photos(tmp_path_factory, pretrained_models):
    """Their originals are away, so all that follows comes from what is stored."""
    write_subjects(folder := tmp_path_factory.mktemp("photos"))
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("NEARSIGHT_HOME", str(tmp_path_factory.mktemp("home")))
        photos = ns.Collection.create("photos")
    photos.index(folder, probes="subject")
    folder.rename(folder.with_name(f"{folder.name}-away"))
    return photos


def names(result):
    return [hit.path.removesuffix(".png") for hit in result.hits]


def on_the_cat(x, y, width, height):
    left, top, wide, high = CAT_IN_ROCKET
    centred = left < x + width / 2 < left + wide and top < y + height / 2 < top + high
    return centred and width * height < 2 * wide * high


@pytest.mark.parametrize("measure", ["tnm", "soft-tnm", "emd", "irm"])
def test_each_measure_finds_the_same_kind_of_thing_and_explains_it(photos, measure):
    options = {"measure": measure, "probes": "subject"}
    own, near, *_, far = photos.search("cat.png", **options).hits
    assert (own.distance, near.path) == (0, "grey-cat.png")
    assert near.distance < 0.7 < far.distance
    why = photos.explain("cat.png", near, **options)
    assert why.distance == pytest.approx(near.distance)
    assert set(np.unique(why.right.labels)) == set(range(len(why.right.signature)))


def test_a_signature_needs_no_collection_and_is_the_stored_one(photos):
    signature = ns.signature(data.chelsea(), "subject")
    stored = photos.explain("cat.png", "coffee.png", by="subject").left.signature
    assert np.array_equal(signature.features, stored.features)
    assert ns.distance(signature, stored, "emd") == 0
    assert len(photos.layout("subject").points) == 6


@pytest.mark.parametrize(
    ("text", "first"),
    [("coffee", "coffee"), ("eine Rakete", "rocket"), ("宇航员", "astronaut"), ("un chat", "cat")],
)
def test_words_find_their_picture_in_several_languages(photos, text, first):
    result = photos.search(words=text)
    assert first in names(result)[0]
    assert (result.weak, result.hits[-1].weak) == (False, True)


def test_words_find_a_small_thing_and_light_it(photos):
    hits = photos.search(words="cat", exact=True).hits
    assert set(names(photos.search(words="cat"))[:3]) == CATS
    [hit] = [it for it in hits if it.path == "rocket-and-cat.png"]
    why = photos.explain(ns.Words("cat"), hit)
    assert (why.distance, why.words) == (hit.distance, "cat")
    assert why.shares.sum() == pytest.approx(1)
    assert on_the_cat(*np.multiply(why.box, (640, 427) * 2))
    assert "left" in why.summary()


def test_words_join_a_picture_or_say_what_is_unwanted(photos):
    for asked, other in ("coffee", "astronaut"), ("astronaut", "coffee"):
        joined = names(photos.search("cat.png", words=asked))
        assert max(map(joined.index, [asked, "grey-cat"])) < joined.index(other)
    assert names(photos.search(words="astronaut"))[0] == "astronaut"
    assert names(photos.search(words="space flight", unlike_words="woman"))[0] != "astronaut"
    like = ["rocket.png", ns.Words("cat")]
    for hit in photos.search(like).hits:
        assert photos.explain(like, hit).distance == pytest.approx(hit.distance)


def test_case_spacing_and_a_full_stop_change_nothing(photos):
    assert photos.search(words=" CAT.\n").hits == photos.search(words="cat").hits


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (" \n", "no words"),
        ("\u200b", "no words"),
        ("cat " * 70, "too many"),
        ("x" * 10**7, "too many"),
        (7, "text"),
    ],
    ids=["blank", "invisible", "long", "huge", "number"],
)
def test_unusable_words_are_refused(photos, text, message):
    with pytest.raises(ns.NearsightError, match=message):
        photos.resolve(ns.Words(text))


@pytest.mark.parametrize(
    "options", [{"by": "look"}, {"by": "object"}, {"probes": "paper"}, {"measure": "pmhd"}], ids=str
)
def test_words_refuse_settings_that_cannot_read_them(photos, options):
    with pytest.raises(ns.NearsightError, match="matched by subject"):
        photos.search(words="cat", **options)


def test_a_box_finds_that_kind_of_thing_and_shows_where(photos):
    result = photos.search(FACE, by="subject")
    assert set(names(result)[:3]) == CATS
    hit = result.hits[names(result).index("rocket-and-cat")]
    assert on_the_cat(*hit.box)
    assert photos.explain(FACE, hit, by="subject").distance == hit.distance
    assert photos.resolve(FACE).probes == "subject" != photos.resolve(FACE, by="look").probes


def test_beside_a_box_a_result_stands_for_what_matched_in_it(photos):
    like = [FACE, "rocket-and-cat.png"]
    result = photos.search(like, by="subject")
    assert set(names(result)[:3]) == CATS
    why = photos.explain(like, "rocket-and-cat.png", by="subject", example=1)
    assert why.distance == result.hits[names(result).index("rocket-and-cat")].distance
    assert why.left.labels[0, -1] == -1


def test_a_hairline_box_gives_finite_distances(photos):
    hits = photos.search(data.coffee(), box=(300, 200, 1e-9, 1e-9), by="subject").hits
    assert np.isfinite([it.distance for it in hits]).all()


@pytest.mark.parametrize("query", [ns.Words("cat"), "rocket.png"], ids=str)
def test_a_shortlist_has_the_best_hits(photos, query):
    search = {"query": query, "probes": "subject", "top": 2}
    quick = photos.search(**search, shortlist=3)
    assert quick.shortlisted
    assert quick.hits == photos.search(**search).hits


def test_words_and_boxes_cannot_be_matched_to_a_signature(photos):
    signature = photos.explain("cat.png", "coffee.png", by="subject").left.signature
    with pytest.raises(ns.NearsightError, match="signature is not enough"):
        photos.explain([ns.Words("cat"), "cat.png"], signature)
    assert names(photos.search(signature, words="cat"))[0] == "cat"


def test_a_cluster_describes_and_ranks_as_this_process_does(photos, tmp_path):
    distributed = pytest.importorskip("distributed")
    write_subjects(tmp_path)
    remote, quiet = ns.Collection.create("remote"), {"dashboard_address": "127.0.0.1:0"}
    options = {"threads_per_worker": 1, "dashboard_address": None, "scheduler_kwargs": quiet}
    with distributed.LocalCluster(n_workers=1, host="127.0.0.1", **options) as cluster:
        remote.index(tmp_path, probes="subject", scheduler=cluster.scheduler_address)
        for paths, category in (["cat.png", "grey-cat.png"], "cats"), (["coffee.png"], "drinks"):
            remote.set_category(paths, category)
        [scores] = remote.evaluate(by="subject", scheduler=cluster.scheduler_address).results
    assert scores.map == 1
    found = (it.search("cat.png", by="subject").hits for it in (photos, remote))
    assert all(a.distance == b.distance for a, b in zip(*found, strict=True))
