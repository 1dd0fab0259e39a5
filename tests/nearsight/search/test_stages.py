"""Each stage of a search, in the cases where leaving it out would still look plausible."""

import io

import numpy as np
import pytest
from PIL import Image

import nearsight as ns
from photos import png

COLOUR = {"measure": "emd", "probes": "l,a,b"}
SMALL = (48, 32)


def encoded(picture):
    content = io.BytesIO()
    picture.save(content, "PNG")
    return content.getvalue()


def grey(level):
    return encoded(Image.new("RGB", (32, 32), (level,) * 3))


def collection_of(files, name="photos"):
    photos = ns.Collection.create(name)
    photos.upload(files.items())
    return photos


def paths(result):
    return [hit.path for hit in result.hits]


def test_what_is_near_both_examples_comes_before_what_is_a_little_nearer_to_one():
    photos = collection_of({"between.png": grey(120), "beyond.png": grey(82)})
    between, beyond = photos.search([grey(100), grey(140)], **COLOUR).hits
    assert (between.path, beyond.path) == ("between.png", "beyond.png")
    assert between.distance > beyond.distance


def test_a_hits_distance_is_to_the_nearest_wanted_example():
    photos = collection_of({f"{level}.png": grey(level) for level in (50, 110, 190)})
    like = [grey(40), grey(120)]
    for hit in photos.search(like, unlike=grey(200), **COLOUR).hits:
        right = min(ns.distance(it, hit.content(), **COLOUR) for it in like)
        assert hit.distance == pytest.approx(right)


def test_every_wanted_example_gets_a_shortlist():
    photos = collection_of({f"{level}.png": grey(level) for level in range(20, 240, 20)})
    found = photos.search([grey(22), grey(218)], shortlist=2, top=2, **COLOUR)
    assert sorted(paths(found)) == ["20.png", "220.png"]


def test_a_shortlist_lets_no_copy_from_another_category_through():
    photos = collection_of({"a/0.png": grey(50), "a/1.png": grey(90), "b/0.png": grey(50)})
    found = photos.search(grey(50), category="a", shortlist=2, top=2, **COLOUR)
    assert paths(found) == ["a/0.png", "a/1.png"]


def test_categories_that_differ_in_letter_case_alone_are_told_apart():
    photos = collection_of({"0.png": grey(50), "1.png": grey(90)})
    for path, category in ("0.png", "Polish"), ("1.png", "polish"):
        photos.set_category(path, category)
    assert paths(photos.search(grey(50), category="Polish")) == ["0.png"]
    assert paths(photos.search(grey(50), category="polish")) == ["1.png"]
    with pytest.raises(ns.NearsightError, match="no category"):
        photos.search(grey(50), category="POLISH")


def test_diffusion_does_not_depend_on_what_was_searched_before():
    files = {f"{n}.png": png(n, n % 2, SMALL) for n in range(16)}
    used, fresh = collection_of(files, "used"), collection_of(files, "fresh")
    used.search("0.png", epsilon=0, diffuse=True)
    first, second = (paths(it.search("0.png", diffuse=True)) for it in (used, fresh))
    assert first == second


def test_a_search_with_an_estimated_distance_is_not_exact():
    noise = np.random.RandomState(0).randint(0, 256, (2, 24, 24, 3), np.uint8)
    query, other = (encoded(Image.fromarray(it)) for it in noise)
    crowded = {"measure": "tile-nm", "probes": "l,a,b", "tile": 1, "epsilon": 5, "rounding": 0}
    found = collection_of({"other.png": other}).search(query, **crowded)
    assert found.hits[0].error == pytest.approx(ns.compare(query, other, **crowded).error)
    assert found.hits[0].error > 0
    assert not found.exact
    assert "estimates" in found.caveats[0]
