"""A new reranker, filter or kind of query needs its own code and one row, and nothing else."""

from dataclasses import dataclass, replace

import numpy as np
import pytest

import nearsight as ns
from nearsight.search import queries
from nearsight.search.queries.pictures import PICTURES
from nearsight.search.rerankers.reranker import Reranker
from paging import labelled, paths, settle, visit
from photos import photo, write_photos


@pytest.fixture
def folder(tmp_path):
    write_photos(tmp_path, {"a": 3, "b": 3})
    return tmp_path


def found(result):
    return [hit.path for hit in result.hits]


def test_a_reranker_is_searched_with_evaluated_and_offered_on_the_page(photos, monkeypatch):
    def reverse(_, ranking):
        return np.arange(len(ranking.positions))[::-1]

    row = Reranker("reversed", "Worst first.", lambda _, count: count, reverse, "It is reversed.")
    monkeypatch.setitem(ns.RERANKERS, row.name, row)
    plain, turned = (photos.search("a/0.png", rerank=it) for it in ("", "reversed"))
    assert (found(turned), turned.caveats) == (found(plain)[::-1], [row.caveat])
    better, worse = photos.evaluate(rerank=["", "reversed"]).results
    assert better.map > worse.map
    app = visit(like="a/0.png", by="look")
    labelled(app.toggle, "Reversed").set_value(True)
    assert paths(settle(app)) == found(turned)[:-1]  # The page leaves the example out.


def test_a_filter_narrows_a_request_with_and_without_a_shortlist(photos):
    class Odd:
        def passes(self, snapshot, positions):
            return positions % 2 == 1

    for settings in ns.Settings(), ns.Settings(shortlist=3):
        request = ns.Request("a/0.png", settings=settings, filters=[Odd(), ns.Named("b/")], top=3)
        assert sorted(found(photos.answer(request))) == ["b/0.png", "b/2.png"]


def test_a_kind_of_query_passes_through_every_stage(photos, monkeypatch):
    @dataclass(frozen=True)
    class Drawn:
        kind: int

    def describe(view, asked):
        return PICTURES.describe(view, [photo(9, it.kind) for it in asked])

    monkeypatch.setitem(queries._KINDS, Drawn, replace(PICTURES, describe=describe))
    options = {"shortlist": 5, "top": 3, "diffuse": True, "category": "b"}
    drawn = photos.search(Drawn(1), unlike=Drawn(0), **options)
    assert drawn == photos.search(photo(9, 1), unlike=photo(9, 0), **options)
