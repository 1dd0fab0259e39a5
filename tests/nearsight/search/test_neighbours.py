"""The reranker "neighbours", with the one graph of a small collection and the head of a large."""

import pytest

import nearsight as ns
from nearsight.search.rerankers import neighbours
from photos import png

SIZE = (48, 32)
FILES = {f"{kind}/{n}.png": png(n, kind, SIZE) for kind in range(4) for n in range(10)}
LINKED = {"measure": "soft-tnm", "rerank": "neighbours"}


def collection_of(files, name="photos"):
    photos = ns.Collection.create(name)
    photos.upload(files.items())
    return photos


def paths(result):
    return [hit.path for hit in result.hits]


@pytest.fixture(params=["small", "large"])
def photos(request, monkeypatch):
    if request.param == "large":
        monkeypatch.setattr(neighbours, "EXACT_UP_TO", 10)
        monkeypatch.setattr(neighbours, "_LINKED", 34)
    return collection_of(FILES)


def test_it_changes_the_order_and_nothing_else_under_every_measure(photos):
    for measure in "tnm", "soft-tnm", "emd", "pmhd", "tile-hausdorff":
        plain, linked = (
            photos.search("0/0.png", measure=measure, rerank=it, top=40)
            for it in ("", "neighbours")
        )
        assert paths(linked) != paths(plain)
        assert paths(linked)[0] == "0/0.png"
        assert sorted(linked.hits, key=lambda it: paths(plain).index(it.path)) == plain.hits
        assert not linked.exact


def test_fewer_hits_are_the_first_of_more_and_evaluation_agrees(photos):
    [scores] = photos.evaluate(queries=4, **LINKED).results
    for query in scores.queries:
        many = photos.search(query.path, top=40, **LINKED)
        assert paths(photos.search(query.path, top=5, **LINKED)) == paths(many)[:5]
        assert query.nearest == [hit.category for hit in many.hits[1:]][: len(query.nearest)]


def test_every_example_brings_its_own_kind_and_an_unwanted_one_loses_it(photos):
    like = [png(99, kind, SIZE) for kind in (0, 2)]
    assert {hit.category for hit in photos.search(like, top=20, **LINKED).hits} == {"0", "2"}
    second = photos.search("0/0.png", top=11, **LINKED).hits[-1]
    after = photos.search("0/0.png", unlike=second, top=11, **LINKED).hits
    assert [hit.category == "0" for hit in after] == [True] * 10 + [False]
    assert after[-1].category != second.category


def test_a_filter_lets_nothing_else_through(photos):
    found = photos.search("0/0.png", category="1", top=40, **LINKED)
    assert sorted(paths(found)) == [path for path in FILES if path.startswith("1/")]


def test_many_identical_files_come_first_and_leave_the_rest_in_their_order():
    photos = collection_of(FILES)
    before = paths(photos.search("0/0.png", top=10, **LINKED))
    photos.upload([(f"copies/{n}.png", FILES["0/0.png"]) for n in range(12)])
    after = photos.search("0/0.png", top=22, **LINKED).hits
    assert [hit.distance for hit in after[:13]] == [0] * 13
    assert {hit.path for hit in after[13:]} == set(before[1:])


def test_the_order_follows_neither_names_nor_the_order_of_adding():
    renamed = {f"{n}.png": content for n, content in enumerate(reversed(FILES.values()))}
    grown = collection_of(dict(list(renamed.items())[:35]), "grown")
    grown.search(png(99, 1, SIZE), **LINKED)
    grown.upload(list(renamed.items())[35:])
    first, second = (
        [hit.image.digest for hit in it.search(png(99, 1, SIZE), top=40, **LINKED).hits]
        for it in (collection_of(FILES), grown)
    )
    assert first == second


def test_a_handful_of_images_and_a_box_by_look_are_left_in_their_order():
    few, many = collection_of(dict(list(FILES.items())[::4]), "few"), collection_of(FILES)
    for photos, box in (few, None), (many, (0, 0, 24, 16)):
        plain, linked = (photos.search("0/0.png", box=box, rerank=it) for it in ("", "neighbours"))
        assert paths(plain) == paths(linked)
