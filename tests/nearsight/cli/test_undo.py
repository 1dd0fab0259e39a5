"""`nearsight trash` and `nearsight sources`, and how `list` shows unfinished work."""

import shutil

import pytest

import nearsight as ns
from changes import labels, stop
from photos import png, write_photos


@pytest.fixture
def folder(tmp_path):
    write_photos(tmp_path / "photos", {"cats": 2}, (24, 16))
    return tmp_path / "photos"


def test_a_removed_collection_is_listed_restored_and_destroyed(run, photos, monkeypatch):
    monkeypatch.setattr("sys.stderr.isatty", lambda: True)
    hint = run("remove photos").err
    [item] = run("trash --json").json["trash"]
    assert f"--restore {item['id']}" in hint
    assert item["summary"] in run("trash").out
    assert run("trash --json --restore", item["id"]).json["collection"] == "photos"
    assert (len(photos), run("trash --restore", item["id"]).code) == (2, 1)
    run("remove photos")
    assert run("trash --empty --restore x").code == run("trash x").code == 2
    assert len(run("trash --empty --json").json["emptied"]) == 1
    assert "empty" in run("trash").out


def test_index_says_how_to_undo_its_labels(run, photos, tmp_path):
    (tmp_path / "labels.csv").write_bytes(labels("0.png,lions"))
    run("trash --restore", run("index -c photos --labels labels.csv").err.split()[-1])
    assert (photos.categories(), ns.list_trash()) == ({"cats": 2}, [])


def test_a_source_is_listed_relocated_and_dropped(run, photos, folder):
    new = shutil.move(folder, folder.with_name("new"))
    assert "missing" in run("sources -c photos").out
    assert run("sources -c photos --json --relocate photos new").json["unchanged"] == 2
    assert run("sources -c photos --json").json == {"sources": [str(new)]}
    assert "--restore" in run("sources -c photos --drop new").out
    assert (len(photos), len(list(new.rglob("*.png")))) == (0, 2)


def test_list_says_that_indexing_is_unfinished(run, photos):
    with pytest.raises(KeyboardInterrupt):
        photos.upload([("a.png", png(5)), ("b.png", png(6))], stop)
    assert "unfinished" in run("list").out
    run("index -c photos")
    assert [it["unfinished"] for it in run("list --json").json["collections"]] == [False]
