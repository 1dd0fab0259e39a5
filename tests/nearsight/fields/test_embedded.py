"""What files say of themselves, as fields of a collection and in its exports."""

import csv
import io
import zipfile

import pytest

import nearsight as ns
from nearsight.files.metadata.erasing import without_position
from photos import png
from tagging import FROM_EXIF, FROM_XMP, POSITION, tagged


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "pictures/trips").mkdir(parents=True)
    (tmp_path / "pictures/trips/a.jpg").write_bytes(tagged())
    (tmp_path / "pictures/b.png").write_bytes(png(1))
    return tmp_path / "pictures"


def as_if_indexed_before_fields(photos):
    with photos._store.session(write=True) as session:
        session.run("DELETE FROM metadata")
        session.mark_changed()


def table(content):
    return list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"))))


def test_indexing_stores_them_and_a_labels_file_comes_first(photos, folder):
    folder.rename(folder.with_name("away"))
    image = photos.image("trips/a.jpg")
    assert (image.fields.items() >= (FROM_EXIF | FROM_XMP).items(), image.gps) == (True, POSITION)
    assert photos.count(where=["camera~nikon", "rating>=4", "latitude<0"], text="süd") == 1
    item = photos.set_field(image, "keywords", "own")
    assert photos.field_values("keywords") == {"own": 1}
    ns.restore_from_trash(item)
    assert photos.field_values("keywords") == {"Boats, old": 1, "sea": 1}


def test_an_earlier_collection_gets_them_on_first_use(photos):
    as_if_indexed_before_fields(photos)
    assert (photos.fields_are_read(), photos.image("trips/a.jpg").fields["rating"]) == (False, 4)
    assert (photos.count(where="taken=2019"), photos.fields_are_read()) == (1, True)
    as_if_indexed_before_fields(photos)
    assert (photos.index().added, photos.fields_are_read()) == (0, True)


@pytest.mark.parametrize("other", [None, png(2)], ids=["away", "changed"])
def test_no_test_is_answered_for_a_file_that_cannot_be_read(photos, folder, other):
    as_if_indexed_before_fields(photos)
    file = folder / "trips/a.jpg"
    file.write_bytes(other) if other else file.unlink()
    with pytest.raises(ns.NearsightError, match="not been read from 1 of the pictures"):
        photos.count(where="taken!=2019")
    assert (photos.count(where=["taken=", "folder="]), photos.fields_are_read()) == (1, True)
    assert len(photos.images(sort="taken", text=".")) == 2
    file.write_bytes(tagged())
    assert photos.count(where="taken=2019") == 1


def test_exports_have_positions_only_if_asked(photos, folder):
    photos.import_labels(b"path,GPS Lat,lng\nb.png,-33.85,151.2")
    result = photos.search("b.png")
    plain, asked = (ns.Export.of_images(photos.images(), gps=it) for it in (False, True))
    texts = [plain.csv, result.to_csv(), photos.labels_csv(), str(result.to_dict()).encode()]
    texts.append(ns.Export.of_duplicates([photos.images()]).csv)
    assert [it for it in texts if b"33.85" in it or b"151.2" in it] == []
    assert [(it["latitude"], it["lng"]) for it in table(asked.csv)] == [
        ("", "151.2"),
        ("-33.8534294", ""),
    ]
    files = [zipfile.ZipFile(io.BytesIO(it.to_zip())).read("trips/a.jpg") for it in (plain, asked)]
    assert files == [without_position(tagged()), tagged()] != [tagged()] * 2
    assert (folder / "trips/a.jpg").read_bytes() == tagged()


def test_an_exported_list_brings_no_fields_of_its_own_making(photos):
    exports = ns.Export.of_images(photos), ns.Export.of_result(photos.search("b.png"))
    for export in *exports, ns.Export.of_duplicates([photos.images()]):
        assert set(photos.import_labels(export.csv).fields) == {*FROM_EXIF, *FROM_XMP}


def test_a_folder_is_written_by_split_and_category(photos, folder, tmp_path):
    photos.upload({"c/A.JPG": png(2), "gone.png": png(3)})
    photos.import_labels(b"path,category,split\ntrips/a.jpg,../up,train\nc/A.JPG,../up,train")
    photos.image("gone.png").file.unlink()
    report = photos.export(out := tmp_path / "out", link=True)
    assert (report.exported, report.linked, report.positions_erased) == (3, 1, 1)
    assert [it.path for it in report.skipped] == ["gone.png"]
    rows = table((out / "labels.csv").read_bytes())
    assert {it["path"]: (it["original"], (out / it["path"]).read_bytes()) for it in rows} == {
        "b.png": ("b.png", png(1)),
        "train/__/up/A.JPG": ("c/A.JPG", png(2)),
        "train/__/up/a (2).jpg": ("trips/a.jpg", without_position(tagged())),
    }
    assert (out / "b.png").readlink() == folder / "b.png"


def test_a_folder_export_overwrites_nothing(photos, folder, tmp_path, home):
    assert photos.export(tmp_path / "out", "rating=4", gps=True).exported == 1
    assert (tmp_path / "out/trips/a.jpg").read_bytes() == tagged()
    for place, where, words in [
        (tmp_path / "out", (), "nothing is overwritten"),
        (folder / "out", (), "one of the collection's sources"),
        (home / "out", (), "is the store"),
        (tmp_path / "out/labels.csv/new", (), "cannot be written"),
        (tmp_path / "new", "rating=1", "no pictures"),
    ]:
        with pytest.raises(ns.NearsightError, match=words):
            photos.export(place, where)
    assert not (tmp_path / "new").exists()
