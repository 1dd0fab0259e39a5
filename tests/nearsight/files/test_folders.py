import os
import sys
from pathlib import Path

import pytest

from nearsight.errors import NearsightError
from nearsight.files import names
from nearsight.files.content import read_file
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
    status = (tmp_path / "a/1.jpg").stat()
    times = {"modified": status.st_mtime_ns, "changed": status.st_ctime_ns}
    assert {"file": "a/1.jpg", "size": len(JPEG), **times} in result.files.to_pylist()


def test_junk_and_ordinary_files_are_ignored_quietly(tmp_path):
    write(tmp_path, "__MACOSX/a.jpg", "._a.jpg", ".DS_Store", "a/Thumbs.db", "@eaDir/a.jpg")
    write(tmp_path, "notes.txt", "LICENSE", "labels.csv", data=b"BMW photos, P1 and P6 of 2024")
    write(tmp_path, "clip.mp4", data=b"\0\0\0\x18ftypmp42")
    result = scan(tmp_path)
    assert files(result) == result.skipped == result.unreachable == []
    assert (result.ignored, result.tables) == (9, ["labels.csv"])


def test_raw_files_are_found_and_vector_files_skipped_with_a_reason(tmp_path):
    write(tmp_path, "a.NEF", "b.svg", "no suffix", data=b"FUJIFILMCCD-RAW")
    result = scan(tmp_path)
    assert files(result) == ["a.NEF", "no suffix"]
    assert "vector" in result.skipped[0].reason


def test_other_programs_folders_are_passed_over_and_reported(tmp_path):
    kept = ["Cache/1.jpg", "P.photoslibrary/originals/A/1.jpg", "resources/1.jpg", "snapshot/1.jpg"]
    passed = ["#recycle", "#snapshot", "$RECYCLE.BIN", "@Recycle", "CaptureOne/Cache"]
    passed += ["P.photoslibrary/resources", "a/.Trash-1000", "a/Catalog Previews.lrdata"]
    write(tmp_path, *kept, *(f"{it}/x/1.jpg" for it in passed))
    result = scan(tmp_path)
    assert (files(result), paths(result.skipped)) == (kept, passed)
    assert files(scan(tmp_path / "#snapshot")) == ["x/1.jpg"]


@pytest.mark.parametrize(
    ("patterns", "left_out", "count"),
    [
        (["*.png"], {"a/2.PNG"}, 1),
        (["drafts"], {"drafts/1.jpg", "a/drafts/1.jpg"}, 2),
        (["**/drafts/**"], {"drafts/1.jpg", "a/drafts/1.jpg"}, 2),
        (["./drafts/"], {"drafts/1.jpg"}, 1),
        (["a\\drafts\\*", "caf\u00e9*"], {"a/drafts/1.jpg", "cafe\u0301.jpg"}, 2),
        (["raft", "2.png/", "/2.png", "["], set(), 0),
    ],
)
def test_excluded_files_and_folders_are_counted(tmp_path, patterns, left_out, count):
    every = {"a/2.PNG", "drafts/1.jpg", "a/drafts/1.jpg", "cafe\u0301.jpg"}
    write(tmp_path, *every)
    result = scan(tmp_path, exclude=patterns)
    assert (every - set(files(result)), result.excluded) == (left_out, count)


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
def test_names_that_are_not_utf8_are_escaped_and_lead_back_to_their_files(tmp_path):
    stored = {b"caf\xe9.jpg": "caf%E9.jpg", b"\xff 5%/5%.jpg": "%FF 5%25/5%.jpg"}
    stored |= {b"caf\xe8.jpg": "caf%E8.jpg", b"%C3%A9.jpg": "%C3%A9.jpg", "é.jpg".encode(): "é.jpg"}
    for name in stored:
        write(tmp_path, os.fsdecode(name), data=name)
    assert files(scan(tmp_path)) == sorted(stored.values())
    assert all(read_file(tmp_path / path) == name for name, path in stored.items())
    write(tmp_path, "caf%E9.jpg")
    result = scan(tmp_path)
    assert (files(result), paths(result.skipped)) == (sorted(stored.values()), ["caf%E9.jpg"])


def test_a_typed_path_finds_its_file_with_accents_in_either_form(tmp_path):
    write(tmp_path, "Cafe\u0301/\u00e9t\u00e9.jpg")
    assert read_file(tmp_path / "Caf\u00e9/e\u0301te\u0301.jpg") == JPEG
    assert len(files(scan(tmp_path / "Caf\u00e9"))) == 1
