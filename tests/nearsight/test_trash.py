"""Whatever is removed or overwritten can be brought back whole, until the trash is emptied."""

import shutil

import pytest

import nearsight as ns
from changes import categories, edited, held, labels
from nearsight.errors import StoreError
from nearsight.index import uploads
from nearsight.index_store import trash
from photos import png, write_photos

OWN = png(9)
ACTIONS = {
    "upload": lambda photos: photos.remove_images("own.png"),
    "all": lambda photos: photos.remove_images(photos.images()),
    "copies": lambda photos: photos.remove_copies([["dogs/0.png", "own.png"]]),
    "collection": lambda photos: photos.delete(),
    "run": lambda photos: photos.delete_run(photos.runs()[0]),
    "source": lambda photos: photos.drop_source(photos.sources()[0]),
    "category": lambda photos: photos.set_category(photos.images(), "pets"),
    "import": lambda photos: photos.import_labels(labels("own.png,x", "1.png,x")).trash_item,
    "index": lambda photos: photos.index(labels=labels("own.png,x")).trash_item,
}


@pytest.fixture
def folder(tmp_path):
    write_photos(tmp_path / "photos", {"cats": 2, "dogs": 1}, (48, 32))
    return tmp_path / "photos"


@pytest.fixture
def photos(photos):
    photos.upload([("own.png", OWN)])
    photos.set_category(["own.png", "cats/0.png"], "lions")
    ns.empty_trash()
    return photos


def state(photos):
    scores = [photos.evaluation(run).results[0].map for run in photos.runs()]
    hits = [(hit.path, hit.distance) for hit in photos.search(OWN).hits]
    return photos.name, photos.images(), photos.sources(), scores, hits


def rows(photos):
    with photos._store.session() as session:
        tables = ("files", "overwritten", "runs", "rankings", "trash")
        return {it: session.count(f"FROM {it} WHERE collection = $me") for it in tables}


@pytest.mark.parametrize("action", ACTIONS)
def test_an_action_is_undone_whole_once_and_without_the_originals(photos, folder, action):
    photos.evaluate()
    before, item = (state(photos), rows(photos)), ACTIONS[action](photos)
    assert ns.list_trash() == [item]
    assert (item.collection, item.collection_id) == ("photos", photos.id)
    if action != "collection":
        assert state(photos) != before[0]
        photos.index()
    folder.rename(folder.with_name("away"))
    assert [ns.restore_from_trash(item) for _ in range(2)] == ["photos", None]
    assert ((state(photos), rows(photos)), ns.list_trash()) == (before, [])
    assert photos.image("own.png").content() == OWN
    folder.with_name("away").rename(folder)
    assert photos.index() == ns.IndexReport(unchanged=4)


def test_what_changes_nothing_leaves_nothing(photos):
    run = photos.evaluate().run
    assert photos.delete_run(run)
    assert photos.delete_run(run) is photos.remove_images([]) is photos.remove_copies([]) is None
    assert photos.set_category("own.png", "lions") is None
    assert photos.delete()
    assert photos.delete() is None
    assert [it.kind for it in ns.list_trash()] == ["collection"]


def test_a_collection_whose_name_is_taken_comes_back_with_a_number_and_its_own_trash(photos):
    removal, deletion = photos.remove_images("own.png"), photos.delete()
    ns.Collection.create("photos")
    with pytest.raises(ns.NearsightError, match="restore it first"):
        ns.restore_from_trash(removal)
    assert ns.restore_from_trash(deletion.id) == ns.restore_from_trash(removal) == "photos (2)"
    assert held(photos)["own.png"] == ("lions", OWN)


@pytest.mark.parametrize("again", [OWN, png(8)], ids=["the same", "another"])
def test_an_upload_whose_name_is_taken_comes_back_undoubled(photos, again):
    item = photos.remove_images("own.png")
    assert photos.upload([("own.png", again)]).added == 1
    ns.restore_from_trash(item)
    found = {path: it for path, it in held(photos).items() if path.startswith("own")}
    both = {"own.png": (None, again), "own (2).png": ("lions", OWN)}
    assert found == ({"own.png": ("lions", OWN)} if again == OWN else both)


def test_a_picture_whose_path_another_source_has_taken_gets_its_sources_name(photos, tmp_path):
    item = photos.remove_images("cats/0.png")
    photos.index(write_photos(tmp_path / "other", {"cats": 1})[0].parents[1])
    ns.restore_from_trash(item)
    found = categories(photos)
    assert (found["cats/0.png"], found["photos/cats/0.png"]) == ("cats", "lions")


def test_a_source_that_is_indexed_again_has_its_labels_and_is_not_doubled(photos, folder):
    photos.remove_images("cats/1.png")
    before, item = categories(photos), photos.drop_source(folder)
    photos.index(folder)
    assert categories(photos) == before
    ns.restore_from_trash(item)
    assert (categories(photos), photos.sources()) == (before, [str(folder)])


def test_copies_have_a_dropped_sources_labels_until_it_is_restored(photos, folder):
    photos.index(shutil.copytree(folder / "cats", folder.with_name("copies")))
    before, item = categories(photos), photos.drop_source(folder)
    assert categories(photos) == {"0.png": "lions", "1.png": None, "own.png": "lions"}
    ns.restore_from_trash(item)
    assert categories(photos) == before


def test_undone_labels_follow_their_files_and_spare_later_labels_in_the_trash(photos, folder):
    first = photos.set_category("cats/0.png", "tigers")
    (folder / "cats/0.png").write_bytes(edited(png(0, size=(48, 32))))
    photos.index()
    (folder / "cats/0.png").rename(folder / "moved.png")
    photos.index()
    photos.set_category("moved.png", "pumas")
    ns.restore_from_trash(first)
    assert photos.image("moved.png").category == "lions"
    ns.restore_from_trash(ns.list_trash()[0])
    assert photos.image("moved.png").category == "pumas"


def test_emptying_destroys_only_what_is_chosen_and_no_file_in_a_folder(photos, folder, home):
    photos.evaluate()
    kept = photos.set_category("dogs/0.png", "wolves")
    items = [photos.remove_images(["own.png", "cats/0.png"]), photos.delete_run(photos.runs()[0])]
    assert items[0].bytes == len(OWN)
    assert (ns.empty_trash(items), ns.empty_trash(items), ns.list_trash()) == (items, [], [kept])
    assert rows(photos) == {"files": 3, "overwritten": 1, "runs": 0, "rankings": 0, "trash": 1}
    assert not list(home.rglob("own.png"))
    assert (photos.index().added, photos.count_removed()) == (0, 1)
    photos.restore_images()
    assert (photos.index().added, photos.count_removed()) == (1, 0)
    assert photos.image("cats/0.png").category == "lions"
    for call in (ns.restore_from_trash, ns.empty_trash):
        with pytest.raises(ns.NearsightError, match="no item"):
            call(items[0].id)


def fail(*_):
    raise StoreError("The disk is full.")


def test_a_removal_that_fails_removes_nothing(photos, monkeypatch):
    before = held(photos)
    monkeypatch.setattr(trash, "add", fail)
    with pytest.raises(StoreError):
        photos.remove_images(photos.images())
    assert held(photos) == before


def test_a_removal_that_is_killed_is_taken_back_by_the_next_index(photos, folder, monkeypatch):
    before = held(photos)
    with monkeypatch.context() as killed:
        killed.setattr(trash, "add", fail)
        killed.setattr(uploads, "recover_strays", lambda store: False)
        with pytest.raises(StoreError):
            photos.remove_images("own.png")
    assert not photos.image("own.png").file.exists()
    photos.index(folder)
    assert held(photos) == before


def test_an_undo_that_is_cut_off_can_be_asked_for_again(photos, monkeypatch):
    before, item = held(photos), photos.remove_images(photos.images())
    with monkeypatch.context() as cut:
        cut.setattr(trash, "unlist", fail)
        with pytest.raises(StoreError):
            ns.restore_from_trash(item)
    photos.index()
    ns.restore_from_trash(item)
    assert held(photos) == before


def test_a_half_emptied_item_cannot_be_restored_and_is_finished_later(photos, home, monkeypatch):
    item = photos.delete()
    with monkeypatch.context() as cut:
        cut.setattr(trash, "_delete_folder", fail)
        with pytest.raises(StoreError):
            ns.empty_trash()
    assert (ns.list_trash(), ns.restore_from_trash(item)) == ([], None)
    ns.empty_trash()
    assert not list(home.glob("collections/*"))
    with trash.transaction(home) as db:
        assert db.execute("SELECT id FROM trash UNION SELECT path FROM files").fetchall() == []


def test_the_kept_copy_inherits_only_what_it_lacks(photos):
    photos.upload([(name, OWN) for name in ("bare.png", "birds/a.png", "birds/b.png", "c.png")])
    photos.remove_copies(
        [
            ["dogs/0.png", "birds/a.png"],
            ["bare.png", "birds/b.png"],
            ["cats/1.png", "c.png", "own.png"],
        ]
    )
    assert categories(photos) == {"bare.png": "birds", "dogs/0.png": "dogs"} | dict.fromkeys(
        ["cats/0.png", "cats/1.png"], "lions"
    )


@pytest.mark.parametrize("fault", ["deleted", "changed", "removed too"])
def test_no_copy_is_removed_unless_the_kept_one_is_there(photos, folder, fault):
    groups = [[photos.image("cats/0.png"), photos.image("own.png")]]
    if fault == "deleted":
        (folder / "cats/0.png").unlink()
    elif fault == "changed":
        (folder / "cats/0.png").write_bytes(png(8))
    else:
        groups.append(groups[0][::-1])
    with pytest.raises(ns.NearsightError, match=r"cats/0\.png"):
        photos.remove_copies(groups)
    assert len(photos) == 4


def test_last_copies_are_uploads_whose_content_would_have_no_file(photos, folder):
    own = photos.image("own.png")
    assert photos.last_copies(photos.images()) == [own]
    (folder / "copy.png").write_bytes(OWN)
    photos.index()
    assert photos.last_copies(photos.images()) == []
    (folder / "copy.png").unlink()
    assert photos.last_copies(own) == [own]


def test_an_action_on_a_picture_that_has_been_replaced_is_refused(photos, folder):
    seen, other = photos.search("cats/1.png").hits[0], photos.image("own.png")
    (folder / "cats/1.png").write_bytes(png(8))
    photos.index()
    for action in (
        lambda: photos.remove_images([other, seen]),
        lambda: photos.set_category([other, seen], "x"),
        lambda: photos.remove_copies([[other, seen]]),
    ):
        with pytest.raises(ns.NearsightError, match="no longer the picture"):
            action()
    assert (ns.list_trash(), photos.images_at([other, seen])) == ([], [other])


def test_destroying_a_collection_takes_nothing_from_another(photos, folder):
    doomed = ns.Collection.create("doomed")
    doomed.index(folder)
    doomed.evaluate()
    photos.evaluate()
    photos.set_category("own.png", "tigers")
    before = state(photos), rows(photos)
    ns.empty_trash(doomed.delete())
    assert (state(photos), rows(photos)) == before
