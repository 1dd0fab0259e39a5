from concurrent.futures import ThreadPoolExecutor

import pytest

import nearsight as ns
from photos import png, write_photos


@pytest.fixture
def folder(tmp_path):
    write_photos(tmp_path / "holiday", {"Cats": 2, "": 1})
    return tmp_path / "holiday"


def test_names_are_unique_and_a_handle_survives_renaming():
    first, _ = ns.Collection.create(" Cafe\u0301 "), ns.Collection.create("other")
    assert ns.Collection.open("Café") == first
    for clash in (lambda: ns.Collection.create("Café"), lambda: first.rename("other")):
        with pytest.raises(ns.NearsightError, match="already"):
            clash()
    first.rename("new")
    assert [first.name, "other"] == [it.name for it in ns.list_collections()]


def test_those_who_open_a_new_collection_together_get_the_same_one():
    with ThreadPoolExecutor(4) as pool:
        assert len(set(pool.map(ns.Collection.open, ["new"] * 4, [True] * 4))) == 1


def test_a_source_is_named_after_its_collection_or_else_itself(photos, folder):
    ns.Collection.create("Cats")
    assert (ns.name_for(folder), ns.name_for(folder / "Cats")) == ("photos", "Cats (2)")


def test_images_are_browsed_by_category_and_slice(photos):
    assert (len(photos), photos.categories()) == (3, {"": 1, "Cats": 2})
    assert [it.path for it in photos.images("cats", start=1)] == ["Cats/1.png"]
    assert photos.images("") == photos.images(stop=1) == [photos.image("0.png")]
    assert ns.read_picture(photos.thumbnail(photos.image("0.png"))).size == (96, 64)


def test_labels_can_be_set_cleared_exported_and_imported(photos):
    photos.set_category(["0.png"], "=1+1")
    photos.set_category(["Cats/0.png"], "")
    assert photos.categories() == {"": 1, "=1+1": 1, "Cats": 1}
    exported = photos.labels_csv()
    photos.set_category(["0.png", "Cats/0.png"], None)
    assert photos.categories() == {"": 1, "Cats": 2}
    assert photos.import_labels(exported).problems == []
    assert photos.image("0.png").category == "=1+1"
    with pytest.raises(ns.NearsightError, match="lost"):
        photos.set_category(["0.png", "lost.png"], "dogs")
    assert "dogs" not in photos.categories()


def test_defaults_apply_where_a_search_says_nothing(photos):
    photos.set_defaults(ns.Settings("tnm", "paper", epsilon=0.25))
    used = ns.Collection.open("photos").search("0.png").settings
    assert (used.probes, used.epsilon) == ("paper", 0.25)
    assert photos.search("0.png", epsilon=0.5).settings.epsilon == 0.5


@pytest.mark.parametrize("thoroughness", [{"shortlist": 2}, {"exact": True}], ids=str)
def test_how_thorough_a_search_was_never_becomes_a_default(photos, thoroughness):
    photos.set_defaults(photos.search("0.png", measure="emd", **thoroughness).settings)
    assert photos.defaults == ns.Settings("emd").resolved()


def test_tiles_are_stored_on_first_use_and_then_need_no_source(photos, folder):
    assert (photos.is_prepared(), photos.is_prepared(measure="tile-nm")) == (True, False)
    photos.prepare(measure="tile-nm")
    folder.rename(folder.with_name("away"))
    assert len(photos.search("0.png", measure="tile-nm").hits) == 3
    with pytest.raises(ns.NearsightError, match="Reconnect its folder"):
        photos.search("0.png", measure="pmhd")


def test_a_file_changed_since_indexing_is_not_described_as_the_old_one(photos, folder):
    (folder / "0.png").write_bytes(png(9))
    result = photos.search("Cats/0.png", measure="pmhd")
    assert sorted(hit.path for hit in result.hits) == ["Cats/0.png", "Cats/1.png"]
    assert "1 image was left out" in result.caveats[0]


def test_deleting_leaves_the_source_and_other_collections(photos, folder, home):
    other, image = ns.Collection.create("other"), photos.image("0.png")
    other.index(folder / "0.png")
    photos.delete()
    with pytest.raises(ns.NearsightError, match="has been removed"):
        photos.search(image)
    assert photos.thumbnail(image)  # A page that is still being drawn.
    ns.empty_trash()
    assert (len(list(home.glob("collections/*"))), len(list(folder.rglob("*.png")))) == (1, 3)
    assert [hit.path for hit in other.search(image).hits] == ["0.png"]


def test_deleting_if_empty_spares_a_collection_that_has_images(photos):
    ns.Collection.create("empty").delete(if_empty=True)
    photos.delete(if_empty=True)
    assert [summary.name for summary in ns.list_collections()] == [photos.name]
    assert ns.list_trash() == []


def test_an_id_outlasts_a_name_and_is_never_anothers(photos):
    photos.rename("new")
    assert ns.Collection.with_id(ns.list_collections()[0].id) == photos
    photos.delete()
    assert ns.Collection.create("new").id != photos.id
    for wrong in (photos.id, "../x", None):
        with pytest.raises(ns.NearsightError, match="removed"):
            ns.Collection.with_id(wrong)


@pytest.mark.parametrize("name", [None, float("nan"), b"cats", ["cats"], True])
def test_a_name_must_be_text(photos, name):
    for call in (ns.Collection.create, photos.rename, lambda it: ns.Collection.create("a", it)):
        with pytest.raises(ns.NearsightError, match="must be text"):
            call(name)


def test_a_path_is_found_however_its_accents_are_typed(photos):
    photos.upload([("Cafe\u0301/1.png", png(9))])
    assert photos.set_category("Caf\u00e9/1.png", 2024)
    assert photos.image("Caf\u00e9/1.png").category == "2024"
