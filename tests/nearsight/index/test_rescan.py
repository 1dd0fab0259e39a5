import os
import shutil

import pytest

import nearsight as ns
from changes import edited, stop
from nearsight.index.report import IndexReport
from photos import png, write_photos

ALL = {"cats/0.png": "cats", "cats/1.png": "cats", "dogs/0.png": "dogs"}


def found(photos):
    """Each image's category, by way of a search."""
    hits = photos.search(photos.images()[0]).hits
    assert len(hits) == len(photos)
    return {hit.path: hit.category for hit in hits}


def test_unchanged_and_touched_files_are_not_computed(photos, folder, decoded):
    os.utime(folder / "cats/0.png", (1, 1))
    assert photos.index(folder) == photos.index() == IndexReport(unchanged=3)
    assert (found(photos), decoded) == (ALL, [])


def test_moved_and_copied_files_are_not_computed(photos, folder, decoded):
    (folder / "cats/0.png").rename(folder / "dogs/moved.png")
    shutil.copy(folder / "cats/1.png", folder / "copy.png")
    assert photos.index() == IndexReport(added=1, unchanged=2, moved=1)
    assert found(photos) == {
        "cats/1.png": "cats",
        "copy.png": None,
        "dogs/0.png": "dogs",
        "dogs/moved.png": "dogs",
    }
    assert decoded == []


def test_an_edited_file_is_computed_and_keeps_its_label(photos, folder, decoded):
    photos.set_category(["cats/0.png"], "lions")
    (folder / "cats/0.png").write_bytes(edited(png(0)))
    assert photos.index() == IndexReport(added=1, unchanged=2)
    assert decoded == [edited(png(0))]
    first = photos.search(ns.signature(edited(png(0)))).hits[0]
    assert (first.path, first.category) == ("cats/0.png", "lions")
    assert first.distance == pytest.approx(0, abs=1e-6)


def test_deleted_and_spoilt_files_leave_with_their_thumbnails(photos, folder, home):
    (folder / "cats/0.png").unlink()
    (folder / "cats/1.png").write_bytes(b"")
    skipped = [ns.Skipped("cats/1.png", "The file is empty.")]
    assert photos.index() == IndexReport(unchanged=1, removed=2, skipped=skipped)
    assert (found(photos), photos.skipped()) == ({"dogs/0.png": "dogs"}, skipped)
    assert len(list(home.glob("collections/*/derived/thumbnails/*/*"))) == 1


def test_a_label_moves_with_its_file_even_if_the_rescan_is_interrupted(photos, folder):
    photos.set_category(["cats/0.png"], "lions")
    (folder / "cats/0.png").rename(folder / "a.png")
    with pytest.raises(KeyboardInterrupt):
        photos.index(progress=stop)
    (folder / "cats/0.png").write_bytes(png(9))
    photos.index()
    assert found(photos) == ALL | {"a.png": "lions"}


def test_a_deleted_files_label_waits_for_it_and_passes_to_no_labelled_copy(photos, folder):
    photos.set_category(["cats/0.png"], "cats")
    shutil.copy(folder / "cats/0.png", folder / "dogs/copy.png")
    photos.index()
    photos.set_category(["dogs/copy.png"], "lions")
    (folder / "dogs/copy.png").unlink()
    photos.index()
    assert found(photos) == ALL
    shutil.copy(folder / "cats/0.png", folder / "dogs/copy.png")
    photos.index()
    assert found(photos) == ALL | {"dogs/copy.png": "lions"}


def test_removed_images_stay_removed_until_restored(photos, folder):
    photos.remove_images(["cats/0.png"])
    assert photos.index(folder) == IndexReport(unchanged=2)
    photos.restore_images()
    assert photos.index() == IndexReport(added=1, unchanged=2)


def test_a_removed_image_stays_removed_when_renamed_or_edited(photos, folder):
    photos.remove_images(["cats/0.png"])
    (folder / "cats/0.png").rename(folder / "dogs/renamed.png")
    assert photos.index() == IndexReport(unchanged=2)
    (folder / "dogs/renamed.png").write_bytes(edited(png(0)))
    assert [it.path for it in photos.index().skipped] == ["dogs/renamed.png"]
    (folder / "dogs/renamed.png").rename(folder / "again.png")
    (folder / "cats/0.png").write_bytes(png(9))
    assert photos.index() == IndexReport(added=1, unchanged=2)
    assert found(photos) == ALL


@pytest.mark.parametrize("removed_copy", ["stays", "moves", "goes", "went"])
def test_removing_a_duplicate_never_costs_the_copy_that_was_kept(photos, folder, removed_copy):
    copy = shutil.copy(folder / "cats/0.png", folder / "dogs/copy.png")
    photos.index()
    photos.remove_images(["dogs/copy.png"])
    if removed_copy == "moves":
        copy.rename(folder / "a.png")
    elif removed_copy != "stays":
        copy.unlink()
    away = (folder / "cats/0.png").rename(folder.parent / "away.png")
    if removed_copy == "went":
        photos.index()
    away.rename(folder / "cats/kept.png")
    photos.index()
    assert set(found(photos)) == {"cats/kept.png", "cats/1.png", "dogs/0.png"}


def test_labels_and_removals_follow_files_that_are_renumbered(folder, decoded):
    files = write_photos(folder / "row", {"": 4})
    photos = ns.Collection.create("row")
    photos.index(folder / "row")
    photos.set_category(["0.png"], "first")
    photos.set_category(["3.png"], "deleted")
    photos.remove_images(["1.png"])
    decoded.clear()
    for number in (2, 1, 0):
        files[number].replace(files[number + 1])
    assert photos.index() == IndexReport(moved=2, removed=1)
    assert (found(photos), decoded) == ({"1.png": "first", "3.png": None}, [])
    assert [it.content() for it in photos.images()] == [png(0), png(2)]
    assert photos.index() == IndexReport(unchanged=2)


def test_an_edited_file_and_its_backup_both_have_its_label(photos, folder):
    photos.set_category(["cats/0.png"], "lions")
    (folder / "cats/0.png").rename(folder / "backup.png")
    (folder / "cats/0.png").write_bytes(edited(png(0)))
    assert photos.index() == IndexReport(added=1, unchanged=2, moved=1)
    assert found(photos) == ALL | {"cats/0.png": "lions", "backup.png": "lions"}


def test_a_copy_in_another_source_is_not_computed(photos, decoded):
    assert photos.upload([("copy.png", png(1))]) == IndexReport(added=1)
    assert decoded == []


@pytest.mark.parametrize("row", ["0.png", "dogs/0.png"])
def test_a_sources_labels_go_to_it_though_another_has_the_same_names(folder, row):
    photos = ns.Collection.create("photos")
    photos.index(folder / "cats", labels=b"path,category\n0.png,lions")
    photos.index(folder / "dogs", labels=f"path,category\n{row},wolves".encode())
    assert found(photos) == {"0.png": "lions", "1.png": None, "dogs/0.png": "wolves"}


def test_paths_stay_unique_across_groups_and_batches(tmp_path, monkeypatch):
    monkeypatch.setattr("nearsight.index.rescan._GROUP_FILES", 2)
    files = [write_photos(tmp_path / f"{n}/x", {"": 1}, (24, 16))[0] for n in range(12)]
    photos = ns.Collection.create("photos")
    assert photos.index(*files).added == len(set(found(photos))) == 12


@pytest.mark.parametrize("mount_point_stays", [False, True])
def test_a_missing_source_keeps_its_images(photos, folder, tmp_path, mount_point_stays):
    folder.rename(tmp_path / "away")
    if mount_point_stays:
        folder.mkdir()
    for sources in ([], [folder]):
        with pytest.raises(ns.NearsightError, match=str(folder)):
            photos.index(*sources)
    assert found(photos) == ALL


def test_one_missing_source_does_not_stop_the_others(photos, folder, tmp_path):
    photos.upload([("new.png", png(9))])
    folder.rename(tmp_path / "away")
    report = photos.index()
    assert (report.unchanged, [it.path for it in report.skipped]) == (1, [str(folder)])
    assert len(photos) == 4


def test_a_moved_folder_can_be_pointed_to_again(photos, folder, tmp_path, decoded):
    photos.set_category(["cats/0.png"], "lions")
    moved = shutil.copytree(folder, tmp_path / "elsewhere", copy_function=shutil.copy)
    shutil.rmtree(folder)
    report = photos.index(moved)
    assert (report.unchanged, [it.path for it in report.skipped]) == (3, [str(folder)])
    assert (photos.sources(), decoded) == ([str(moved)], [])
    assert found(photos) == ALL | {"cats/0.png": "lions"}
    assert photos.image("cats/1.png").content() == png(1)


def test_what_lies_inside_a_source_is_not_added_twice(photos, folder):
    (folder / "cats/new.png").write_bytes(png(9))
    assert photos.index(folder / "cats", folder / "dogs/0.png") == IndexReport(1, unchanged=3)
    assert (found(photos), photos.sources()) == (ALL | {"cats/new.png": "cats"}, [str(folder)])


def test_a_folder_takes_over_the_sources_inside_it(folder, decoded):
    photos = ns.Collection.create("photos")
    photos.index(folder / "cats")
    photos.index(folder / "dogs/0.png")
    photos.set_category(["0.png"], "lions")
    photos.remove_images(["1.png"])
    assert photos.index(folder) == IndexReport(unchanged=2)
    assert found(photos) == {"cats/0.png": "lions", "dogs/0.png": "dogs"}
    assert (photos.sources(), len(decoded)) == ([str(folder)], 3)


def test_sources_that_share_names_keep_all_their_images(folder, tmp_path):
    write_photos(tmp_path / "other", {"cats": 1})
    photos = ns.Collection.create("photos")
    photos.index(folder / "cats", tmp_path / "other/cats")
    assert found(photos) == {"cats/0.png": "cats", "cats/1.png": "cats"} | {
        "cats (2)/0.png": "cats (2)"
    }
    apart = ns.Collection.create("apart")
    for name in ("cats", "dogs"):
        apart.index(folder / name)
    assert apart.index() == IndexReport(unchanged=3)
    assert found(apart) == dict.fromkeys(["0.png", "1.png", "dogs/0.png"])


def test_a_store_inside_its_source_is_not_indexed(folder, monkeypatch):
    monkeypatch.setenv("NEARSIGHT_HOME", str(folder / "store"))
    photos = ns.Collection.create("photos")
    photos.index(folder)
    assert photos.index() == IndexReport(unchanged=3)


@pytest.mark.skipif(os.name != "posix", reason="needs links")
def test_nothing_outside_the_offered_roots_is_indexed(folder):
    (folder / "cats/link").symlink_to(folder / "dogs")
    photos, roots = ns.Collection.create("photos"), [folder / "cats"]
    with pytest.raises(ns.NearsightError, match="outside"):
        photos.index(folder / "cats/link", within=roots)
    report = photos.index(folder / "cats", within=roots)
    assert (report.added, [it.path for it in report.skipped]) == (2, ["link"])
