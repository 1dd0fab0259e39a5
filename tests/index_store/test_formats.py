"""Every version must open the stores that `make_store.py` made."""

import tarfile
from pathlib import Path

import duckdb
import pytest

import nearsight as ns
from nearsight.index_store import catalogue
from nearsight.index_store.catalogue import FORMAT, transaction


@pytest.fixture(params=range(1, FORMAT + 1))
def photos(request, tmp_path, monkeypatch):
    with tarfile.open(Path(__file__).with_name(f"format-{request.param}.tar.xz")) as archive:
        archive.extractall(tmp_path, filter="data")
    monkeypatch.setenv("NEARSIGHT_HOME", str(tmp_path / "home"))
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

    with tarfile.open(Path(__file__).with_name("format-1.tar.xz")) as archive:
        archive.extractall(tmp_path, filter="data")
    monkeypatch.setenv("NEARSIGHT_HOME", str(tmp_path / "home"))
    monkeypatch.setattr(catalogue, "_migrate", full)
    assert len(ns.Collection.open("photos")) == 6
    with pytest.raises(ns.NearsightError, match="No space"):
        ns.Collection.create("more")
