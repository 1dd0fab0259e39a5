import csv
import io
import json
from dataclasses import replace

import numpy as np
import pytest
from sklearn.metrics import average_precision_score

import nearsight as ns
from nearsight.engine.batch import Batch
from nearsight.evaluate import run
from photos import png

# Kinds cut across categories, so that rankings are far from perfect.
CATEGORIES = ["a", "b"] * 5 + ["c", "c", "alone", "", ""]
FILES = {f"{it}/{n:02}.png".lstrip("/"): png(n, n % 3, (48, 32)) for n, it in enumerate(CATEGORIES)}
QUERIES = 12


def collection_of(files, home):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("NEARSIGHT_HOME", str(home))
        photos = ns.Collection.create("photos")
    photos.upload(files)
    return photos


@pytest.fixture(scope="module")
def photos(tmp_path_factory):
    return collection_of(FILES.items(), tmp_path_factory.mktemp("home"))


@pytest.fixture
def pairs(monkeypatch):
    """The number of pairs in each call of a measure from now on."""
    counts, distances = [], Batch.distances

    def counting(self, query, chosen, cutoff=np.inf):
        counts.append(len(chosen))
        return distances(self, query, chosen)

    monkeypatch.setattr(Batch, "distances", counting)
    return counts


def ranks(scores):
    return {query.path: query.ranks.tolist() for query in scores.queries}


@pytest.mark.parametrize(
    "options",
    [
        *({"measure": measure} for measure in ns.MEASURES),
        {"measure": "tnm", "epsilon": 0.001},
        {"measure": "tnm", "shortlist": 6},
        {"measure": "irm", "diffuse": True},
        {"measure": "emd", "shortlist": 9, "diffuse": True},
    ],
    ids=str,
)
def test_evaluation_ranks_as_search_does(photos, options):
    [scores] = photos.evaluate(**options).results
    assert len(scores.queries) == QUERIES
    for query in scores.queries:
        found = photos.search(query.path, top=options.get("shortlist", 99), **options)
        itself, *hits = found.hits
        assert (itself.path, query.exact) == (query.path, found.exact)
        assert query.nearest[: len(hits)] == [hit.category or "" for hit in hits]
        own = [rank for rank, hit in enumerate(hits, 1) if hit.category == query.category]
        assert query.ranks[query.ranks <= len(hits)].tolist() == own
        assert len(query.ranks) == CATEGORIES.count(query.category) - 1


def test_scores_are_scikit_learns_with_distractors_counted(photos):
    [scores] = photos.evaluate(measure="emd").results
    expected = {}
    for query in scores.queries:
        hits = photos.search(query.path, measure="emd").hits[1:]
        relevant = [hit.category == query.category for hit in hits]
        area = average_precision_score(relevant, [-hit.distance for hit in hits])
        expected.setdefault(query.category, []).append((area, np.mean(relevant[:10])))
        assert len(hits) == len(FILES) - 1
    assert list(scores.categories) == ["a", "b", "c"]
    for name, part in scores.categories.items():
        assert [part.map, part.p_at_10] == pytest.approx(np.mean(expected[name], axis=0))
        assert part.best.average_precision == pytest.approx(max(expected[name])[0])
    assert scores.map == pytest.approx(np.concatenate(list(expected.values()))[:, 0].mean())
    shares = {"": 2, "a": 4, "alone": 1, "b": 5, "c": 2}
    assert scores.confusion["a"] == pytest.approx({it: shares[it] / 14 for it in shares})


def test_ties_and_drawn_queries_do_not_follow_names(photos, tmp_path):
    renamed = {f"{99 - n}.png": path for n, path in enumerate(FILES)}
    other = collection_of([(new, FILES[old]) for new, old in renamed.items()], tmp_path)
    for new, category in zip(renamed, CATEGORIES, strict=True):
        other.set_category([new], category)
    tied = {"measure": "tnm", "epsilon": 0}
    assert {hit.distance for hit in photos.search("a/00.png", **tied).hits[1:]} == {1}
    first, second = (it.evaluate(queries=6, **tied).results[0] for it in (photos, other))
    assert ranks(first) == {renamed[path]: found for path, found in ranks(second).items()}
    assert [len(part.queries) for part in first.categories.values()] == [2, 2, 2]


def test_a_symmetric_pair_is_measured_once(photos, pairs):
    photos.evaluate(measure="emd")
    assert sum(pairs) == QUERIES * len(FILES) - QUERIES * (QUERIES - 1) // 2


def test_an_interrupted_run_goes_on_where_it_stopped(photos):
    def stop(progress):
        if progress.done == QUERIES + 5:
            raise KeyboardInterrupt

    whole = photos.evaluate(measure=["emd", "irm"])
    with pytest.raises(KeyboardInterrupt):
        photos.evaluate(measure=["emd", "irm"], progress=stop)
    stopped = photos.runs()[0]
    assert (stopped.done, len(photos.evaluation(stopped.id).results)) == (QUERIES + 5, 1)
    steps = []
    resumed = photos.evaluate(measure=["emd", "irm"], progress=steps.append)
    assert (resumed.run.id, len(steps)) == (stopped.id, QUERIES - 5)
    assert list(map(ranks, resumed.results)) == list(map(ranks, whole.results))
    photos.delete_run(stopped.id)
    assert photos.runs()[0].id == whole.run.id


def test_a_run_is_not_resumed_after_the_labels_change(photos):
    def stop(progress):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        photos.evaluate(measure="irm", progress=stop)
    stopped = photos.runs()[0]
    photos.set_category(["13.png"], "also alone")
    try:
        assert photos.evaluate(measure="irm").run.id != stopped.id
    finally:
        photos.set_category(["13.png"], None)


def test_signatures_loaded_in_pieces_give_the_same_ranks(photos, monkeypatch):
    [whole] = photos.evaluate(measure="emd").results
    monkeypatch.setattr("nearsight.loading.pieces._PIECE_ROWS", 150)
    monkeypatch.setattr(run, "_BATCH_SECONDS", 0)
    assert ranks(photos.evaluate(measure="emd").results[0]) == ranks(whole)


def test_only_combinations_that_apply_are_scored(photos):
    found = photos.combinations(measure=["tnm", "emd", "pmhd"], epsilon=[0.3, 0.5], colours=[4, 8])
    assert [(it.measure, it.epsilon, it.colours) for it in found] == [
        *[("tnm", 0.3, None), ("tnm", 0.5, None), ("emd", None, None)],
        *[("pmhd", None, 4), ("pmhd", None, 8)],
    ]


def test_the_verdict_tells_a_real_lead_from_chance(photos):
    evaluation = photos.evaluate(measure="emd")
    [scores] = evaluation.results
    queries = [replace(it, average_precision=it.average_precision + 0.1) for it in scores.queries]
    better = ns.Scores(ns.Settings("irm"), queries)
    [lead] = replace(evaluation, results=[scores, better]).differences
    assert (lead.better.measure, lead.real, lead.gain) == ("irm", True, pytest.approx(0.1))
    assert "are level" in replace(evaluation, results=[scores, scores]).verdict
    lucky = ns.Scores(ns.Settings("irm"), [queries[0], *scores.queries[1:]])
    assert "could be chance" in replace(evaluation, results=[scores, lucky]).verdict


def test_exports_hold_the_scores(photos):
    evaluation = photos.evaluate(measure=["emd", "irm"])
    rows = list(csv.DictReader(io.StringIO(evaluation.to_csv().decode("utf-8-sig"))))
    assert [(row["measure"], row["category"], float(row["map"])) for row in rows] == [
        (scores.settings.measure, name, part.map)
        for scores in evaluation.results
        for name, part in {"": scores, **scores.categories}.items()
    ]
    exported, part = json.loads(evaluation.to_json()), evaluation.results[1].categories["b"]
    assert exported["results"][1]["categories"]["b"]["ranks"] == ranks(part)
    assert exported["results"][1]["categories"]["b"]["curve"] == part.curve.tolist()


def test_with_no_categories_the_message_says_how_to_add_them(tmp_path):
    photos = collection_of([("a.png", png(0)), ("b.png", png(1)), ("x/c.png", png(2))], tmp_path)
    with pytest.raises(ns.NearsightError, match="sub-folders, index with --labels"):
        photos.evaluate()


def test_the_table_and_the_contenders_name_the_epsilon_that_a_sweep_chose(photos):
    evaluation = photos.evaluate(measure=["tnm", "emd"], epsilon=[0.1, 0.5])
    [sweep] = evaluation.sweeps
    assert {it.settings.epsilon for it in evaluation.contenders} == {None, sweep.chosen.epsilon}
    held_out = {row["setting"]: row["held_out_map"] for row in evaluation.table}
    assert held_out.pop(sweep.chosen.label) == sweep.held_out.map
    assert list(held_out.values()) == [None, None]


def test_the_verdict_passes_over_the_winner_at_another_epsilon(photos):
    evaluation = photos.evaluate(measure="emd")
    [emd] = evaluation.results
    queries = [replace(it, average_precision=it.average_precision + 0.1) for it in emd.queries]
    swept = [ns.Scores(ns.Settings("tnm", epsilon=it), queries) for it in (0.4, 0.5)]
    assert "leads EMD" in replace(evaluation, results=[*swept, emd]).verdict
