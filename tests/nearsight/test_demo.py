import pytest

import nearsight as ns
from nearsight import demos


def test_the_demo_is_built_once_with_a_finished_comparison(monkeypatch):
    monkeypatch.setattr(demos, "_VIEWS", 2)
    photos = ns.demo()
    assert sorted(photos.categories().values()) == [2] * 9 + [3] * 3
    assert "flatter" in ns.list_collections()[0].note
    [run] = photos.runs()
    scores = {it.settings.measure: it.map for it in photos.evaluation(run.id).results}
    assert list(scores) == ["tnm", "emd", "irm"]
    assert min(scores.values()) > 0.6  # Chance is 0.16.
    steps = []
    assert (ns.demo(steps.append), steps) == (photos, [])


def test_the_demos_only_duplicates_are_the_copies_made_on_purpose():
    photos = ns.Collection.create("views")
    photos.upload(demos._files())
    assert sorted([it.path for it in group] for group in photos.duplicates()) == [
        [f"{name}/{name}-02.jpg", f"{name}/{name}-02 (small).jpg"] for name in demos._COPIED
    ]


def test_a_users_own_collection_named_demo_is_left_alone():
    own = ns.Collection.create("demo")
    with pytest.raises(ns.NearsightError, match="of your own"):
        ns.demo()
    assert len(own) == 0
