import numpy as np
import pytest

import nearsight as ns
from paging import figures, labelled, paths, press, settle, visit, words

PAIR = {"like": "cats/0.png", "other": "cats/1.png"}


@pytest.mark.parametrize("measure", ns.MEASURES)
def test_every_measure_is_explained_with_its_distance(pets, measure):
    app = visit("explain", measure=measure, **PAIR)
    assert f"Distance {pets.explain(*PAIR.values(), measure=measure).distance:.3f}" in words(app)
    assert not app.warning


def test_moving_epsilon_changes_the_classes_and_the_dot_on_the_curve(pets):
    app = visit("explain", **PAIR)
    labelled(app.slider, "Tolerance").set_value(0.0)
    explanation = pets.explain(*PAIR.values(), epsilon=0)
    assert (
        settle(app).dataframe[0].value["Adds"].tolist()
        == explanation.classes.contributions.tolist()
    )
    assert figures(app)[1]["data"][1]["x"] == [0]


@pytest.mark.parametrize("measure", ["tnm", "tile-nm"])
def test_counterparts_are_the_parts_of_shared_classes(pets, measure):
    explanation = pets.explain(*PAIR.values(), measure=measure)
    shared = [it for it in explanation.classes if it.ratio > 0]
    assert shared
    for side, found in enumerate(explanation.counterparts):
        assert set(found) == set(np.concatenate([it[side] for it in shared]))


def test_a_box_is_explained_by_flows(pets):
    app = visit("explain", box="0,0,48,40", **PAIR)
    flows = pets.explain(*PAIR.values(), box=(0, 0, 48, 40)).flows
    assert app.dataframe[0].value["Apart"].tolist() == [flow.distance for flow in flows]


def test_one_picture_shows_its_pipeline_and_its_classes(pets):
    app = visit("explain", like="cats/0.png")
    assert "Texture" in words(app)
    assert [it["data"][0]["type"] for it in figures(app)] == ["heatmap", "heatmap", "surface"]
    assert paths(press(app, "Find similar"))[0] == "cats/0.png"


def test_soft_tnm_lists_the_imbalances_that_make_its_distance(pets):
    app = visit("explain", measure="soft-tnm", **PAIR)
    distance = pets.explain(*PAIR.values(), measure="soft-tnm").distance
    assert app.dataframe[0].value["Adds"].sum() == pytest.approx(distance)


@pytest.mark.parametrize("against", [name for name in ns.MEASURES if name != "tnm"])
def test_two_measures_each_give_their_rank_and_distance(pets, against):
    app = visit("explain", view="contrast", against=against, **PAIR)
    for measure in ("tnm", against):
        hits = pets.search(PAIR["like"], measure=measure).hits
        rank = [hit.path for hit in hits].index(PAIR["other"])
        told = f"ranks it {rank + 1} of 12 &nbsp;:gray[at distance {hits[rank].distance:.3f}]"
        assert f"{ns.MEASURES[measure].title} {told}" in words(app)
    assert bool(app.dataframe) == (ns.MEASURES[against].parts == "regions")
    assert not app.warning


def test_a_picture_against_itself_leaves_nothing_to_dispute(pets):
    app = visit("explain", view="contrast", like="cats/0.png", other="cats/0.png")
    assert words(app).count("ranks it 1 of 12") == 2
    assert not app.dataframe
