"""Fields and sets follow content as labels do, and every change to them can be undone."""

import shutil

import pytest

import nearsight as ns
from changes import edited, stop
from photos import png, write_photos

KEPT = {"title": "Tom", "set": ["Best"]}


@pytest.fixture
def folder(tmp_path):
    write_photos(tmp_path / "pictures", {"cats": 2})
    return tmp_path / "pictures"


@pytest.fixture
def photos(folder):
    photos = ns.Collection.create("photos")
    photos.index(folder, labels=b"path,title,set\ncats/0.png,Tom,Best")
    return photos


def given(photos):
    found = {it.path: {at: it.fields[at] for at in KEPT if at in it.fields} for it in photos}
    return {path: it for path, it in found.items() if it}


def test_through_a_rename_an_edit_an_absence_and_a_backup(photos, folder, tmp_path):
    file = (folder / "cats/0.png").rename(folder / "tom.png")
    photos.index()
    file.write_bytes(edited(file.read_bytes()))
    photos.index()
    assert given(photos) == {"tom.png": KEPT}
    away = file.rename(tmp_path / "away.png")
    file.write_bytes(png(0, 7))
    photos.index()
    assert (given(photos), photos.sets()) == ({}, {})
    ns.backup(tmp_path / "backup.zip")
    ns.empty_trash(photos.delete())
    ns.restore(tmp_path / "backup.zip")
    away.rename(folder / "back.png")
    photos.index()
    assert given(photos) == {"back.png": KEPT}


@pytest.mark.parametrize("label", [None, "lions"])
def test_a_copy_gets_what_it_lacks_and_other_values_wait(photos, folder, label):
    shutil.copy(folder / "cats/0.png", folder / "copy.png")
    photos.index()
    assert given(photos) == {"cats/0.png": KEPT}
    photos.set_field("copy.png", "title", "Own")
    photos.set_category("copy.png", label)
    (folder / "cats/0.png").unlink()
    photos.index()
    photos.index()
    assert given(photos) == {"copy.png": KEPT | {"title": "Own"}}
    assert ['own "title"' in it.reason for it in photos.label_problems()] == [True]
    shutil.copy(folder / "copy.png", folder / "back.png")
    photos.index()
    assert (given(photos)["back.png"], photos.label_problems()) == (KEPT, [])


def test_removing_a_duplicate_hands_them_on_until_it_is_undone(photos, folder):
    shutil.copy(folder / "cats/0.png", folder / "copy.png")
    photos.index()
    item = photos.remove_copies([["copy.png", "cats/0.png"]])
    assert (given(photos), photos.sets()) == ({"copy.png": KEPT}, {"Best": 1})
    ns.restore_from_trash(item)
    assert given(photos) == {"cats/0.png": KEPT}


def test_so_does_dropping_a_source(photos, folder, tmp_path):
    photos.index(shutil.copy(folder / "cats/0.png", tmp_path / "copy.png"))
    item = photos.drop_source(folder)
    assert given(photos) == {"copy.png": KEPT}
    ns.restore_from_trash(item)
    assert given(photos) == {"cats/0.png": KEPT}


def test_an_import_is_undone_after_an_edit_and_later_values_go_to_the_trash(photos, folder):
    table = b"file,category,TITLE\ncats/0.png,lions,Leo\ncats/1.png,,Kit"
    imported = photos.import_labels(table)
    assert (imported.fields, photos.import_labels(table).trash_item) == ({"title": 2}, None)
    photos.set_field("cats/1.png", "title", "Later")
    (folder / "cats/0.png").write_bytes(edited(png(0)))
    photos.index()
    ns.restore_from_trash(imported.trash_item)
    assert (given(photos), photos.categories()) == ({"cats/0.png": KEPT}, {"cats": 2})
    ns.restore_from_trash(ns.list_trash()[0])
    assert given(photos)["cats/1.png"] == {"title": "Later"}


def test_each_change_to_a_set_or_a_field_can_be_undone(photos):
    steps = [
        (lambda: photos.add_to_set(photos.images(), "BEST"), {"Best": 2}),
        (lambda: photos.add_to_set("cats/1.png", "{a} = b"), {"Best": 2, "{a} = b": 1}),
        (lambda: photos.remove_from_set("cats/1.png", "best"), {"Best": 1, "{a} = b": 1}),
        (lambda: photos.rename_set("{a} = b", "best"), {"Best": 2}),
        (lambda: photos.rename_set("Best", "BEST"), {"BEST": 2}),
        (lambda: photos.delete_field("Title"), {"BEST": 2}),
        (lambda: photos.delete_set("best"), {}),
    ]
    done = []
    for step, sets in steps:
        done.append((given(photos), step()))
        assert photos.sets() == sets
    assert (given(photos), photos.delete_set("best")) == ({}, None)
    for before, item in reversed(done):
        ns.restore_from_trash(item)
        assert given(photos) == before
    assert ns.list_trash() == []


def test_bad_changes_are_refused(photos, folder):
    stale = photos.image("cats/1.png")
    (folder / "cats/1.png").write_bytes(png(0, 7))
    photos.index()
    for change, words in [
        (lambda: photos.add_to_set(stale, "Best"), "no longer the picture"),
        (lambda: photos.add_to_set("cats/0.png", " "), "needs a name"),
        (lambda: photos.add_to_set("cats/0.png", "a;b"), "semicolon"),
        (lambda: photos.set_field("cats/0.png", "Width", 3), "cannot be changed"),
        (lambda: photos.set_field("cats/0.png", "taken", "1/2/2019"), "ambiguous"),
        (lambda: photos.set_field("cats/0.png", "price", float("nan")), "must be text"),
    ]:
        with pytest.raises(ns.NearsightError, match=words):
            change()
    assert given(photos) == {"cats/0.png": KEPT}


def test_a_catalogue_in_the_folder_is_offered_until_it_is_used(photos, folder):
    (folder / "objects.csv").write_text("image,height\n0.png,80\n")
    [file] = photos.index().labels_files
    assert photos.index(labels=file).labels_files == []
    fields = photos.image("cats/0.png").fields
    assert (fields["height"], fields["table_height"]) == (64, 80)


def test_removed_pictures_are_listed_and_come_back_one_by_one(photos):
    photos.upload({"own.png": png(0, 5)})
    photos.remove_images(photos.images())
    tom, _, own = sorted(photos.removed(), key=lambda it: it.path)
    assert (tom.fields["title"], own.content()) == ("Tom", png(0, 5))
    for _ in range(2):
        photos.restore_images([tom, "own.png"])
    assert (given(photos), photos.image("own.png").content()) == ({"cats/0.png": KEPT}, png(0, 5))
    ns.empty_trash()
    photos.restore_images(photos.removed())
    assert (photos.index().unchanged, photos.removed(), len(photos)) == (3, [], 3)
    with pytest.raises(ns.NearsightError, match="no image"):
        photos.restore_images("lost.png")


def test_a_labels_file_that_waited_overwrites_only_what_has_not_changed_since(photos, folder):
    (folder / "new.png").write_bytes(png(0, 7))
    with pytest.raises(KeyboardInterrupt):
        photos.index(folder, labels=b"path,category,title\ncats/0.png,lions,Leo", progress=stop)
    photos.set_field("cats/0.png", "title", "Later")
    photos.index()
    assert (given(photos)["cats/0.png"]["title"], "lions" in photos.categories()) == ("Later", True)
