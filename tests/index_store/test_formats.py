"""Every version must open the stores that `make_store.py` made."""

import os
import tarfile
from pathlib import Path

import duckdb
import pytest

import nearsight as ns
from changes import edited
from nearsight.index_store import catalogue, images
from nearsight.index_store.catalogue import FORMAT, transaction
from photos import png


def unpack(version, folder, monkeypatch):
    with tarfile.open(Path(__file__).with_name(f"format-{version}.tar.xz")) as archive:
        archive.extractall(folder, filter="data")
    monkeypatch.setenv("NEARSIGHT_HOME", str(folder / "home"))


@pytest.fixture(params=range(1, FORMAT + 1))
def photos(request, tmp_path, monkeypatch):
    unpack(request.param, tmp_path, monkeypatch)
    return ns.Collection.open("photos")


def test_it_opens_whole(photos):
    assert [(it.name, it.images, it.note) for it in ns.list_collections()] == [
        ("photos", 6, "A note.")
    ]
    assert photos.categories() == {"birds": 2, "cats": 2, "wolves": 2}
    assert (photos.defaults.measure, photos.defaults.probes) == ("emd", "paper")
    assert [it.path for it in photos.skipped()] == ["empty.png"]
    assert ns.read_picture(photos.image("birds/0.png").content()).size == (48, 32)
    assert {ns.read_picture(photos.thumbnail(it)).size for it in photos.images()} == {(48, 32)}
    assert len(photos.search("cats/0.png").hits) == 6  # Its folder is away.
    [run] = photos.runs()
    results = photos.evaluation(run.id).results
    assert [(it.settings.measure, it.map) for it in results] == [("emd", 1), ("pmhd", 1)]


def test_it_has_the_tables_of_a_new_store(photos, tmp_path):
    described, questions = [], ("SHOW ALL TABLES", "FROM store")
    for home in "home", "new":
        with transaction(tmp_path / home) as db:
            described.append([db.execute(it).fetchall() for it in questions])
    assert described[0] == described[1]


def test_it_is_searchable_once_indexed(photos, tmp_path):
    report = photos.index(tmp_path / "photos")
    assert (report.added, report.unchanged) == (0, 4)
    for path in ("birds/0.png", "cats/0.png", "dogs/0.png"):
        query = ns.signature(photos.image(path).content(), "paper")
        first, second = photos.search(query, top=2).hits
        assert (first.path, second.path) == (path, path.replace("0", "1"))
        assert first.distance == pytest.approx(0, abs=1e-3)
    assert (photos.categories()["wolves"], len(photos.runs())) == (2, 1)


@pytest.mark.parametrize("removing_first", [False, True])
def test_its_removed_image_is_followed_from_the_first_rescan_on(photos, tmp_path, removing_first):
    if removing_first:
        photos.remove_images(["cats/1.png"])
    photos.index(tmp_path / "photos")
    (tmp_path / "photos/cats/2.png").rename(tmp_path / "photos/renamed.png")
    assert photos.index().added == 0
    photos.restore_images()
    assert photos.index().added == 1 + removing_first


def test_an_old_store_is_still_read_while_there_is_no_room_to_migrate_it(tmp_path, monkeypatch):
    def full(*_):
        raise duckdb.IOException("No space left on device")

    unpack(1, tmp_path, monkeypatch)
    monkeypatch.setattr(catalogue, "_migrate", full)
    assert len(ns.Collection.open("photos")) == 6
    with pytest.raises(ns.NearsightError, match="No space"):
        ns.Collection.create("more")


@pytest.mark.parametrize("photos", range(3, FORMAT + 1), indirect=True)
def test_its_trash_can_be_restored(photos):
    while items := ns.list_trash():
        ns.restore_from_trash(items[0])
    assert photos.categories() == {"birds": 2, "cats": 3, "dogs": 2}
    assert (photos.sets(), photos.count(where="taken=2019")) == ({}, 0)
    assert [len(it.content()) > 0 for it in ns.Collection.open("deleted")] == [True, True]


@pytest.mark.parametrize("photos", range(3, FORMAT + 1), indirect=True)
def test_it_has_its_fields_and_sets(photos):
    [image] = photos.images(where=["set=Poster", "taken=2019-04"])
    assert (image.path, image.fields["price"]) == ("cats/0.png", 12.5)


@pytest.mark.parametrize("photos", [1, 2], indirect=True)
def test_its_files_metadata_is_read_once_they_are_back(photos, tmp_path):
    with pytest.raises(ns.NearsightError, match="not been read from 4 "):
        photos.count(where="taken=")
    photos.index(tmp_path / "photos")
    assert photos.count(where="taken=") == 6


def test_its_removed_image_stays_removed_when_edited(photos, tmp_path):
    photos.index(tmp_path / "photos")
    file = tmp_path / "photos/cats/2.png"
    photos.index()
    file.write_bytes(edited(file.read_bytes()))
    assert photos.index().added == 0


@pytest.mark.parametrize("old", [1, 2])
def test_labels_that_waited_by_name_go_to_no_newer_file(tmp_path, monkeypatch, old):
    unpack(old, tmp_path, monkeypatch)
    with duckdb.connect(tmp_path / "home/catalogue.duckdb") as db:
        waiting = "VALUES ('cats/2.png', 'removed'), ('back.png', 'away'), ('new.png', 'away')"
        db.execute(f"INSERT INTO labels SELECT id, it.* FROM collections, ({waiting}) AS it")
    photos = ns.Collection.open("photos")
    for number, name in enumerate(["back.png", "new.png"]):
        (tmp_path / "photos" / name).write_bytes(png(number, 5))
    os.utime(tmp_path / "photos/back.png", (1, 1))
    photos.index(tmp_path / "photos")
    photos.restore_images()
    photos.index()
    found = [photos.image(it).category for it in ("cats/2.png", "back.png", "new.png")]
    assert found == ["removed", "away", None]


@pytest.mark.parametrize(
    ("waiting", "label"),
    [(["cats/2.png"], None), (["cats/2.png", "photos/cats/2.png"], "photos/cats/2.png")],
)
def test_a_removed_file_gets_no_label_of_another_sources(tmp_path, monkeypatch, waiting, label):
    unpack(2, tmp_path, monkeypatch)
    with duckdb.connect(tmp_path / "home/catalogue.duckdb") as db:
        db.execute("INSERT INTO sources SELECT id, 9, '/other', false, '' FROM collections")
        sql = "INSERT INTO labels SELECT id, it, it FROM collections, unnest($paths) AS rows(it)"
        db.execute(sql, {"paths": waiting})
    with ns.Collection.open("photos")._store.session() as session:
        assert [it.label for it in images.removed(session)] == [label]
