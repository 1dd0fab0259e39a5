import numpy as np
import pytest

import nearsight as ns
from paging import figures, labelled, paths, press, settle, visit, words
from photos import png
from scenes import added, cutouts, scene

PAIR = {"like": "cats/0.png", "other": "cats/1.png"}


def test_every_measure_opens_with_a_sentence_and_its_parts_add_up(pets):
    for measure in ns.MEASURES:
        app = visit("explain", measure=measure, **PAIR)
        why = pets.explain(*PAIR.values(), measure=measure)
        assert why.summary() in words(app).splitlines()[0]
        assert f"Distance {why.distance:.3f}" in words(app)
        assert all(scene(app)["light"]["shapes"])
        assert not app.warning
        if why.costs:
            assert added(app) == f"{why.distance:.3f}"
            assert scene(app)["total"].endswith(f"= distance {why.distance:.3f}")
        else:
            assert {scene(app)["total"], *(it["amount"] for it in cutouts(app))} == {""}


def test_two_buses_add_up_with_a_remainder_however_many_cutouts_are_shown(datasets):
    buses = ns.Collection.create("buses")
    files = [datasets / "corel1k" / "buses" / f"{it}.jpg" for it in (310, 340)]
    buses.upload([(it.name, it.read_bytes()) for it in files])
    distance = ns.distance(*files, "emd")
    for most in 7, 23:
        app = visit("explain", like="310.jpg", other="340.jpg", measure="emd", terms=most)
        assert (len(cutouts(app)), added(app)) == (2 * most + 2, f"{distance:.3f}")
        assert cutouts(app)[-1]["label"].endswith(" more")


def test_moving_epsilon_changes_what_matched_and_the_dot_on_the_curve(pets):
    app = visit("explain", measure="tnm", **PAIR)
    assert "near sets*, which only means" in words(app)
    assert "green-badge" not in words(app)
    labelled(app.slider, "Tolerance").set_value(0.0)
    assert "no parts that are near enough" in words(settle(app))
    assert [it["title"] for it in scene(app)["rows"]] == ["What differs"]
    assert figures(app)[1]["data"][1]["x"] == [0]


def test_after_more_the_cards_distance_is_explained_and_another_example_can_be(pets):
    like = ["cats/0.png", "dogs/0.png"]
    [hit] = [it for it in pets.search(like, measure="emd").hits if it.path == "dogs/1.png"]
    app = visit("explain", like=like, other=hit.path, measure="emd")
    assert (scene(app)["names"], added(app)) == ([like[1], hit.path], f"{hit.distance:.3f}")
    assert "dogs/0.png, the nearest example" in words(app)
    labelled(app.selectbox, "Example").set_value(like[0])
    further = pets.explain(like[0], hit, measure="emd").distance
    assert (added(settle(app)), scene(app)["names"][0]) == (f"{further:.3f}", like[0])


def test_moving_epsilon_in_an_automatic_search_keeps_both_measures(pets):
    app = visit("explain", view="contrast", against="emd", **PAIR)
    before = labelled(app.selectbox, "Measure").value
    labelled(app.slider, "Tolerance").set_value(0.3)
    assert labelled(settle(app).selectbox, "Measure").value == before != "tnm"


def test_a_box_and_a_further_example_explain_every_cards_distance(pets):
    like, box = ["cats/0.png", "dogs/0.png"], (0, 0, 48, 40)
    hits = {it.path: it.distance for it in pets.search(like, box=box, by="look").hits}
    for other, example in ("cats/1.png", like[0]), ("dogs/1.png", like[1]):
        app = visit("explain", like=like, box="0,0,48,40", by="look", other=other)
        assert (added(app), scene(app)["names"][0]) == (f"{hits[other]:.3f}", example)
        assert "Your box fits best" in words(app)


def test_trying_another_measure_leaves_the_search_as_it_was(pets):
    app = visit("explain", measure="tnm", epsilon="0.4", **PAIR)
    labelled(app.selectbox, "Measure").set_value("emd")
    assert added(settle(app)) == f"{pets.explain(*PAIR.values(), measure='emd').distance:.3f}"
    kept = press(app, "Results").query_params
    assert (sorted(kept), kept["measure"]) == (["collection", "epsilon", "like", "measure"], "tnm")


@pytest.mark.parametrize("measure", ["tnm", "tile-nm"])
def test_counterparts_are_the_parts_of_shared_classes(pets, measure):
    explanation = pets.explain(*PAIR.values(), measure=measure)
    shared = [it for it in explanation.classes if it.ratio > 0]
    assert shared
    for side, found in enumerate(explanation.counterparts):
        assert set(found) == set(np.concatenate([it[side] for it in shared]))


def test_one_picture_shows_its_pipeline_and_its_classes(pets):
    app = visit("explain", like="cats/0.png")
    assert "Texture" in words(app)
    assert [it["data"][0]["type"] for it in figures(app)] == ["heatmap", "heatmap", "surface"]
    assert paths(press(app, "Find similar"))[0].startswith("cats/")


def test_two_measures_each_give_their_rank_and_distance(pets):
    for against in ns.MEASURES.keys() - {"tnm"}:
        app = visit("explain", view="contrast", measure="tnm", against=against, **PAIR)
        for measure in ("tnm", against):
            hits = pets.search(PAIR["like"], measure=measure).hits
            rank = [hit.path for hit in hits].index(PAIR["other"])  # The query has place 0.
            told = f"ranks it {rank} of 11 &nbsp;:gray[at distance {hits[rank].distance:.3f}]"
            assert f"{ns.MEASURES[measure].title} {told}" in words(app)
        assert bool(scene(app)) == (ns.MEASURES[against].parts == "regions")
        assert not app.warning


def test_a_picture_against_itself_leaves_nothing_to_dispute(pets):
    app = visit("explain", view="contrast", like="cats/0.png", other="cats/0.png")
    assert words(app).count("finds the query itself") == 2
    assert not scene(app)


def test_the_subject_and_words_are_explained_once_the_collection_has_the_model(pretrained_models):
    pets = ns.Collection.create("pets")
    pets.upload({f"cats/{seed}.png": png(seed) for seed in (0, 1)})
    assert not scene(visit("explain", by="subject", **PAIR))
    assert not pets.count_described(by="subject")
    pets.prepare(by="subject")
    distance = pets.search(PAIR["like"], by="subject").hits[1].distance
    assert added(visit("explain", by="subject", **PAIR)) == f"{distance:.3f}"
    [hit] = pets.search(words="patches", top=1).hits
    app = visit("explain", words="patches", other=hit.path)
    assert f"Distance {hit.distance:.3f} from “patches”" in words(app)
    assert scene(app)["names"] == [hit.path]
    assert sum(int(it["amount"].removesuffix("%")) for it in cutouts(app)) == 100
