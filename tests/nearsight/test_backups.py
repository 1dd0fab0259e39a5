import errno
import itertools
import json
import shutil
import sys
import zipfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from typer.testing import CliRunner

import nearsight as ns
from nearsight.cli import app
from nearsight.index_store import backups
from nearsight.index_store.backups import MANIFEST, kept_files
from nearsight.index_store.catalogue import FORMAT
from nearsight.index_store.database import attached
from nearsight.server.access import store_token
from photos import png, write_photos


@pytest.fixture
def pets():
    pets = ns.Collection.create("pets")
    pets.upload([(f"derived/{seed}.png", png(seed)) for seed in range(3)])
    pets.set_category(["derived/0.png"], "lions")
    return pets


@pytest.fixture
def saved(pets, tmp_path):
    return ns.backup(tmp_path / "saved.zip").file


def state():
    """Every picture of every collection. Reading one checks it against its digest."""
    assert [it.detail for it in ns.diagnose() if not it.ok] == []
    opened = {it.name: ns.Collection.open(it.name) for it in ns.list_collections()}
    return {
        name: [(it.path, it.category, it.content()) for it in collection.images()]
        for name, collection in opened.items()
    }


def rewritten(saved, change):
    """A backup whose members, by name, have been through `change`."""
    with zipfile.ZipFile(saved) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    manifest = json.loads(members[MANIFEST])
    change(members, manifest)
    with zipfile.ZipFile(saved, "w") as archive:
        for name, content in (members | {MANIFEST: json.dumps(manifest)}).items():
            archive.writestr(name, content)
    return saved


def test_a_backup_restores_whole_into_another_store(home, pets, tmp_path, monkeypatch):
    write_photos(tmp_path / "photos", {"dogs": 2})
    ns.Collection.create("photos").index(tmp_path / "photos")
    ns.Collection.create("empty")
    token, before, file = store_token(home), state(), tmp_path / "saved.zip"
    made = json.loads(CliRunner().invoke(app, ["backup", str(file), "--json"]).stdout)
    assert made == {"file": str(file), "size": file.stat().st_size, "collections": sorted(before)}
    assert token.encode() not in file.read_bytes()
    assert sys.platform == "win32" or file.stat().st_mode & 0o777 == 0o600
    monkeypatch.setenv("NEARSIGHT_HOME", str(tmp_path / "other"))
    done = json.loads(CliRunner().invoke(app, ["restore", str(file), "--json"]).stdout)
    assert done == {"file": str(file), "collections": sorted(before), "replaced": None}
    assert not list(tmp_path.glob("other/collections/*/derived"))
    assert dict(kept_files(tmp_path / "other")) == dict(kept_files(home))
    assert state() == before
    assert ns.Collection.open("pets").search(png(1)).hits[0].path == "derived/1.png"


def test_what_is_restored_shows_at_once_and_can_be_undone(pets, saved):
    before = state()
    pets.set_category(["derived/1.png"], "tigers")
    ns.Collection.create("later").upload([("a.png", png(7))])
    after, seen = state(), pets.revision
    replaced = ns.restore(saved).replaced
    # With the backup's own revision, this change would reach one that the process has cached.
    pets.set_category(["derived/1.png"], "pumas")
    assert pets.revision != seen
    assert pets.categories() == {"derived": 1, "lions": 1, "pumas": 1}
    ns.restore(saved)
    assert state() == before
    ns.restore(replaced)
    assert state() == after


def test_changes_made_during_a_backup_leave_it_consistent(pets, tmp_path):
    def meddle(progress):
        if progress.done == progress.total:
            pets.remove_images(["derived/1.png", "derived/2.png"])
            pets.upload([("derived/1.png", png(8, size=(50, 50))), ("new.png", png(9))])

    file = ns.backup(tmp_path / "saved.zip", meddle).file
    expected = state()
    ns.restore(file)
    assert state() == expected
    assert len(expected["pets"]) == 3


def test_an_upload_that_moves_to_the_trash_during_the_last_listing_is_kept(pets, home, monkeypatch):
    [folder] = home.glob("collections/*")
    listings = itertools.count()

    def listing(home, inside=""):
        found = list(kept_files(home, inside))
        if not inside and next(listings) == 2:  # The first under the lock sees it in neither place.
            (folder / "trash/item").mkdir(parents=True)
            (folder / "uploads/derived/1.png").rename(folder / "trash/item/1.png")
            found = [it for it in found if not it[0].endswith("1.png")]
        return found

    monkeypatch.setattr(backups, "kept_files", listing)
    ns.restore(ns.backup(home / "saved.zip").file)
    assert (folder / "trash/item/1.png").read_bytes() == png(1)


def test_the_trash_is_backed_up_too(pets, tmp_path):
    before = state()
    pets.remove_images(["derived/1.png"])
    pets.delete()
    ns.backup(tmp_path / "saved.zip")
    ns.empty_trash()
    ns.restore(tmp_path / "saved.zip")
    for _ in range(2):
        ns.restore_from_trash(ns.list_trash()[0])
    assert state() == before


def test_backups_made_beside_a_busy_writer_each_restore(pets, tmp_path, monkeypatch):
    def churn():
        for seed in range(10, 16):
            pets.upload([("busy.png", png(seed)), (f"{seed}.png", png(seed, kind=1))])
            pets.remove_images(["busy.png"])

    files = []
    with ThreadPoolExecutor(1) as pool:
        writing = pool.submit(churn)
        while not writing.done() and len(files) < 8:
            files.append(ns.backup(tmp_path / f"{len(files)}.zip").file)
        writing.result()
    monkeypatch.setenv("NEARSIGHT_HOME", str(tmp_path / "other"))
    for file in files:
        ns.restore(file)
        ns.Collection.open("pets").index()  # Finishes what was under way.
        assert len(state()["pets"]) >= 3


@pytest.mark.parametrize("fault", [KeyboardInterrupt(), OSError(errno.ENOSPC, "No space")])
def test_a_backup_that_is_cut_off_leaves_the_earlier_one(saved, fault):
    def fail(_):
        raise fault

    earlier = saved.read_bytes()
    with pytest.raises((KeyboardInterrupt, ns.NearsightError)):
        ns.backup(saved, fail)
    assert (list(saved.parent.iterdir()), saved.read_bytes()) == ([saved], earlier)


def test_a_backup_replaces_nothing_but_a_backup(home, saved, tmp_path, monkeypatch):
    [picture] = write_photos(tmp_path / "photos", {"": 1})
    other = Path(shutil.make_archive(tmp_path / "photos", "zip", tmp_path / "photos"))
    kept = {file: file.read_bytes() for file in (picture, other, home / "catalogue.duckdb")}
    for place in *kept, tmp_path, home / "collections/a.zip", tmp_path / "gone/a.zip", None:
        with pytest.raises(ns.NearsightError):
            ns.backup(place)
    kept[saved] = ns.backup(saved).file.read_bytes()
    monkeypatch.setenv("NEARSIGHT_HOME", str(tmp_path / "mistyped"))
    with pytest.raises(ns.NearsightError, match="no collection"):
        ns.backup(saved)
    assert {file: file.read_bytes() for file in kept} == kept


@pytest.mark.long
def test_a_damaged_backup_is_refused_or_restores_the_same(home, saved):
    before, good, refused = state(), saved.read_bytes(), 0
    with zipfile.ZipFile(saved) as archive:
        starts = [it.header_offset + step for it in archive.infolist() for step in (0, 30, 200)]
    for offset in *starts, *range(len(good) - 900, len(good), 37):
        saved.write_bytes(good[:offset] + bytes([good[offset] ^ 0xFF]) + good[offset + 1 :])
        try:
            ns.restore(saved)
        except ns.NearsightError:
            refused += 1
        assert state() == before
    assert refused > len(starts) * 0.9
    assert not (home / "restore.draft").exists()


@pytest.mark.parametrize("content", [b"", b"words", b"12345678DUCK", png(0), None])
def test_what_is_no_backup_is_refused(home, pets, tmp_path, content):
    if content is not None:
        (tmp_path / "file").write_bytes(content)
    for place in tmp_path / "file", tmp_path:
        with pytest.raises(ns.NearsightError, match=r"no Nearsight backup|no file|holds no"):
            ns.restore(place)
    assert not (home / "replaced").exists()


@pytest.mark.parametrize(
    "name", ["../out", "collections/../../out", "{}/out", "token", "collections"]
)
def test_a_backup_writes_nothing_outside_the_stores_own_folders(home, saved, name):
    def add(_, manifest):
        manifest["files"][name.format(home)] = manifest["files"]["catalogue.duckdb"]

    with pytest.raises(ns.NearsightError, match="no Nearsight backup"):
        ns.restore(rewritten(saved, add))
    assert not (home / "out").exists()


def test_a_backup_from_a_later_version_is_refused(home, saved, tmp_path):
    later = Path(shutil.copy(home / "catalogue.duckdb", tmp_path))
    with attached(later, write=True) as db:
        db.execute(f"UPDATE store SET format = {FORMAT + 1}")
    for change in (
        lambda members, _: members.update({later.name: later.read_bytes()}),
        lambda _, manifest: manifest.update(version=2),
    ):
        with pytest.raises(ns.NearsightError, match="upgrade Nearsight"):
            ns.restore(rewritten(saved, change))
    assert not (home / "replaced").exists()


def test_a_restore_is_refused_while_a_collection_is_indexed(pets, saved):
    refusals = []

    def attempt(_):
        if not refusals:
            with pytest.raises(ns.NearsightError, match="being indexed") as refusal:
                ns.restore(saved)
            refusals.append(refusal)

    pets.upload([("new.png", png(9))], attempt)
    assert (len(refusals), len(pets)) == (1, 4)


def test_a_restore_cut_off_at_any_step_gives_the_old_store_or_the_new(home, pets, saved):
    new, rename, outcomes = state(), Path.rename, []
    for last_step in range(20):
        pets.upload([("new.png", png(9))])
        old, steps = state(), iter(range(last_step))

        def cut_off(path, to, steps=steps):
            if next(steps, None) is None:
                raise KeyboardInterrupt
            return rename(path, to)

        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(Path, "rename", cut_off)
            try:
                ns.restore(saved)
                break
            except KeyboardInterrupt:
                pass
        outcomes.append([old, new].index(state()))
    assert outcomes == [0, 1, 1, 1, 1, 1, 1]
    for replaced in list(home.glob("replaced/*")):
        ns.restore(replaced)
        assert state() == old
