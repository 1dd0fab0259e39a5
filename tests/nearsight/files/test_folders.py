import os
import sys
from pathlib import Path

import pytest

from nearsight.errors import NearsightError
from nearsight.files import names
from nearsight.files.folders import Skipped, scan

JPEG = b"\xff\xd8\xff\xe0 and so on"
posix = pytest.mark.skipif(os.name != "posix", reason="needs links and pipes")


def write(folder, *paths, data=JPEG):
    for path in paths:
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(data)


def files(result):
    return sorted(result.files["file"].to_pylist())


def paths(items):
    return [item.path for item in items]


def test_pictures_are_found_under_any_name(tmp_path, monkeypatch):
    monkeypatch.setattr("nearsight.files.folders._PACKED_FILES", 4)
    expected = ["猫/🐈 1.JPG", "a/b/1.jpg", "a/1.jpg", "no extension", "wrong.txt", "...more.png"]
    write(tmp_path, *expected)
    result = scan(tmp_path)
    assert files(result) == sorted(expected)
    modified = (tmp_path / "a/1.jpg").stat().st_mtime_ns
    assert {"file": "a/1.jpg", "size": len(JPEG), "modified": modified} in result.files.to_pylist()


def test_junk_and_ordinary_files_are_ignored_quietly(tmp_path):
    write(tmp_path, "__MACOSX/a.jpg", "._a.jpg", ".DS_Store", "a/Thumbs.db", "@eaDir/a.jpg")
    write(tmp_path, "notes.txt", "LICENSE", "labels.csv", data=b"BMW photos, P1 and P6 of 2024")
    write(tmp_path, "clip.mp4", data=b"\0\0\0\x18ftypmp42")
    result = scan(tmp_path)
    assert files(result) == result.skipped == result.unreachable == []


def test_raw_and_vector_files_are_skipped_with_a_reason(tmp_path):
    write(tmp_path, "a.NEF", "b.svg", data=b"II*\0")
    result = scan(tmp_path)
    assert not files(result)
    assert "RAW" in result.skipped[0].reason
    assert "vector" in result.skipped[1].reason


def test_a_missing_folder_is_an_error_not_an_empty_scan(tmp_path):
    with pytest.raises(NearsightError, match="unplugged cannot be read"):
        scan(tmp_path / "unplugged")


def test_a_folder_that_cannot_be_listed_is_unreachable(tmp_path, monkeypatch):
    write(tmp_path, "locked/a.jpg", "open/a.jpg")
    scandir = os.scandir

    def refuse(path):
        if Path(path).name == "locked":
            raise PermissionError(13, "Permission denied")
        return scandir(path)

    with monkeypatch.context() as patch:
        patch.setattr(os, "scandir", refuse)
        result = scan(tmp_path)
    assert files(result) == ["open/a.jpg"]
    assert result.unreachable == ["locked"]
    assert result.skipped == [Skipped("locked", "It cannot be read (Permission denied).")]


def test_depth_and_size_are_limited(tmp_path, monkeypatch):
    deepest = "d/" * names.DEPTH_LIMIT
    write(tmp_path, f"{deepest}a.jpg", f"{deepest}d/a.jpg")
    write(tmp_path, "large.jpg", data=JPEG * 2)
    monkeypatch.setattr(names, "FILE_BYTES_LIMIT", len(JPEG))
    result = scan(tmp_path)
    assert files(result) == [f"{deepest}a.jpg"]
    assert [item.reason for item in result.skipped] == [names.TOO_DEEP, names.TOO_LARGE]


@posix
def test_links_are_followed_once_and_loops_never(tmp_path):
    write(tmp_path, "root/real/a.jpg", "elsewhere/b.jpg", "neighbour.jpg")
    root = tmp_path / "root"
    links = {"alias": "real", "out": "../elsewhere", "real/up": "../..", "self": "self"}
    for link, target in (links | {"c.jpg": "real/a.jpg", "drive": "unplugged"}).items():
        (root / link).symlink_to(target)
    result = scan(root)
    assert files(result) == ["c.jpg", "out/b.jpg", "real/a.jpg"]
    assert result.unreachable == paths(result.skipped) == ["drive"]


@posix
def test_links_cannot_leave_the_offered_roots(tmp_path):
    write(tmp_path, "root/a.jpg", "root-private/b.jpg")
    root = tmp_path / "root"
    (root / "folder").symlink_to("../root-private")
    (root / "file.jpg").symlink_to("../root-private/b.jpg")
    result = scan(root, within=[root])
    assert (files(result), paths(result.skipped)) == (["a.jpg"], ["file.jpg", "folder"])
    with pytest.raises(NearsightError, match="outside"):
        scan(root / "folder", within=[root])


@posix
def test_pipes_are_never_opened(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    os.mkfifo(tmp_path / "pipe.jpg")
    result = scan(tmp_path)
    assert (files(result), paths(result.skipped)) == ([], ["pipe.jpg"])


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such names")
def test_names_that_are_not_utf8_are_reported_in_utf8(tmp_path):
    write(tmp_path, os.fsdecode(b"caf\xe9.jpg"), os.fsdecode(b"\xff/a.jpg"))
    result = scan(tmp_path)
    assert (files(result), paths(result.skipped)) == ([], [r"\udcff", r"caf\udce9.jpg"])
