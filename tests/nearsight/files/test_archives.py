import contextlib
import errno
import io
import os
import random
import shutil
import stat
import struct
import tarfile
import warnings
import zipfile
import zlib
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import pytest

from nearsight.errors import NearsightError, StoreError
from nearsight.files import archives
from nearsight.files.archives import save_upload, unpack
from nearsight.files.folders import Skipped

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


def tarred(*entries, compression="gz"):
    """An entry is a name, a name and its content, or a name, a kind of link and its target."""
    with tarfile.open(fileobj=(file := io.BytesIO()), mode=f"w:{compression}") as archive:
        for name, *rest in (it if isinstance(it, tuple) else (it, JPEG) for it in entries):
            member = tarfile.TarInfo(name)
            if rest[1:]:
                member.type, member.linkname = rest
            else:
                member.size = len(rest[0])
            archive.addfile(member, None if rest[1:] else io.BytesIO(rest[0]))
    return file


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def test_one_wrapping_folder_and_junk_are_dropped(tmp_path):
    archive = zipped(
        *("w/", "w/cats/1.jpg", "w\\dogs\\1.jpg", "w/bare", "__MACOSX/w/._1.jpg", ".DS_Store"),
        *(("w/labels.csv", b"path,category"), ("w/setup.exe", b"MZ")),
    )
    _, skipped, wrapper, _ = unpack(archive, tmp_path)
    assert skipped == [Skipped("setup.exe", "The file is not a picture or a labels file.")]
    assert wrapper == "w"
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
        *("locked.jpg", ("damaged.jpg", b"original"), "a.svg", "inner.zip", "n" * 300 + ".jpg"),
        *("good.jpg", "good.jpg/under.jpg"),
    )
    data = bytearray(archive.getvalue().replace(b"original", b"tampered"))
    data[data.index(b"PK\x01\x02") + 8] |= 1
    skipped = unpack(io.BytesIO(data), tmp_path).skipped
    words = ["password", "damaged", "vector", "archive inside", "name cannot", "name cannot"]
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
@pytest.mark.parametrize("pack", [tarred, partial(zipped, compression=zipfile.ZIP_DEFLATED)])
def test_limits_are_checked_before_writing(tmp_path, monkeypatch, limit, message, pack):
    monkeypatch.setattr(archives, limit, 1)
    archive = pack("a.jpg", ("b.jpg", bytes(10**6)))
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
    with pytest.raises(StoreError, match="No space left"):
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


@pytest.mark.parametrize("pack", [zipped, tarred])
def test_a_readme_and_labels_beside_the_one_folder_do_not_keep_it(tmp_path, pack):
    archive = pack("p/beach/1.jpg", "p/horses/2.jpg", ("README", b"Hello"), ("labels.csv", b"path"))
    assert [it.path for it in unpack(archive, tmp_path, "").skipped] == ["README"]
    assert set(contents(tmp_path)) == {"beach/1.jpg", "horses/2.jpg", "labels.csv"}


def test_other_programs_folders_are_counted(tmp_path):
    archive = zipped("a/1.jpg", "#snapshot/a/1.jpg", "P.photoslibrary/resources/1.jpg")
    skipped = unpack(archive, tmp_path).skipped
    assert ["snapshots" in skipped[0].reason, "previews" in skipped[1].reason] == [True, True]
    assert set(contents(tmp_path)) == {"1.jpg"}


def with_unicode_path(old_name):
    entry, name = zipfile.ZipInfo("??.jpg"), "犬猫.jpg".encode()
    field = struct.pack("<BI", 1, zlib.crc32(old_name)) + name
    entry.extra = struct.pack("<HHB", 0xCAFE, 1, 0) + struct.pack("<HH", 0x7075, len(field)) + field
    return zipped((entry, JPEG))


@pytest.mark.skipif(os.name != "posix", reason="needs ? in a name")
@pytest.mark.parametrize(("old_name", "name"), [(b"??.jpg", "犬猫.jpg"), (b"renamed", "??.jpg")])
def test_the_unicode_path_field_names_the_entry_unless_it_is_stale(tmp_path, old_name, name):
    unpack(with_unicode_path(old_name), tmp_path)
    assert contents(tmp_path) == {name: JPEG}


@pytest.mark.parametrize("compression", ["", "gz", "bz2", "xz"])
def test_a_tar_archive_is_unpacked_like_a_zip(tmp_path, compression):
    archive = tarred(
        *("./w/cats/1.jpg", "./w/dogs/bare", "./w/caf\udce9.jpg", f"./w/{'long' * 40}.jpg"),
        ("./w/dogs/1.jpg", tarfile.LNKTYPE, "./w/cats/1.jpg"),
        ("./w/hard.jpg", tarfile.LNKTYPE, "../outside.jpg"),
        ("./w/soft.jpg", tarfile.SYMTYPE, "../outside.jpg"),
        *(("./w/pipe.jpg", tarfile.FIFOTYPE, ""), "../up.jpg"),
        compression=compression,
    )
    (tmp_path / "outside.jpg").write_bytes(b"private")
    skipped = unpack(archive, tmp_path / "in").skipped
    kept = ["cats/1.jpg", "dogs/bare", "caf%E9.jpg", f"{'long' * 40}.jpg", "dogs/1.jpg"]
    assert contents(tmp_path / "in") == dict.fromkeys(kept, JPEG)
    assert [it.path for it in skipped] == ["../up.jpg", "hard.jpg", "soft.jpg", "pipe.jpg"]


def test_a_tar_archive_that_is_cut_off_or_damaged_is_refused_whole(tmp_path):
    plain, packed = (tarred("a.jpg", "b.jpg", compression=it).getvalue() for it in ("", "gz"))
    huge = tarfile.TarInfo("header")
    huge.type, huge.size = tarfile.XHDTYPE, 2**32
    damaged = [plain[:1024], plain[:1540], plain.replace(b"b.jpg", b"c.jpg"), huge.tobuf() + plain]
    for data in [*damaged, packed[:-9], packed[:-8] + bytes(8)]:
        with pytest.raises(NearsightError, match="damaged or cut off"):
            unpack(io.BytesIO(data), tmp_path)
    assert not contents(tmp_path)


@pytest.mark.parametrize(
    "archive",
    [with_unicode_path(b"??.jpg"), *(tarred("a.jpg", compression=it) for it in ("", "bz2", "xz"))],
)
def test_any_damage_gives_whole_files_or_a_plain_error(tmp_path, archive):
    chance = random.Random(0)
    for _ in range(100):
        data = bytearray(archive.getvalue())
        data[chance.randrange(min(len(data), 512))] = chance.randrange(256)
        with contextlib.suppress(NearsightError):
            unpack(io.BytesIO(data), tmp_path)
    assert set(contents(tmp_path).values()) <= {JPEG}
