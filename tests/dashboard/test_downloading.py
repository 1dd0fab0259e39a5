"""Getting a model from the Search page. The hub is a stand-in, and so is the model's output."""

import threading
import time

# Python 3.11.7 can fail if a download imports this while AppTest parses a page on another thread.
import huggingface_hub.file_download  # noqa: F401
import numpy as np
import pytest

import nearsight as ns
from hub import SMALL, hub  # noqa: F401
from nearsight.engine.models import dinov2
from nearsight.index import analysis
from paging import labelled, paths, press, settle, visit, words
from photos import write_photos

# ruff: noqa: F811
ADDRESS = {"like": "cats/0.png", "probes": "semantic"}


@pytest.fixture
def turns(hub, monkeypatch):
    """Each picture that is described takes one."""
    turns = threading.Semaphore(1000)

    def tokens(picture):
        SMALL.read()
        assert turns.acquire(timeout=100)
        return np.random.default_rng(picture.sum()).normal(size=(257, 384))

    monkeypatch.setattr(dinov2, "tokens", tokens)
    yield turns
    turns.release(1000)


@pytest.fixture
def pets(tmp_path, turns):
    write_photos(tmp_path, {"cats": 3, "dogs": 3})
    pets = ns.Collection.create("pets")
    pets.index(tmp_path)
    return pets


def test_a_link_downloads_nothing_and_one_press_does_it_all(pets, hub):
    app = visit(**ADDRESS)
    assert "a download of 3.0 MB" in words(app)
    assert "describes 6 pictures" in words(app)
    assert (hub.requests, paths(app)) == ([], [])
    assert len(paths(press(app, "Download 3.0 MB"))) == 5
    assert pets.is_prepared(probes="semantic")


def test_no_page_downloads_for_a_collection_that_was_described_elsewhere(pets, hub):
    pets.prepare(probes="semantic")
    (SMALL.folder / "model.safetensors").unlink()
    hub.requests.clear()
    assert labelled(visit(**ADDRESS).button, "Download 3.0 MB")
    visit("explain", **ADDRESS, hit="cats/1.png")
    assert hub.requests == []


def test_presses_in_two_tabs_make_one_download(pets, hub):
    hub.open.clear()
    tabs = visit(**ADDRESS), visit(**ADDRESS)
    for tab in tabs:
        labelled(tab.button, "Download").click()
        assert tab.run().progress
    hub.open.set()
    assert [len(paths(settle(tab))) for tab in tabs] == [5, 5]
    assert len(hub.requests) == 1


def test_a_cut_off_download_is_named_and_offered_again(pets, hub):
    hub.cut_at = 2_000_000
    app = press(visit(**ADDRESS), "Download 3.0 MB")
    assert "cut off after 2 MB" in words(app)
    assert len(paths(visit(like="cats/0.png"))) == 5
    hub.cut_at = None
    assert len(paths(press(app, "Download 1.0 MB"))) == 5


def test_what_is_described_so_far_is_searched_meanwhile(pets, turns, monkeypatch):
    monkeypatch.setattr(analysis, "_BATCH_IMAGES", 1)
    monkeypatch.setattr("nearsight.workers.LOCAL.threads", 0)  # One at a time, in order.
    for _ in range(1000 - 3):
        turns.acquire()
    app, deadline = visit(**ADDRESS), time.monotonic() + 200
    labelled(app.button, "Download").click()
    while len(paths(app.run())) != 2:
        assert time.monotonic() < deadline, words(app)
        time.sleep(0.05)
    assert "described so far" in words(app)
    turns.release()
    while pets.count_described(probes="semantic") < 4:
        assert time.monotonic() < deadline
        time.sleep(0.05)
    assert len(paths(app.run())) == 2  # The hits stay where they are.
    labelled(app.button, "Search again").click()
    while len(paths(app.run())) != 3:
        assert time.monotonic() < deadline, words(app)
    turns.release(1000)
    assert len(paths(settle(app))) == 5
    assert "so far" not in words(app)


def test_a_few_new_pictures_are_described_unasked(pets, tmp_path):
    pets.prepare(probes="semantic")
    write_photos(tmp_path, {"cats": 4, "dogs": 3})
    pets.index()
    assert len(paths(visit(**ADDRESS))) == 6
