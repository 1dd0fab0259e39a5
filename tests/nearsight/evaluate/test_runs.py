"""Stored runs say when they are unfinished or out of date, and open anywhere."""

import csv
import io
import json

import pytest

import nearsight as ns
from nearsight.evaluate.plan import Plan
from photos import png, write_photos


@pytest.fixture
def folder(tmp_path):
    write_photos(tmp_path, {"a": 3, "b": 3})
    return tmp_path


@pytest.fixture
def stopped(photos):
    """A run with two of its three settings scored."""

    def stop(progress):
        if progress.done == 14:
            raise KeyboardInterrupt

    started = []
    with pytest.raises(KeyboardInterrupt):
        photos.evaluate(epsilon=[0.01, 0.5, 0.7], progress=stop, on_start=started.append)
    return started[0]


def test_an_unfinished_run_names_no_winner_and_its_exports_are_marked(photos, stopped):
    evaluation = photos.evaluation(stopped)
    assert "unfinished, with 2 of 3" in evaluation.verdict
    assert (len(evaluation.results), evaluation.differences, evaluation.sweeps) == (2, [], [])
    assert json.loads(evaluation.to_json())["finished"] is False
    rows = list(csv.DictReader(io.StringIO(evaluation.to_csv().decode("utf-8-sig"))))
    assert {row["finished"] for row in rows} == {"False"}
    assert {row["finished"] for row in evaluation.table} == {False}


def test_it_is_finished_where_it_stopped_and_only_once(photos, stopped):
    steps = []
    first, again = (photos.resume_run(stopped, progress=steps.append) for _ in range(2))
    assert (first.run.id, first.run.finished, len(steps)) == (stopped.id, True, 4)
    assert (again.verdict, len(first.sweeps), len(photos.runs())) == (first.verdict, 1, 1)


@pytest.mark.parametrize("change", ["a picture", "a label"])
def test_it_is_not_restarted_once_the_collection_has_changed(photos, stopped, change):
    assert photos.evaluation(stopped).caveats == []
    if change == "a picture":
        photos.upload([("a/new.png", png(9))])
    else:
        photos.set_category(["a/0.png"], "b")
    with pytest.raises(ns.NearsightError, match="have changed"):
        photos.resume_run(stopped)
    [run] = photos.runs()
    assert (run.outdated, run.done) == (True, 14)
    assert "have changed" in photos.evaluation(run).caveats[0]


def test_a_run_is_outdated_by_another_picture_under_the_same_name(photos, folder):
    photos.evaluate(measure="emd")
    (folder / "a/0.png").write_bytes(png(9))
    photos.index()
    assert photos.runs()[0].outdated


def test_a_run_opens_without_the_measure_and_probe_that_it_used(photos):
    ns.register_measure("counts", lambda a, b: abs(len(a) - len(b)))
    ns.register_probe("blue", lambda parts: parts.mean(parts.rgb[..., 2]), scale=255)
    try:
        right = photos.evaluate(measure=["counts", "emd"], probes="blue")
        photos.set_defaults(measure="counts")
        expected = right.verdict, right.table, right.to_csv(), right.to_json()
    finally:
        del ns.MEASURES["counts"], ns.PROBES["blue"]
    found = photos.evaluation(right.run)
    assert (found.verdict, found.table, found.to_csv(), found.to_json()) == expected
    with pytest.raises(ns.NearsightError, match='"counts" is not a measure'):
        photos.search("a/0.png")
    assert photos.search("a/0.png", measure="emd").hits


def test_a_plan_of_store_format_2_keeps_its_diffusion():
    stored = {"settings": [{"measure": "emd"}], "queries": 2, "images": 2, "fingerprint": ""}
    for diffuse, label in (True, "EMD, diffusion"), (False, "EMD"):
        plan = Plan.from_json(json.dumps(stored | {"diffuse": diffuse}))
        assert (plan.settings[0].label, plan.diffuse) == (label, diffuse)


def test_keywords_apply_to_a_list_of_settings_too(photos):
    found = photos.evaluate([ns.Settings("emd"), "irm"], probes=["paper", "l,a"], queries=2)
    labels = ["EMD, paper", "EMD, l,a", "IRM, paper", "IRM, l,a"]
    assert [it.settings.label for it in found.results] == labels
