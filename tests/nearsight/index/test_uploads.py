import numpy as np
import pytest
from PIL import Image

import nearsight as ns
from changes import held, labels, zipped
from nearsight.index.report import IndexReport
from photos import photo, png

ONE, TWO = png(1), png(2)


def kept(home):
    return sorted(it.name for it in home.glob("collections/*/uploads/**/*") if it.is_file())


@pytest.fixture
def photos():
    return ns.Collection.create("photos")


def test_an_upload_overwrites_nothing_and_reports_on_itself_alone(photos):
    assert photos.upload([("a.png", ONE), ("cats/a.png", ONE)]) == IndexReport(added=2)
    assert photos.upload([("a.png", ONE), ("a.png", TWO)]) == IndexReport(added=1, unchanged=1)
    assert held(photos) == {
        "a.png": (None, ONE),
        "a (2).png": (None, TWO),
        "cats/a.png": ("cats", ONE),
    }


def test_what_is_no_picture_is_reported_once_and_not_kept(photos, home):
    files = [("a.png", b""), ("b.pdf", b"%PDF"), ("c.zip", b"PK"), ("../d.png", ONE)]
    report = photos.upload([*files, ("cats/.DS_Store", b"x")])
    assert [it.path for it in report.skipped] == ["../d.png", "a.png", "b.pdf", "c.zip"]
    assert (photos.index(), kept(home)) == (IndexReport(), [])


def test_an_archive_of_one_folder_is_a_category(photos):
    photos.upload([("1.zip", zipped({"cats/a.png": ONE}))])
    photos.upload([("2.zip", zipped({"dogs/a.png": TWO}))])
    assert held(photos) == {"cats/a.png": ("cats", ONE), "dogs/a.png": ("dogs", TWO)}


def test_several_archives_with_no_folders_are_a_category_each(photos):
    photos.upload([("cats.zip", zipped({"a.png": ONE})), ("...zip", zipped({"a.png": TWO}))])
    assert held(photos) == {"cats/a.png": ("cats", ONE), "archive/a.png": ("archive", TWO)}


def test_archives_of_categories_merge(photos):
    years = {"2023/cats/a.png": ONE}, {"2024/cats/a.png": TWO}
    photos.upload([("photos.zip", zipped(year)) for year in years])
    assert held(photos) == {"cats/a.png": ("cats", ONE), "cats/a (2).png": ("cats", TWO)}


def test_labels_go_to_the_pictures_that_came_with_them(photos, home):
    photos.upload([("a.png", ONE), ("labels.csv", labels("a.png,cats"))])
    archive = zipped({"a.png": TWO, "labels.csv": labels("a.png,dogs", "b.png,dogs")})
    report = photos.upload([("more.zip", archive)])
    assert (report.labelled, [it.path for it in report.label_problems]) == (1, ["b.png"])
    assert held(photos) == {"a.png": ("cats", ONE), "a (2).png": ("dogs", TWO)}
    assert kept(home) == ["a (2).png", "a.png"]


def test_labels_alone_go_to_the_whole_collection(photos):
    photos.upload([("x/a.png", ONE)])
    report = photos.upload([("labels.csv", labels("a.png,cats")), ("prices.csv", b"1,2")])
    assert [it.path for it in report.label_problems] == ["prices.csv"]
    assert held(photos) == {"x/a.png": ("cats", ONE)}


def test_archives_given_to_index_bring_their_labels(photos, tmp_path):
    for name, content in (("cats", ONE), ("dogs", TWO)):
        entries = {"w/a.png": content, "w/labels.csv": labels(f"w/a.png,big {name}")}
        (tmp_path / f"{name}.zip").write_bytes(zipped(entries))
    assert photos.index(*tmp_path.glob("*.zip")) == IndexReport(added=2, labelled=2)
    assert held(photos) == {"cats/a.png": ("big cats", ONE), "dogs/a.png": ("big dogs", TWO)}


def test_a_refused_index_keeps_nothing_of_its_good_archive(photos, home, tmp_path):
    photos.upload([("good/one.png", ONE)])
    (tmp_path / "good.zip").write_bytes(zipped({"one.png": ONE, "two.png": TWO}))
    (tmp_path / "bad.zip").write_bytes(b"no archive")
    with pytest.raises(ns.NearsightError, match=r"bad\.zip"):
        photos.index(tmp_path / "good.zip", tmp_path / "bad.zip")
    assert (kept(home), photos.index().added) == (["one.png"], 0)


def test_a_removed_upload_frees_its_name_and_once_emptied_its_room(photos, home):
    photos.upload([("a.png", ONE), ("labels.csv", labels("a.png,cats"))])
    photos.remove_images(["a.png"])
    assert kept(home) == []
    ns.empty_trash()
    assert (
        list(home.glob("collections/*/trash/*"))
        == list(home.glob("collections/*/signatures/*"))
        == []
    )
    photos.upload([("a.png", TWO)])
    assert held(photos) == {"a.png": (None, TWO)}


def test_composed_and_decomposed_accents_are_one_category(photos):
    files = [("cafe\u0301/a.png", ONE), ("caf\u00e9/b.png", TWO), ("c.png", png(3))]
    photos.upload([*files, ("labels.csv", labels("c.png,cafe\u0301"))])
    assert photos.categories() == {"caf\u00e9": 3}


def test_labels_given_with_an_upload_go_to_its_pictures_under_their_new_names(photos):
    photos.upload([("a.png", ONE)])
    report = photos.upload([("a.png", TWO)], labels=labels("a.png,dogs"))
    assert (report.labelled, report.trash_item) == (1, None)
    assert held(photos) == {"a.png": (None, ONE), "a (2).png": ("dogs", TWO)}


def test_pixels_paths_and_open_files_are_uploads_too(photos, tmp_path):
    (file := tmp_path / "file.png").write_bytes(ONE)
    with file.open("rb") as opened:
        for given in (photo(3), Image.fromarray(photo(4)), file, [opened], ("b.png", TWO)):
            photos.upload(given)
    photos.upload({"cats/c.png": str(file)})
    assert set(held(photos)) == {
        "picture.png",
        "picture (2).png",
        "file.png",
        "b.png",
        "cats/c.png",
    }
    assert np.array_equal(photos.picture("picture.png").rgb, photo(3))


@pytest.mark.parametrize("bad", [7, None, "lost.png", ("a.png", ONE, TWO), ("a.png", 7)])
def test_a_bad_upload_is_refused_whole(photos, home, bad):
    with pytest.raises(ns.NearsightError):
        photos.upload([("good.png", ONE), bad])
    assert (kept(home), photos.unfinished, photos.index().added) == ([], False, 0)
