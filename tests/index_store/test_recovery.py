"""A damaged or missing catalogue is named, with the command that brings it back."""

import errno
import json
import os
import shlex
import subprocess
import sys
import tarfile
import time
from pathlib import Path

import duckdb
import pytest
from typer.testing import CliRunner

import nearsight as ns
from nearsight.cli import app
from nearsight.errors import StoreError
from nearsight.index_store import catalogue, recovery
from nearsight.index_store.catalogue import transaction
from nearsight.index_store.database import attached
from photos import png

BLOCK, HEADERS = 256 * 1024, 3 * 4096


@pytest.fixture
def pets():
    pets = ns.Collection.create("pets")
    pets.upload([(f"cats/{seed}.png", png(seed)) for seed in range(3)])
    pets.set_category(["cats/0.png"], "lions")
    return pets


@pytest.fixture
def file(home, pets):
    return home / "catalogue.duckdb"


@pytest.fixture
def log(file):
    """A crash has left two finished changes in the log."""
    change = "db.execute(\"UPDATE collections SET note = '{}'\")"
    code = f"db = duckdb.connect(sys.argv[1]); {change.format('a')}; {change.format('b')}"
    script = f"import duckdb, os, sys; {code}; os._exit(0)"
    subprocess.run([sys.executable, "-c", script, file], check=True)
    return file.with_name("catalogue.duckdb.wal")


@pytest.fixture
def unpack(tmp_path, monkeypatch):
    def unpack(older):
        with tarfile.open(Path(__file__).with_name(f"format-{older}.tar.xz")) as archive:
            archive.extractall(tmp_path, filter="data")
        monkeypatch.setenv("NEARSIGHT_HOME", str(tmp_path / "home"))
        return tmp_path / "home"

    return unpack


def flip(file, offset):
    with file.open("r+b") as opened:
        opened.seek(offset)
        byte = opened.read(1)[0]
        opened.seek(offset)
        opened.write(bytes([byte ^ 0xFF]))


def everything(db):
    tables = db.execute("SHOW TABLES").fetchall()
    return {name: db.execute(f"FROM {name} ORDER BY ALL").fetchall() for (name,) in tables}


def advice():
    """Doctor's one complaint, if it has any."""
    [problem] = [it.detail for it in ns.diagnose() if not it.ok] or [None]
    return problem


def follow(message):
    program, *arguments = shlex.split(message.rpartition("run: ")[2])
    done = CliRunner().invoke(app, [*arguments, "--json"], catch_exceptions=False)
    assert program == "nearsight"
    return json.loads(done.stdout)


def test_a_flipped_byte_in_the_catalogue_is_named_or_changes_nothing(home, file):
    with transaction(home) as db:
        expected = everything(db)
    size, named = file.stat().st_size, 0
    for offset in *range(0, HEADERS, 1021), 8, 12, *range(HEADERS, size, BLOCK // 3):
        flip(file, offset)
        if message := advice():
            assert f"{file} is damaged" in message
            assert message.endswith(f"run: nearsight restore {home}/catalogue.recent.duckdb")
            named += 1
        else:  # It fell in a block that is not in use.
            with transaction(home) as db:
                assert everything(db) == expected
        flip(file, offset)
    assert named > 15


def test_a_flipped_byte_anywhere_in_the_log_is_named(home, file, log):
    assert [it.note for it in ns.list_collections()] == ["b"]
    for offset in [*range(60), *range(60, log.stat().st_size - 24, 5), *range(-24, 0)]:
        flip(log, offset % log.stat().st_size)
        with pytest.raises(StoreError, match=r"is damaged.*run: nearsight restore"):
            catalogue.check(home)
        flip(log, offset % log.stat().st_size)
    flip(log, 0)
    follow(advice())
    assert ns.Collection.open("pets").categories() == {"cats": 2, "lions": 1}


@pytest.mark.parametrize("cut", [1, 13, 30, 10_000])
def test_a_log_that_was_cut_off_is_no_damage(log, cut):
    log.write_bytes(log.read_bytes()[:-cut])
    assert [it.note for it in ns.list_collections()] == ["a" if cut < 100 else ""]


COMMANDS = [
    "list",
    "search cats/0.png -c pets",
    "duplicates -c pets",
    "evaluate -c pets",
    "index -c pets",
    "remove pets",
    "backup saved.zip",
]


@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_works_or_says_how_to_recover(home, file, command, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    good, outcomes = file.read_bytes(), []
    for offset in 9, 5000, *range(HEADERS + 99, len(good), BLOCK):
        for leftover in home.glob("catalogue.[ds]*"):
            leftover.unlink()
        file.write_bytes(good)
        flip(file, offset)
        outcomes.append(CliRunner().invoke(app, command).exception)
    failures = list(filter(None, outcomes))
    assert len(failures) > 2
    assert [it for it in failures if "run: nearsight restore" not in str(it)] == []
    assert {type(it) for it in failures} == {StoreError}


@pytest.mark.parametrize("left", [None, 0, 5000, HEADERS + BLOCK // 2])
def test_a_missing_or_cut_catalogue_is_never_replaced_and_its_copy_has_all(file, left):
    file.unlink() if left is None else os.truncate(file, left)
    with pytest.raises(StoreError, match="is missing" if left is None else "is damaged"):
        ns.Collection.create("more")
    assert file.stat().st_size == left if file.exists() else left is None
    assert follow(advice())["collections"] == ["pets"]
    assert advice() is None
    pets = ns.Collection.open("pets")
    assert pets.categories() == {"cats": 2, "lions": 1}
    assert pets.search(png(1)).hits[0].path == "cats/1.png"


def test_with_no_copy_the_message_says_what_else_to_do(home, file):
    for each in home.glob("*.duckdb"):
        each.unlink()
    assert "no automatic copy" in advice()


def test_damage_that_no_command_met_spoils_neither_the_copy_nor_a_backup(home, file, tmp_path):
    ns.backup(tmp_path / "saved.zip")
    with transaction(home, write=True) as db:
        db.execute("CREATE TABLE unread AS SELECT md5(i::TEXT) FROM range(50000) numbers(i)")
    with attached(file) as db:
        blocks = "SELECT max(block_id) FROM pragma_storage_info('unread')"
        [(block,)] = db.execute(blocks).fetchall()
    kept = {it: it.read_bytes() for it in (home / recovery.RECENT, tmp_path / "saved.zip")}
    flip(file, HEADERS + block * BLOCK + 99)
    with transaction(home, write=True):
        pass
    for change in lambda: ns.Collection.create("more"), lambda: ns.backup(tmp_path / "saved.zip"):
        with pytest.raises(StoreError, match="is damaged"):
            change()
    assert {it: it.read_bytes() for it in kept} == kept
    assert len(ns.Collection.open("pets")) == 3
    follow(advice())
    ns.Collection.create("more")


def test_a_large_catalogue_is_copied_only_now_and_then(home, pets, monkeypatch):
    def copied_names():
        with attached(home / recovery.RECENT) as db:
            return db.execute("SELECT name FROM collections").fetchall()

    monkeypatch.setattr(recovery, "_SMALL_BYTES", -300e6)
    pets.rename("animals")
    assert copied_names() == [("pets",)]
    os.utime(home / recovery.RECENT, (time.time() - 3600,) * 2)
    ns.list_collections()  # Reading is enough to catch up.
    assert copied_names() == [("animals",)]


@pytest.mark.parametrize("older", range(1, catalogue.FORMAT))
def test_an_old_store_is_read_whole_while_there_is_no_room_for_a_copy(older, unpack, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    home = unpack(older)
    before = (home / "catalogue.duckdb").read_bytes()
    monkeypatch.setattr(recovery.shutil, "copyfile", full)
    assert ns.Collection.open("photos").categories() == {"birds": 2, "cats": 2, "wolves": 2}
    with pytest.raises(StoreError, match="No space"):
        ns.Collection.create("more")
    assert (home / "catalogue.duckdb").read_bytes() == before


def test_a_copy_is_taken_before_a_migration_and_can_be_restored(unpack):
    home = unpack(1)
    ns.Collection.open("photos").rename("renamed")
    copy = home / "catalogue.format-1.duckdb"
    with duckdb.connect(copy, read_only=True) as db:
        assert db.execute("SELECT format FROM store").fetchall() == [(1,)]
    assert ns.restore(copy).collections == ["photos"]
    assert ns.Collection.open("photos").categories() == {"birds": 2, "cats": 2, "wolves": 2}
