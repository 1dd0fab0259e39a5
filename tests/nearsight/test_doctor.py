import json
import os
import shutil
import subprocess
import sys

import pytest
from typer.testing import CliRunner

import nearsight as ns
from nearsight.cli import app
from photos import png, write_photos


@pytest.fixture
def photos(tmp_path):
    write_photos(tmp_path / "photos", {"cats": 1})
    photos = ns.Collection.create("photos")
    photos.index(tmp_path / "photos")
    return photos


def problems():
    done = CliRunner().invoke(app, ["doctor", "--json"])
    said = json.loads(done.stdout)
    found = [finding["detail"] for finding in said["findings"] if not finding["ok"]]
    assert (done.exit_code, said["ok"]) == ((1, False) if found else (0, True))
    return found


def test_a_healthy_store_and_the_device_are_described(photos):
    details = {finding.subject: finding.detail for finding in ns.diagnose()}
    assert details["Device"].startswith(ns.device().name)
    assert (details["Collection photos"], problems()) == ("1 image, signatures intact", [])


def test_damage_is_named_and_the_next_index_mends_it(photos, home):
    file = next(home.glob("collections/*/signatures/*.npy"))
    file.write_bytes(file.read_bytes()[:-1])
    [problem] = problems()
    assert str(file) in problem
    photos.index()
    assert problems() == []


def test_a_missing_source_and_another_pipeline_are_named(photos, tmp_path):
    shutil.rmtree(tmp_path / "photos")
    photos._store.update(pipeline=0)
    outdated, missing = problems()
    assert "another version" in outdated
    assert str(tmp_path / "photos") in missing


def test_indexing_that_was_cut_off_is_named_until_it_is_finished(photos):
    def stop(_):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        photos.upload([("new.png", png(9))], stop)
    assert problems() == ["Indexing is unfinished; index it again."]
    photos.index()
    assert problems() == []


def test_an_unusable_catalogue_is_a_finding(home):
    (home / "catalogue.duckdb").write_text("nonsense")
    [problem] = problems()
    assert "catalogue.duckdb" in problem


def test_a_mistake_in_the_device_setting_is_a_finding():
    command = [sys.executable, "-m", "nearsight", "doctor", "--json"]
    done = subprocess.run(command, env=os.environ | {"NEARSIGHT_DEVICE": "x"}, capture_output=True)
    [problem] = [it for it in json.loads(done.stdout)["findings"] if not it["ok"]]
    assert "NEARSIGHT_DEVICE" in problem["detail"]


def test_uploads_that_a_restored_catalogue_does_not_know_are_named(home, tmp_path):
    ns.Collection.create("first").upload([("0.png", png(0))])
    shutil.copy(home / "catalogue.duckdb", tmp_path / "older.duckdb")
    ns.Collection.create("later").upload([("1.png", png(1))])
    ns.Collection.open("first").delete()
    assert all(finding.ok for finding in ns.diagnose())
    ns.restore(tmp_path / "older.duckdb")
    [problem] = [finding.detail for finding in ns.diagnose() if not finding.ok]
    assert str(next(home.rglob("1.png")).parent) in problem
