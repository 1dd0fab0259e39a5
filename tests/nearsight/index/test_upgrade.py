"""After a change of pipeline, old records serve until their originals can be read."""

import pytest

import nearsight as ns
from changes import stop
from nearsight.engine.pipeline import PIPELINE, base_recipe, reading
from nearsight.index_store import records
from photos import png

COLOURS = reading(ns.Settings("pmhd").resolved()).recipe


@pytest.fixture
def photos(photos):
    photos.prepare(measure="pmhd")
    with photos._store.session(write=True) as session:
        session.run("UPDATE records SET pipeline = 0; UPDATE collections SET pipeline = 0")
        session.mark_changed()
    return photos


def pipelines(photos, recipe=None):
    with photos._store.session() as session:
        return records.of_images(session, (recipe or base_recipe()).key)["pipeline"].to_pylist()


def outdated():
    return ns.list_collections()[0].outdated


def test_it_is_searched_while_its_originals_are_away_and_renewed_when_they_are_back(photos, folder):
    photos.upload([("own.png", png(9))])
    with photos._store.session(write=True) as session:
        session.run("UPDATE records SET pipeline = 0")
    away = folder.rename(folder.with_name("away"))
    report = photos.index()
    assert [it.path for it in report.skipped][1:] == ["cats/0.png", "cats/1.png", "dogs/0.png"]
    assert (pipelines(photos), outdated()) == ([0, 0, 0, PIPELINE], True)
    assert [len(photos.search(png(0), measure=it).hits) for it in ("tnm", "pmhd")] == [4, 4]
    away.rename(folder)
    assert photos.index().skipped == photos.skipped() == []
    assert (pipelines(photos), pipelines(photos, COLOURS)) == ([PIPELINE] * 4,) * 2
    assert not outdated()


def test_each_image_is_renewed_once_and_a_cancelled_run_loses_none(photos, decoded):
    with pytest.raises(KeyboardInterrupt):
        photos.index(progress=stop)
    assert (pipelines(photos), outdated()) == ([PIPELINE, 0, 0], True)
    assert len(photos.search("cats/0.png").hits) == 3
    photos.index()
    assert (pipelines(photos), decoded.count(png(0))) == ([PIPELINE] * 3, 1)


def test_a_changed_original_in_another_source_stops_nothing_and_is_named(photos, folder):
    (folder / "cats/1.png").write_bytes(png(8))
    assert [it.path for it in photos.upload([("own.png", png(9))]).skipped] == ["cats/1.png"]
    assert pipelines(photos) == [PIPELINE, 0, PIPELINE, PIPELINE]
