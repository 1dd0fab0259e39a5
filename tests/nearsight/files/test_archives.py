import errno
import io
import os
import shutil
import stat
import warnings
import zipfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from nearsight.errors import NearsightError
from nearsight.files import archives
from nearsight.files.archives import save_upload, unpack

JPEG = b"\xff\xd8\xff\xe0 and so on"


def zipped(*entries, compression=zipfile.ZIP_STORED):
    file = io.BytesIO()
    with (
        zipfile.ZipFile(file, "w", compression) as archive,
        warnings.catch_warnings(action="ignore"),
    ):
        for entry in entries:
            archive.writestr(*(entry if isinstance(entry, tuple) else (entry, JPEG)))
    return file


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def test_one_wrapping_folder_and_junk_are_dropped(tmp_path):
    archive = zipped(
        *("w/", "w/cats/1.jpg", "w\\dogs\\1.jpg", "w/bare", "__MACOSX/w/._1.jpg", ".DS_Store"),
        *(("w/labels.csv", b"path,category"), ("w/setup.exe", b"MZ")),
    )
    assert unpack(archive, tmp_path).skipped == []
    pictures = dict.fromkeys(["cats/1.jpg", "dogs/1.jpg", "bare"], JPEG)
    assert contents(tmp_path) == pictures | {"labels.csv": b"path,category"}


@pytest.mark.parametrize("paths", [["cats/1.jpg", "dogs/1.jpg"], ["1.jpg"], ["a/1.jpg", "🐈.jpg"]])
def test_other_layouts_are_kept(tmp_path, paths):
    unpack(zipped(*paths), tmp_path)
    assert set(contents(tmp_path)) == set(paths)


@pytest.mark.parametrize(
    ("name", "encoding"), [("Größe.jpg", "cp437"), ("año.jpg", "utf-8"), ("猫.jpg", "utf-8")]
)
def test_names_without_the_utf8_flag_are_read(tmp_path, name, encoding):
    raw = name.encode(encoding)
    data = zipped("x" * len(raw)).getvalue().replace(b"x" * len(raw), raw)
    unpack(io.BytesIO(data), tmp_path)
    assert contents(tmp_path) == {name: JPEG}


def test_nothing_lands_outside_the_destination(tmp_path):
    link = zipfile.ZipInfo("link.jpg")
    link.external_attr = stat.S_IFLNK << 16
    absolute = f"{tmp_path.as_posix()}/absolute.jpg"
    archive = zipped("../a.jpg", "b\\..\\..\\b.jpg", "C:\\c.jpg", absolute, (link, b".."))
    skipped = unpack(archive, tmp_path / "in").skipped
    assert len(skipped) == 3
    assert [path.name for path in tmp_path.iterdir()] == ["in"]
    assert {Path(path).name for path in contents(tmp_path)} == {"c.jpg", "absolute.jpg"}


def test_a_bad_entry_is_skipped_and_the_rest_unpacked(tmp_path):
    archive = zipped(
        *("locked.jpg", ("damaged.jpg", b"original"), "a.cr2", "inner.zip", "n" * 300 + ".jpg"),
        *("good.jpg", "good.jpg/under.jpg"),
    )
    data = bytearray(archive.getvalue().replace(b"original", b"tampered"))
    data[data.index(b"PK\x01\x02") + 8] |= 1
    skipped = unpack(io.BytesIO(data), tmp_path).skipped
    words = ["password", "damaged", "RAW", "archive inside", "name cannot", "name cannot"]
    assert all(word in item.reason for word, item in zip(words, skipped, strict=True))
    assert contents(tmp_path) == {"good.jpg": JPEG}


def test_duplicates_are_numbered_and_unpacking_again_changes_nothing(tmp_path):
    archive = zipped(("a.jpg", b"1"), ("a.jpg", b"2"), ("a.jpg", b"1"))
    for _ in range(2):
        assert unpack(archive, tmp_path).skipped == []
        assert contents(tmp_path) == {"a.jpg": b"1", "a (2).jpg": b"2"}


@pytest.mark.parametrize(
    ("limit", "message"),
    [("ENTRY_LIMIT", "entries"), ("UNPACKED_BYTES_LIMIT", "GB"), ("_HARMLESS_BYTES", "its size")],
)
def test_limits_are_checked_before_writing(tmp_path, monkeypatch, limit, message):
    monkeypatch.setattr(archives, limit, 1)
    archive = zipped("a.jpg", ("b.jpg", bytes(10**6)), compression=zipfile.ZIP_DEFLATED)
    with pytest.raises(NearsightError, match=message):
        unpack(archive, tmp_path)
    assert not contents(tmp_path)


def test_a_cut_off_or_missing_archive_is_a_plain_error(tmp_path):
    for archive in (io.BytesIO(zipped("a.jpg").getvalue()[:-30]), tmp_path / "missing.zip"):
        with pytest.raises(NearsightError, match="archive"):
            unpack(archive, tmp_path)


def test_a_full_disk_stops_the_work_and_leaves_no_half_file(tmp_path, monkeypatch):
    def fill(source, target):
        target.write(b"half")
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(shutil, "copyfileobj", fill)
    with pytest.raises(NearsightError, match="No space left"):
        unpack(zipped("a.jpg"), tmp_path)
    assert not contents(tmp_path)


def test_uploads_never_overwrite(tmp_path):
    saved = [save_upload("cats\\a.jpg", data, tmp_path) for data in (b"1", b"2", b"1", b"2")]
    assert saved == ["cats/a.jpg", "cats/a (2).jpg"] * 2
    assert contents(tmp_path) == {"cats/a.jpg": b"1", "cats/a (2).jpg": b"2"}


def test_simultaneous_uploads_of_one_name_are_all_kept(tmp_path):
    files = [bytes([n]) for n in range(16)]
    with ThreadPoolExecutor(8) as pool:
        saved = list(pool.map(lambda data: save_upload("a.jpg", data, tmp_path), files))
    assert contents(tmp_path) == dict(zip(saved, files, strict=True))


@pytest.mark.parametrize("name", ["", "../a.jpg", "a/../../b.jpg", "d/" * 65 + "a.jpg"])
def test_an_upload_with_an_unusable_path_is_refused(tmp_path, name):
    with pytest.raises(NearsightError):
        save_upload(name, JPEG, tmp_path / "in")
    assert not contents(tmp_path)


@pytest.mark.skipif(os.name != "posix", reason="needs links")
def test_an_upload_is_not_written_through_a_link(tmp_path):
    (tmp_path / "in").mkdir()
    (tmp_path / "in/out").symlink_to(tmp_path)
    with pytest.raises(NearsightError, match="leads out"):
        save_upload("out/a.jpg", JPEG, tmp_path / "in")


def test_an_upload_is_on_disk_before_it_has_its_name(tmp_path, monkeypatch):
    flushed = []
    monkeypatch.setattr(os, "fsync", lambda _: flushed.append(contents(tmp_path)))
    save_upload("a.jpg", JPEG, tmp_path)
    [[(name, content)]] = map(dict.items, flushed)
    assert (name.startswith("."), content) == (True, JPEG)
