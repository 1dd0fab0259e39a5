import csv
import io
import zipfile
from dataclasses import replace

import pytest
from PIL import Image

import nearsight as ns
from photos import photo, png, write_photos


@pytest.fixture
def photos(tmp_path):
    write_photos(tmp_path, {"cats": 2, "e\u0301te\u0301": 1})
    collection = ns.Collection.create("photos")
    collection.index(tmp_path)
    return collection


def unpacked(export):
    with zipfile.ZipFile(io.BytesIO(export.to_zip())) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def test_results_are_the_original_files_in_order_of_rank(photos):
    result = photos.search("cats/1.png", top=2)
    files = {"list.csv": result.to_csv(), "1 1.png": png(1), "2 0.png": png(0)}
    assert unpacked(ns.Export.of_result(result)) == files


@pytest.mark.parametrize("other", [None, png(9)], ids=["gone", "changed"])
def test_a_file_that_is_lost_is_listed_as_missing_and_not_counted(photos, tmp_path, other):
    file = tmp_path / "cats" / "0.png"
    file.write_bytes(other) if other else file.unlink()
    files = unpacked(export := ns.Export.of_images(photos.images("cats")))
    assert (len(export.files), export.size, len(export.missing)) == (1, len(png(1)), 1)
    assert list(files) == ["list.csv", "cats/1.png", "missing.csv"]
    assert b"cats/0.png" in files["missing.csv"]


def test_names_unpack_anywhere_and_replace_nothing(photos):
    names = ["..\\a.png", "=b|c.png", "=B?c.png", "list.csv"]
    export = ns.Export.of_images([replace(photos.images()[0], path=name) for name in names])
    assert list(unpacked(export))[1:] == ["_._a.png", "=b_c.png", "=B_c (2).png", "list (2).csv"]
    assert b"'=b|c.png" in export.csv


def test_awkward_names_unpack_on_this_system(photos, tmp_path):
    names = ["list.csv/a.png", "list.csv/b.png", "A.png", "a.png/b.png", "aux/CON.png"]
    names += ["\xe9.png", "e\u0301.png", "\xe9" * 127 + "x.png"]
    export = ns.Export.of_images([replace(photos.images()[0], path=name) for name in names])
    assert list(unpacked(export))[1:] == [
        *["list (2).csv/a.png", "list (2).csv/b.png", "A.png", "a (2).png/b.png", "_aux/_CON.png"],
        *["\xe9.png", "\xe9 (2).png", "\xe9" * 100 + ".png"],
    ]
    zipfile.ZipFile(io.BytesIO(export.to_zip())).extractall(tmp_path / "out")
    assert len([it for it in (tmp_path / "out").rglob("*") if it.is_file()]) == 1 + len(names)


def test_an_original_comes_before_its_recompressed_copy(photos, tmp_path):
    for name, quality in {"a.jpg": 60, "b.jpg": 95}.items():
        Image.fromarray(photo(5, kind=3)).save(tmp_path / name, quality=quality)
    photos.index()
    export = ns.Export.of_duplicates(photos.duplicates())
    assert list(unpacked(export))[1:] == ["group 1/1 b.jpg", "group 1/2 a.jpg"]


def test_too_much_for_one_zip_is_refused(photos, monkeypatch):
    monkeypatch.setattr("nearsight.export.images.LARGEST_ZIP", len(png(0)))
    with pytest.raises(ns.NearsightError, match="fewer pictures"):
        ns.Export.of_images(photos.images()).to_zip()


def test_images_are_chosen_by_name_or_by_path(photos):
    assert (photos.count(named="ÉTÉ"), photos.count("cats", "0."), photos.count(named="z")) == (
        1,
        1,
        0,
    )
    assert photos.images_at(["gone.png", "cats/1.png"]) == [photos.image("cats/1.png")]


def test_the_first_of_each_group_is_listed_as_the_best(photos):
    a, b, c = photos.images()
    table = ns.Export.of_duplicates([[b, a], [c, a]]).csv.decode("utf-8-sig")
    best = [row for row in csv.DictReader(io.StringIO(table)) if row["best"].lower() == "true"]
    assert [(row["group"], row["path"]) for row in best] == [("1", b.path), ("2", c.path)]


def test_files_sort_by_name_in_order_of_rank(photos):
    result = photos.search("cats/1.png")
    names = [name for name, _ in ns.Export.of_result(replace(result, hits=result.hits * 4)).files]
    assert (len(names), names) == (12, sorted(names))
