"""Labels and removals follow content, and no picture is doubled or dropped."""

import io
import os
import shutil
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageOps

import nearsight as ns
from changes import categories, edited, held
from nearsight.index.likeness import shows_the_same
from nearsight.index.report import IndexReport
from photos import photo, png, write_photos

LEFT = {"cats/0.png": "lions", "dogs/0.png": "dogs"}


@pytest.fixture
def marked(photos):
    """One picture has a label, and one is removed."""
    photos.set_category("cats/0.png", "lions")
    photos.remove_images("cats/1.png")
    return photos


def write_tiffs(folder, seeds):
    """Files whose names, sizes and times say nothing about their content."""
    folder.mkdir(exist_ok=True)
    for number, seed in enumerate(seeds):
        Image.fromarray(photo(seed)).save(folder / f"{number}.tif")
        os.utime(folder / f"{number}.tif", (1, 1))


def copied(folder, name="new"):
    return shutil.copytree(folder, folder.with_name(name), copy_function=shutil.copy)


@pytest.mark.parametrize(("seeds", "count"), [([4, 5, 6], 6), ([0, 1, 6], 4)])
def test_an_unplugged_source_is_not_taken_for_one_with_its_names_and_sizes(tmp_path, seeds, count):
    write_tiffs(tmp_path / "a", range(3))
    write_tiffs(tmp_path / "b", seeds)
    photos = ns.Collection.create("photos")
    photos.index(tmp_path / "a")
    photos.set_category(photos.images(), "first")
    before = {it.digest for it in photos}
    (tmp_path / "a").rename(tmp_path / "away")
    photos.index(tmp_path / "b")
    assert (len(photos), len(photos.sources())) == (count, 2)
    assert {it.digest for it in photos.images("first")} == before


def test_files_of_one_size_and_time_that_swap_names_swap_labels(tmp_path):
    write_tiffs(tmp_path, range(2))
    photos = ns.Collection.create("photos")
    photos.index(tmp_path)
    photos.set_category("0.tif", "first")
    for old, new in ("02", "10", "21"):
        (tmp_path / f"{old}.tif").rename(tmp_path / f"{new}.tif")
    assert photos.index() == IndexReport(moved=2)
    assert categories(photos) == {"0.tif": None, "1.tif": "first"}


@pytest.mark.parametrize("rescan_between", [False, True])
def test_a_new_photo_inherits_nothing_from_its_name(marked, folder, rescan_between):
    (folder / "cats/keep.txt").touch()
    for number in (0, 1):
        (folder / f"cats/{number}.png").unlink()
    if rescan_between:
        marked.index()
    for number in (0, 1):
        (folder / f"cats/{number}.png").write_bytes(png(7 + number))
    report = marked.index()
    assert (report.added, marked.categories()) == (2, {"cats": 2, "dogs": 1})
    assert [it.path for it in report.label_problems] == ["cats/0.png"]
    assert marked.label_problems() == report.label_problems
    for number in (0, 1):  # The old ones turn up elsewhere.
        (folder / f"found-{number}.png").write_bytes(png(number))
    assert marked.index() == IndexReport(added=1, unchanged=3)
    assert (held(marked)["found-0.png"], marked.label_problems()) == (("lions", png(0)), [])


@pytest.mark.parametrize("thumbnails", ["kept", "lost"])
def test_an_edit_is_told_from_a_new_photo(marked, folder, thumbnails):
    marked.set_category("dogs/0.png", "wolves")
    if thumbnails == "lost":
        shutil.rmtree(marked._store.derived)
    for number in (0, 1):
        (folder / f"cats/{number}.png").write_bytes(edited(png(number)))
    (folder / "dogs/0.png").write_bytes(png(9, kind=1))
    assert [it.path for it in marked.index().skipped] == ["cats/1.png"]
    assert categories(marked) == LEFT


def test_no_file_is_an_edit_of_one_that_a_rescan_saw_to_be_gone(marked, folder):
    shutil.rmtree(folder / "cats")
    marked.index()
    (folder / "cats").mkdir()
    for number in (0, 1):
        (folder / f"cats/{number}.png").write_bytes(edited(png(number)))
    marked.index()
    assert marked.categories() == {"cats": 2, "dogs": 1}


def invoice(total):
    page = Image.new("RGB", (300, 384), "white")
    for line in range(12):
        ImageDraw.Draw(page).text((20, 20 + 24 * line), f"Item {line} of the order", "black")
    ImageDraw.Draw(page).text((20, 340), f"Total {total}", "black", font_size=16)
    return page


def chat(total):
    page = Image.new("RGB", (384, 384), "#323237")
    page.paste(invoice(total).crop((0, 0, 220, 384)), (164, 0))
    return page


def shaded(total):
    return Image.fromarray((invoice(total) * np.linspace(1, 0.8, 300)[:, None]).astype(np.uint8))


@pytest.mark.parametrize("thumbnails", ["kept", "lost"])
def test_pages_of_one_template_inherit_nothing_from_their_names(photos, folder, thumbnails):
    def write(total):
        for number, page in enumerate([invoice, chat, shaded]):
            page(total).save(folder / f"labelled-{number}.png")
            page(total + 1).save(folder / f"removed-{number}.png")
        return photos.index()

    write(100)
    photos.set_category([f"labelled-{it}.png" for it in range(3)], "paid")
    photos.remove_images([f"removed-{it}.png" for it in range(3)])
    if thumbnails == "lost":
        shutil.rmtree(photos._store.derived)
    assert (write(777).added, photos.categories()) == (6, {"": 6, "cats": 2, "dogs": 1})


def resaved(picture):
    picture.save(file := io.BytesIO(), "JPEG", quality=50)
    return Image.open(file)


@pytest.mark.parametrize(
    "edit",
    [
        *(resaved, ImageOps.mirror, ImageOps.invert, ImageOps.autocontrast),
        lambda it: it.rotate(90, expand=True),
        lambda it: it.rotate(3, Image.Resampling.BICUBIC),
        lambda it: it.reduce(2),
        lambda it: it.crop((60, 10, 330, 200)),
        lambda it: ImageOps.expand(it, 20, "white"),
    ],
)
def test_usual_edits_show_the_same_and_pictures_of_one_kind_do_not(edit):
    first, second = (Image.fromarray(photo(seed, size=(384, 256))) for seed in (0, 1))
    assert shows_the_same(np.asarray(first), np.asarray(edit(first)))
    assert not shows_the_same(np.asarray(second), np.asarray(edit(first)))


def test_one_digit_makes_another_page():
    assert shows_the_same(np.asarray(invoice(100)), np.asarray(resaved(invoice(100))))
    assert not shows_the_same(np.asarray(invoice(100)), np.asarray(invoice(700)))


@pytest.mark.skipif(os.name != "posix", reason="needs links")
@pytest.mark.parametrize("named", ["", "photos", "new"])
def test_a_source_that_is_moved_and_leaves_a_link_is_one_source(marked, folder, named):
    folder.symlink_to(new := folder.rename(folder.with_name("new")))
    assert marked.index(*[folder.with_name(named)] if named else []) == IndexReport(unchanged=2)
    assert marked.index(new) == marked.index(folder) == IndexReport(unchanged=2)
    assert (categories(marked), marked.sources()) == (LEFT, [str(new)])


@pytest.mark.parametrize("link", [False, True] if os.name == "posix" else [False])
@pytest.mark.parametrize("named", [False, True])
def test_a_copy_on_a_new_disk_stands_for_its_deleted_original(marked, folder, named, link):
    marked.index(new := copied(folder))
    marked.set_category("dogs/0.png", "wolves")
    assert len(marked) == 5
    shutil.rmtree(folder)
    if link:
        folder.symlink_to(new)
    assert [it.path for it in marked.index(*[new] * named).skipped] == [str(folder)] * (not link)
    assert (categories(marked), marked.sources()) == (LEFT | {"dogs/0.png": "wolves"}, [str(new)])
    assert marked.index() == IndexReport(unchanged=2)


def test_an_unplugged_source_that_gave_way_to_its_copy_can_return(marked, folder):
    marked.index(new := copied(folder))
    marked.set_category("new/cats/0.png", "tigers")
    away = folder.rename(folder.with_name("away"))
    report = marked.index()
    [ended], [conflict] = report.skipped, report.label_problems
    assert (ended.path, "trash" in ended.reason) == (str(folder), True)
    assert (conflict.path, '"lions"' in conflict.reason) == ("cats/0.png", True)
    assert marked.index() == IndexReport(unchanged=2)
    assert marked.label_problems() == [conflict]
    (away.rename(folder) / "new.png").write_bytes(png(9))
    ns.restore_from_trash(ns.list_trash()[0])
    marked.index()
    found = categories(marked)
    assert (found["cats/0.png"], found["photos/cats/0.png"]) == ("tigers", "lions")
    assert (found["new.png"], len(found), marked.label_problems()) == (None, 5, [])
    assert sorted(marked.sources()) == [str(new), str(folder)]


def test_a_copy_on_a_new_disk_stands_for_its_dropped_original(marked, folder):
    marked.set_category("dogs/0.png", "wolves")
    ((new := copied(folder)) / "dogs/0.png").write_bytes(edited(png(0, kind=1)))
    marked.index(new)
    item, expected = marked.drop_source(folder), LEFT | {"dogs/0.png": "wolves"}
    assert (categories(marked), marked.count_removed()) == (expected, 1)
    assert marked.index() == IndexReport(unchanged=2)
    ns.restore_from_trash(item)
    assert marked.index() == IndexReport(unchanged=4)
    assert marked.categories() == {"cats": 1, "dogs": 1, "lions": 1, "wolves": 1}


def test_a_removal_that_is_undone_while_its_source_is_dropped_returns_with_that(photos, folder):
    before, removal = categories(photos), photos.remove_images("cats/1.png")
    dropping = photos.drop_source(folder)
    ns.restore_from_trash(removal)
    assert len(photos) == 0
    ns.restore_from_trash(dropping)
    assert categories(photos) == before


@pytest.mark.parametrize("disks", [1, 2])
def test_a_source_is_recognised_though_its_sub_folders_are_renamed(marked, folder, disks, decoded):
    new = folder.rename(folder.with_name("new")) if disks == 1 else copied(folder)
    shutil.rmtree(folder, ignore_errors=True)
    (new / "cats").rename(new / "kittens")
    assert replace(marked.index(new), skipped=[]) == IndexReport(unchanged=1, moved=1)
    assert categories(marked) == {"kittens/0.png": "lions", "dogs/0.png": "dogs"}
    assert (marked.sources(), decoded) == ([str(new)], [])


def test_a_moved_source_keeps_its_prefix_and_the_labels_of_edited_files(folder, tmp_path):
    photos = ns.Collection.create("photos")
    photos.index(folder, write_photos(tmp_path / "other", {"": 1}, (24, 16))[0].parent)
    photos.set_category("photos/cats/0.png", "lions")
    before, new = categories(photos), copied(folder)
    shutil.rmtree(folder)
    (new / "cats/0.png").write_bytes(edited(png(0)))
    assert replace(photos.index(new), skipped=[]) == IndexReport(added=1, unchanged=2)
    assert (categories(photos), len(photos.sources())) == (before, 2)


@pytest.mark.parametrize("order", [(0, 1), (1, 0)])
def test_files_that_move_between_sources_are_followed_one_rescan_at_a_time(marked, folder, order):
    (other := folder.with_name("other")).mkdir()
    (other / "own.png").write_bytes(png(9))
    marked.index(other)
    for number in (0, 1):
        (folder / f"cats/{number}.png").rename(other / f"{number}.png")
    for source in order:
        marked.index([folder, other][source])
        assert len({it.digest for it in marked}) == len(marked)
    assert categories(marked) == {"0.png": "lions", "own.png": None, "dogs/0.png": "dogs"}


def test_a_label_passes_to_a_later_copy_when_its_file_is_deleted(marked, folder):
    shutil.copy(folder / "cats/0.png", folder / "copy.png")
    marked.index()
    (folder / "cats/0.png").unlink()
    marked.index()
    assert categories(marked) == {"copy.png": "lions", "dogs/0.png": "dogs"}


@pytest.mark.parametrize(
    ("first", "label", "problems"), [("dogs/0.png", "late", 0), ("cats/0.png", "lions", 1)]
)
def test_a_label_passes_to_an_earlier_copy_that_has_none(marked, folder, first, label, problems):
    shutil.copy(folder / first, folder / "copy.png")
    marked.index()
    marked.set_category("copy.png", "late")
    (folder / "copy.png").unlink()
    assert (len(marked.index().label_problems), categories(marked)[first]) == (problems, label)
    marked.set_category(first, None)
    marked.index()
    assert categories(marked)[first] == first[:4]


def test_an_empty_mount_point_inside_a_source_keeps_its_pictures(marked, folder):
    away = (folder / "cats").rename(folder.with_name("away"))
    (folder / "cats").mkdir()
    report = marked.index()
    assert (report.removed, [it.path for it in report.skipped]) == (0, ["cats"])
    assert categories(marked) == LEFT
    (folder / "cats").rmdir()
    away.rename(folder / "cats")
    assert (marked.index(), marked.skipped()) == (IndexReport(unchanged=2), [])
    shutil.rmtree(folder / "cats")
    assert marked.index() == IndexReport(unchanged=1, removed=1)


def test_a_source_is_relocated_only_to_a_place_with_its_pictures(marked, folder, tmp_path):
    write_photos(tmp_path / "other", {"cats": 1}, (24, 16))
    with pytest.raises(ns.NearsightError, match="None of the pictures"):
        marked.relocate_source(folder, tmp_path / "other")
    with pytest.raises(ns.NearsightError, match="not one of"):
        marked.relocate_source(tmp_path / "other", folder)
    assert marked.relocate_source(folder, new := copied(folder)) == IndexReport(unchanged=2)
    assert (categories(marked), marked.sources()) == (LEFT, [str(new)])


def test_a_source_is_relocated_to_a_copy_that_is_indexed_already(marked, folder):
    marked.index(new := copied(folder))
    marked.relocate_source(folder, new)
    assert (categories(marked), marked.sources()) == (LEFT, [str(new)])


def restoring_catalogue(home):
    """Gives a function that puts the present catalogue back, and leaves all other files."""
    content = (home / "catalogue.duckdb").read_bytes()
    return lambda: (home / "catalogue.duckdb").write_bytes(content)


def test_an_older_catalogue_matches_nothing_derived_from_other_pictures(photos, home):
    restore = restoring_catalogue(home)
    photos.upload([("copy.png", png(0, size=(90, 60)))])
    photos.search("cats/0.png", shortlist=1)
    photos.duplicates()
    restore()
    (photos._store.uploads / "copy.png").unlink()
    photos.upload([("copy.png", png(9, kind=7))])
    assert photos.duplicates() == []
    query = ns.signature(png(9, kind=7))
    assert photos.search(query, shortlist=1, top=1).hits[0].path == "copy.png"


def test_the_next_index_squares_an_older_catalogue_with_the_files(photos, home, folder):
    photos.upload([("trashed.png", png(7))])
    photos.set_category("trashed.png", "lions")
    restore = restoring_catalogue(home)
    photos.upload([("unknown.png", png(8)), ("unknown-trashed.png", png(9))])
    photos.remove_images(["trashed.png", "unknown-trashed.png"])
    ns.empty_trash(photos.drop_source(folder))  # Its signature files go.
    restore()
    photos.index()
    found = held(photos)
    assert (found["trashed.png"], found["unknown.png"]) == (("lions", png(7)), (None, png(8)))
    assert found["unknown-trashed.png"] == (None, png(9))
    assert len(photos.search("cats/0.png").hits) == 6
    assert all(finding.ok for finding in ns.diagnose())
