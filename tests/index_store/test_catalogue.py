import os
import subprocess
import sys

import duckdb
import numpy as np
import pytest

from nearsight.errors import StoreError
from nearsight.index_store import collections, records
from nearsight.index_store.catalogue import FORMAT, transaction


def names(home):
    return [header.name for header, _ in collections.listing(home)]


def test_a_newer_format_is_refused_with_no_byte_changed(home):
    store = collections.create(home, "photos", 1)
    with transaction(home, write=True) as db:
        db.execute(f"UPDATE store SET format = {FORMAT + 1}")

    def contents():
        return {file: file.is_file() and file.read_bytes() for file in home.rglob("*")}

    before = contents()
    uses = names, lambda it: collections.create(it, "more", 1), lambda _: store.update(note="x")
    for use in uses:
        with pytest.raises(StoreError, match="upgrade Nearsight"):
            use(home)
    assert contents() == before


@pytest.mark.parametrize("content", [b"", b"not a database" * 999, None])
def test_a_file_that_is_no_catalogue_is_named_and_left(home, content):
    file = home / "catalogue.duckdb"
    if content is None:
        duckdb.connect(file).close()
    else:
        file.write_bytes(content)
    before = file.read_bytes()
    with pytest.raises(StoreError, match=r"catalogue\.duckdb is damaged"):
        collections.create(home, "photos", 1)
    assert file.read_bytes() == before


def test_a_failed_transaction_leaves_nothing(home):
    store = collections.create(home, "photos", 1)

    def fail():
        with store.session(write=True) as session:
            records.write(session, "recipe", {"digest": np.ones(3)})
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        fail()
    with store.session() as session:
        assert records.batches(session) == []
        records.sweep(session)
    assert not list(store.folder.rglob("*.npy"))


def test_arrays_come_back_as_they_were_stored(home):
    store = collections.create(home, "photos", 1)
    arrays = {"a": np.eye(3, dtype="f4"), "b": np.ones((1, 3), "f4")}
    with store.session(write=True) as session:
        records.write(session, "it's", arrays)
        records.write(session, "it's", {"a": np.zeros((1, 3))})  # The first stays.
        found = records.stored(session, "it's", "abc")
    read = dict(zip(found, records.read(store.folder, found.values()), strict=True))
    np.testing.assert_equal(read, arrays)


@pytest.mark.parametrize("name", ["it's here", "写真 [1]*"])
def test_the_store_can_be_in_any_folder(tmp_path, name):
    collections.create(tmp_path / name, "photos", 1)
    assert names(tmp_path / name) == ["photos"]
    assert [it.name for it in tmp_path.iterdir()] == [name]


def test_a_second_writer_is_told_and_readers_go_on(home):
    store = collections.create(home, "photos", 1)
    with store.sole_writer():
        with pytest.raises(StoreError, match='"photos" is being indexed'), store.sole_writer():
            pass
        assert names(home) == ["photos"]


def test_headers_are_read_again_only_after_a_write(home, monkeypatch):
    store, opened = collections.create(home, "photos", 1), []
    monkeypatch.setattr(
        collections, "transaction", lambda *how: opened.append(how) or transaction(*how)
    )
    assert [store.header().name for _ in range(3)] == ["photos"] * 3
    assert len(opened) == 1
    change = "collections.find(Path(sys.argv[1]), 'photos').update(name='renamed')"
    imports = "import sys; from pathlib import Path; from nearsight.index_store import collections"
    before = (home / "catalogue.duckdb").stat()
    subprocess.run([sys.executable, "-c", f"{imports}; {change}", home], check=True)
    os.utime(home / "catalogue.duckdb", ns=(before.st_atime_ns, before.st_mtime_ns))  # As on FAT.
    assert store.header().name == "renamed"
    assert collections.find(home, "photos") is None
