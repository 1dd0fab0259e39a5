import shutil
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from threading import Event

import numpy as np
import pytest

import nearsight as ns
from nearsight.engine.keypoints.detection import find_keypoints
from nearsight.engine.keypoints.voting import VotingIndex
from nearsight.index import analysis, on_demand
from nearsight.index_store import derived
from nearsight.loading import voting
from nearsight.loading.kinds import KEYPOINTS
from nearsight.loading.tables import latest_tables
from things import jpeg, poster

SIZE = 128, 96


class StopError(Exception):
    pass


def stop_at_keypoints(progress, after=0):
    if progress.stage == "Finding keypoints" and progress.done >= after:
        raise StopError


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "posters").mkdir()
    for seed in range(6):
        (tmp_path / "posters" / f"{seed}.jpg").write_bytes(jpeg(poster(seed, SIZE)))
    return tmp_path / "posters"


@pytest.fixture
def older(folder, monkeypatch):
    """A collection without keypoints, and too large to get them on the spot."""
    monkeypatch.setattr(on_demand, "_ON_THE_SPOT", 1)
    photos = ns.Collection.create("older")
    with pytest.raises(StopError):
        photos.index(folder, progress=stop_at_keypoints)
    return photos


def verified(photos, seed=2, **options):
    result = photos.search(np.rot90(poster(seed, SIZE)).copy(), **options)
    return [hit.path for hit in result.hits if hit.verified]


def unchecked(photos, **options):
    caveats = photos.search(poster(0, SIZE), **options).caveats
    return next((int(it.split()[0]) for it in caveats if "could not be checked" in it), 0)


def test_pictures_can_be_searched_before_they_have_keypoints(older):
    assert (len(older), older.unfinished, older.is_prepared()) == (6, False, True)
    assert not older.is_prepared(by="object")
    assert (verified(older), unchecked(older)) == ([], 6)


def test_a_pass_that_is_cut_off_goes_on_from_there(older):
    with pytest.raises(StopError):
        older.prepare(lambda it: stop_at_keypoints(it, 3), by="object")
    assert unchecked(older) == 3
    seen = []
    older.index(progress=seen.append)
    assert seen[-1] == ("Finding keypoints", 3, 3)
    assert (verified(older), unchecked(older)) == (["2.jpg"], 0)


def test_a_search_by_object_finds_keypoints_while_the_originals_are_away(older, folder):
    shutil.rmtree(folder)
    assert verified(older, by="object") == ["2.jpg"]
    assert older.is_prepared(by="object")


def test_any_search_finds_a_few_keypoints_on_the_spot(older, monkeypatch):
    monkeypatch.setattr(on_demand, "_ON_THE_SPOT", 6)
    assert verified(older) == ["2.jpg"]


def test_a_picture_with_neither_thumbnail_nor_original_is_counted(older, folder):
    shutil.rmtree(older._store.derived)
    (folder / "0.jpg").unlink()
    (folder / "1.jpg").write_bytes(b"changed")
    assert (verified(older, by="object"), unchecked(older, by="object")) == (["2.jpg"], 2)
    assert older.is_prepared(by="object")


def test_damaged_keypoints_are_reported_and_indexing_mends_them(photos):
    files = (photos._store.folder / "signatures").iterdir()
    [file] = [
        it for it in files if np.load(it).shape[1:] == (22,) and np.load(it).dtype == np.uint8
    ]
    file.write_bytes(file.read_bytes()[:200])
    with pytest.raises(ns.NearsightError, match="index the collection again"):
        verified(photos)
    photos.index()
    assert verified(photos) == ["2.jpg"]


def test_keypoints_outlast_the_trash_and_a_backup(photos, folder, tmp_path):
    item = photos.remove_images("2.jpg")
    assert verified(photos) == []
    ns.restore_from_trash(item)
    ns.backup(tmp_path / "backup.zip")
    ns.restore(tmp_path / "backup.zip")
    assert photos.is_prepared(by="object")
    assert verified(photos) == ["2.jpg"]
    shutil.rmtree(folder)
    shutil.rmtree(photos._store.derived)
    result = photos.search(np.rot90(poster(2, SIZE)).copy())
    assert (result.hits[0].path, result.hits[0].verified) == ("2.jpg", False)


@contextmanager
def halted(photos, monkeypatch, **options):
    """A pass on another thread, which has stored two images and waits."""
    monkeypatch.setattr(analysis, "_BATCH_IMAGES", 1)
    reached, go_on = Event(), Event()

    def halt(progress):
        if progress.done == 2:
            reached.set()
            assert go_on.wait(60)

    with ThreadPoolExecutor(1) as thread:
        work = thread.submit(photos.prepare, halt, **options)
        try:
            assert reached.wait(60)
            yield go_on
        finally:
            go_on.set()
        work.result()


def test_a_search_uses_what_a_running_pass_has_described(photos, monkeypatch):
    with halted(photos, monkeypatch, measure="pmhd"):
        result = photos.search(poster(0, SIZE), measure="pmhd")
        assert len(result.hits) == 2
        assert (
            "4 images were left out: the collection is still being described" in result.caveats[0]
        )
    assert photos.search(poster(0, SIZE), measure="pmhd").exact


def test_a_second_pass_waits_for_the_first_and_does_nothing_twice(older, monkeypatch):
    seen = []
    with halted(older, monkeypatch, by="object") as go_on:
        assert unchecked(older, by="object") == 4
        older.set_category("0.jpg", "labelled meanwhile")
        older.upload({"late.jpg": jpeg(poster(9, SIZE))})
        older.prepare(lambda it: (seen.append(it), go_on.set()), by="object")
    assert seen[0] == ("Describing elsewhere", 2, 7)
    assert {it.stage for it in seen} == {"Describing elsewhere"}
    assert verified(older, 9) == ["late.jpg"]


def test_the_saved_index_follows_changes_and_votes_as_a_new_one_would(photos, monkeypatch):
    monkeypatch.setattr(voting, "_UNSAVED", 2)
    store, query, built, build = photos._store, find_keypoints(poster(11, SIZE)), [], VotingIndex.of
    monkeypatch.setattr(VotingIndex, "of", lambda it: built.append(len(it)) or build(it))

    def votes():
        voting._kept.clear()  # As in a new process.
        return [
            it.tolist() for it in voting.electorate(*latest_tables(store, KEYPOINTS)).vote(query)
        ]

    votes()
    for seeds in (10, 11), (12, 13):
        photos.upload({f"new/{seed}.jpg": jpeg(poster(seed, SIZE)) for seed in seeds})
    photos.remove_images("new/10.jpg")
    votes()
    built.clear()
    photos.upload({f"new/{seed}.jpg": jpeg(poster(seed, SIZE)) for seed in (14, 15)})
    followed = votes()
    assert built == [2]
    for key in derived.keys(store, voting._KIND):
        file = next(store.derived.rglob(key))
        voting._kept.clear()
        file.write_bytes(file.read_bytes()[:-9])
    assert votes() == followed
    assert built == [2, 11]
    assert len(derived.keys(store, voting._KIND)) == 1
