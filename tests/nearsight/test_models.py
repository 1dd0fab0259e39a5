"""Downloading a model, from a stand-in for the hub."""

import shutil
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest

import nearsight as ns
from hub import CONTENT, SMALL, TENSOR, hub  # noqa: F401
from nearsight import models
from photos import write_photos

# ruff: noqa: F811
SIZE = len(CONTENT)


def starts(hub):
    return [int(headers["range"][6:-1]) for _, headers in hub.requests]


def is_whole():
    return ns.download_size("semantic") == 0 and (SMALL.read()["small"] == TENSOR).all()


def test_the_size_is_known_without_asking_the_hub(hub):
    assert ns.download_size("semantic") == ns.download_size("pal,semantic-3") == SIZE
    assert ns.download_size("perceptual") == 0
    ns.download("perceptual")
    assert "not downloaded: 3 MB" in str(ns.diagnose())
    assert hub.requests == []


def test_the_pinned_revision_is_fetched_once_with_progress(hub):
    seen = []
    ns.download("semantic", seen.append)
    ns.download("semantic")
    [(path, headers)] = hub.requests
    assert path == f"/tests/small/resolve/{SMALL.revision}/model.safetensors"
    assert headers["user-agent"] == "nearsight"
    done = [it.done for it in seen]
    assert done == sorted(done)
    assert done[0] <= 1
    assert done[-1] == seen[-1].total
    assert seen[0].total == 4  # Megabytes, rounded up.
    assert is_whole()


def test_the_hubs_own_client_finds_what_was_downloaded(hub):
    from huggingface_hub import try_to_load_from_cache

    ns.download("semantic")
    found = try_to_load_from_cache(SMALL.repository, "model.safetensors", revision=SMALL.revision)
    assert found == str(SMALL.folder / "model.safetensors")


@pytest.mark.parametrize("status", [206, 200], ids=["with ranges", "without"])
def test_a_cut_off_download_is_named_and_goes_on(hub, status):
    hub.cut_at, hub.status = 2_000_000, status
    with pytest.raises(ns.NearsightError, match=r"cut off after 2 MB of 3 MB. Try again"):
        ns.download("semantic")
    assert ns.download_size("semantic") == SIZE - 2_000_000
    hub.cut_at = None
    ns.download("semantic")
    assert starts(hub) == [0, 2_000_000]
    assert is_whole()


def test_a_download_that_is_stopped_keeps_what_came(hub):
    def stop(progress):
        if progress.done >= 2:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        ns.download("semantic", stop)
    ns.download("semantic")
    assert 0 < starts(hub)[1] < SIZE
    assert is_whole()


def test_two_downloads_at_once_make_one_request(hub):
    with ThreadPoolExecutor(2) as threads:
        list(threads.map(ns.download, ["semantic"] * 2))
    assert starts(hub) == [0]
    assert is_whole()


@pytest.mark.parametrize("content", [CONTENT[:-1] + b"x", CONTENT + b"more"], ids=["same", "long"])
def test_other_content_is_deleted(hub, content):
    hub.content = content
    with pytest.raises(ns.NearsightError, match="is not the published model"):
        ns.download("semantic")
    assert ns.download_size("semantic") == SIZE


@pytest.mark.parametrize("status", [200, 404, 503])
def test_a_sign_in_page_or_an_error_spoils_nothing_that_came_before(hub, status):
    hub.cut_at = 1_000_000
    with pytest.raises(ns.NearsightError):
        ns.download("semantic")
    hub.content, hub.status = b"<html>Sign in</html>", status
    with pytest.raises(ns.NearsightError, match=r"cannot be downloaded.*NEARSIGHT_MODEL"):
        ns.download("semantic")
    assert ns.download_size("semantic") == SIZE - 1_000_000


def test_offline_nothing_is_asked_and_the_rest_works_on(hub, monkeypatch, tmp_path):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    write_photos(tmp_path, {"cats": 2})
    photos = ns.Collection.create("photos")
    with pytest.raises(ns.NearsightError, match="Connect to the internet"):
        photos.index(tmp_path, probes="semantic")
    assert photos.index(tmp_path).added == 2
    assert len(photos.search(photos.images()[0]).hits) == 2
    assert hub.requests == []


def test_a_full_disk_is_named_before_anything_is_fetched(hub, monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=SIZE - 1))
    with pytest.raises(ns.NearsightError, match=r"the disk is full. It needs 3 MB"):
        ns.download("semantic")
    assert hub.requests == []


def test_a_first_use_announces_the_size_and_shows_progress(hub, caplog):
    assert (SMALL.read()["small"] == TENSOR).all()
    assert "Downloading the model tests/small (3 MB)" in caplog.messages[0]
    assert caplog.messages[-1] == "Downloaded 100%"


def test_a_first_use_downloads_nothing_once_that_is_turned_off(hub):
    models.never_download_on_first_use()
    with pytest.raises(ns.NearsightError, match="not downloaded yet"):
        SMALL.read()
    assert hub.requests == []
    ns.download("semantic")
    assert is_whole()


def test_a_cut_off_file_in_the_cache_is_downloaded_again(hub):
    SMALL.folder.mkdir(parents=True)
    (SMALL.folder / "model.safetensors").write_bytes(CONTENT[:99])
    ns.download("semantic")
    assert is_whole()


def test_doctor_finds_a_damaged_model(hub):
    ns.download("semantic")
    assert all(it.ok for it in ns.diagnose())
    (SMALL.folder / "model.safetensors").write_bytes(CONTENT[:-1] + b"x")
    [problem] = [it.detail for it in ns.diagnose() if not it.ok]
    assert f"Delete {SMALL.folder}" in problem
