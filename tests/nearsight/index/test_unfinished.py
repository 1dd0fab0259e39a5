"""Work that is cut off says so, and one plain `index` finishes it whole."""

import errno
import os

import pytest

import nearsight as ns
from changes import categories, labels, stop, zipped
from nearsight.errors import StoreError
from nearsight.files import saving
from nearsight.index import indexer, labelling, tables, uploads
from nearsight.index.unfinished import Job
from nearsight.index_store import labels as stored_labels
from photos import png

PICTURES = {f"{number}.png": png(number, size=(24, 16)) for number in range(3)}
SHEET = labels(*(f"{name},kind {name}" for name in PICTURES), "lost.png,x")
WHOLE = {name: f"kind {name}" for name in PICTURES}
WITH_SHEET = {"labels.csv": SHEET, "bad.png": b"no picture"} | PICTURES


def index_zip(photos, place, **options):
    (place / "all.zip").write_bytes(zipped(WITH_SHEET))
    photos.index(place / "all.zip", **options)


def index_folder(photos, place, **options):
    for name, content in WITH_SHEET.items():
        (place / name).write_bytes(content)
    try:
        photos.index(place, labels=place / "labels.csv", **options)
    finally:
        (place / "labels.csv").unlink()


CALLS = {
    "zip": index_zip,
    "folder": index_folder,
    "uploaded zip": lambda it, _, **how: it.upload([("all.zip", zipped(WITH_SHEET))], **how),
    "uploads": lambda it, _, **how: it.upload(WITH_SHEET, **how),
    "labelled uploads": lambda it, _, **how: it.upload(
        PICTURES | {"bad.png": b"no picture"}, labels=SHEET, **how
    ),
}
# The function, and how many of its calls succeed.
CUTS = {
    "listing": (indexer, "list_named", 0),
    "unpacking": (saving, "save", 2),
    "labelling": (labelling, "apply", 0),
    "clearing up": (uploads, "discard_unused", 0),
    "describing": (tables, "bring_up_to_date", 0),
    "ending": (Job, "end", 0),
}


@pytest.fixture
def photos():
    return ns.Collection.create("photos")


def cut(patch, owner, name, calls, error=KeyboardInterrupt):
    real, left = getattr(owner, name), iter(range(calls))

    def failing(*arguments):
        if next(left, None) is None:
            raise error
        return real(*arguments)

    patch.setattr(owner, name, failing)


def assert_finishes(photos):
    assert [it.unfinished for it in ns.list_collections()] == [True]
    photos.index()
    assert (categories(photos), photos.unfinished) == (WHOLE, False)
    assert [it.path for it in photos.skipped()] == ["bad.png"]
    assert [it.path for it in photos.label_problems()] == ["lost.png"]
    assert {it.name for it in photos._store.uploads.glob("*")} <= set(PICTURES)


@pytest.mark.parametrize("call", CALLS)
def test_a_cancelled_call_is_finished_with_its_labels(photos, tmp_path, call):
    with pytest.raises(KeyboardInterrupt):
        CALLS[call](photos, tmp_path, progress=stop)
    (tmp_path / "all.zip").unlink(missing_ok=True)
    with pytest.raises(KeyboardInterrupt):
        photos.index(progress=stop)
    assert_finishes(photos)


@pytest.mark.parametrize(
    ("call", "point"),
    [
        *(("zip", it) for it in list(CUTS)[1:]),
        *(("folder", it) for it in ("listing", "labelling")),
        ("uploaded zip", "unpacking"),
    ],
)
def test_a_call_that_is_cut_off_anywhere_is_finished(photos, tmp_path, monkeypatch, call, point):
    with monkeypatch.context() as patch:
        cut(patch, *CUTS[point])
        with pytest.raises(KeyboardInterrupt):
            CALLS[call](photos, tmp_path)
    assert_finishes(photos)


@pytest.mark.parametrize("call", ["zip", "folder", "uploads"])
def test_making_the_call_again_finishes_it_too(photos, tmp_path, call):
    with pytest.raises(KeyboardInterrupt):
        CALLS[call](photos, tmp_path, progress=stop)
    CALLS[call](photos, tmp_path)
    assert (categories(photos), photos.unfinished) == (WHOLE, False)


@pytest.mark.parametrize(
    "point", [(stored_labels, "overwrite", 0), (os, "fsync", 3)], ids=["labelling", "unpacking"]
)
def test_a_full_disk_is_not_blamed_on_a_file(photos, tmp_path, monkeypatch, point):
    with monkeypatch.context() as patch:
        cut(patch, *point, OSError(errno.ENOSPC, "No space left on device"))
        with pytest.raises(StoreError, match="No space"):
            CALLS["uploaded zip"](photos, tmp_path)
    assert_finishes(photos)


def test_an_upload_whose_files_stop_coming_says_so_and_labels_those_that_came(photos):
    def files():
        yield "0.png", PICTURES["0.png"]
        raise KeyboardInterrupt

    photos.upload([("0.png", png(9))])
    with pytest.raises(KeyboardInterrupt):
        photos.upload(files(), labels=SHEET)
    [skipped] = photos.index().skipped
    assert "cut off" in skipped.reason
    assert categories(photos) == {"0.png": None, "0 (2).png": "kind 0.png"}


def test_labels_wait_for_their_source_while_it_is_unplugged(photos, tmp_path):
    photos.upload([("own.png", png(9))])
    (place := tmp_path / "disk").mkdir()
    with pytest.raises(KeyboardInterrupt):
        index_folder(photos, place, progress=stop)
    place.rename(tmp_path / "away")
    photos.index()
    (tmp_path / "away").rename(place)
    photos.remove_images("own.png")
    assert_finishes(photos)


def test_a_rescan_replaces_only_the_problems_that_it_looked_at_again(photos, folder, tmp_path):
    (other := tmp_path / "other").mkdir()
    for file in (folder / "first.png", other / "second.png"):
        file.touch()
    (other / "own.png").write_bytes(png(9))
    photos.index(folder)
    photos.index(other)
    photos.upload(WITH_SHEET)
    (folder / "first.png").unlink()
    photos.index(other)
    assert [it.path for it in photos.skipped()] == ["bad.png", "first.png", "second.png"]
    photos.index()
    assert [it.path for it in photos.skipped()] == ["bad.png", "second.png"]
    assert [it.path for it in photos.label_problems()] == ["lost.png"]
    photos.upload({"bad.png": png(8), "labels.csv": labels("bad.png,x")})
    assert ([it.path for it in photos.skipped()], photos.label_problems()) == (["second.png"], [])
    photos.clear_problems()
    assert photos.skipped() == []
