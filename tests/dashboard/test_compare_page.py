import subprocess
import sys

import pytest

import nearsight as ns
from paging import cards, figures, labelled, numbers, paths, press, settle, visit, words
from photos import png, write_photos


def test_an_unlabelled_collection_is_told_what_to_do(pets):
    pets.set_category([image.path for image in pets.images()], "")
    assert "Give some pictures a category" in words(visit("compare"))


def plan(measures, ways=(), **address):
    app = visit("compare", **address)
    labelled(app.pills, "Ways").set_value(list(ways))
    labelled(app.pills, "Measures").set_value(measures)
    return settle(app)


def test_a_comparison_is_estimated_run_and_reloaded(pets):
    app = plan(["tnm", "emd"])
    labelled(app.toggle, "Sweep").set_value(True)
    assert "6 settings: about" in words(settle(app))
    labelled(app.text_input, "ε").set_value("0,3 0,5")
    assert "with points" in words(settle(app))
    labelled(app.text_input, "ε").set_value("0.3,0.5")
    assert "3 settings: about" in words(settle(app))
    press(app, "Run the comparison")
    [run] = pets.runs()
    evaluation, reloaded = pets.evaluation(run.id), visit("compare")
    assert evaluation.verdict in words(reloaded)
    assert f"right category {evaluation.leaderboard[0].top_1:.0%} of the time" in words(reloaded)
    best = next(it for it in evaluation.leaderboard if it.settings.epsilon).settings.epsilon
    swept, star, level = figures(reloaded)[1]["data"]
    assert (swept["x"], star["x"], level["name"]) == ([0.3, 0.5], [best], "EMD, perceptual")
    assert f"The best ε is {best}**" in words(reloaded)
    _, overall, *curves = figures(visit("compare", tab="Curves"))
    assert (len(overall["data"]), len(curves)) == (2, 3)
    assert visit("compare", tab="Categories").dataframe[1].value.shape == (3, 4)


def test_the_ways_to_search_are_compared_under_their_plain_names(pets):
    app = press(plan(["tnm", "emd"], ["auto", "look"]), "Run the comparison")
    assert [it.by for it in pets.runs()[0].plan.settings] == ["auto", "look", None]
    assert "Similar look: tNM, perceptual, ε 0.55" in app.dataframe[0].value["Searched by"].tolist()
    assert (
        labelled(app.selectbox, "Comparison").options[0].startswith("Automatic, Similar look, EMD")
    )


def test_a_filter_narrows_a_comparison_and_is_named_in_its_list(pets):
    app = press(plan(["emd"], where="category!=owls"), "Run the comparison")
    assert list(pets.evaluation(pets.runs()[0]).results[0].categories) == ["cats", "dogs"]
    assert "EMD · only category!=owls" in labelled(app.selectbox, "Comparison").options[0]


def test_a_way_that_needs_a_model_is_offered_and_not_started(pets):
    app = plan([], ["subject"])
    assert [it.label for it in app.button] == ["Add to this collection"]
    assert not pets.is_prepared(by="subject")


def test_making_automatic_the_default_lets_searches_choose_again(pets):
    pets.evaluate(by="auto")
    pets.set_defaults(measure="emd")
    assert labelled(press(visit("compare"), "Make").button, r"\"Automatic").disabled
    assert pets.defaults == ns.Settings().resolved()


def test_runs_are_told_apart_by_what_they_compared(pets):
    for choices in (
        {"epsilon": [0.3, 0.5]},
        {"probes": "paper"},
        {"measure": "emd"},
        {"measure": "emd"},
    ):
        pets.evaluate(**choices, queries=2)
    listed = labelled(visit("compare").selectbox, "Comparison").options
    assert len(set(listed)) == 4
    assert [it.split(" · 2 queries")[0] for it in listed[1:]] == [
        "EMD · perceptual",
        "tNM · paper · ε 0.7",
        "tNM · perceptual · ε 0.3, 0.5",
    ]


def test_the_worst_queries_of_a_category_or_of_a_mix_up_are_paged_through(folder):
    write_photos(folder, {"cats": 14, "dogs": 4}, (24, 16))
    pets = ns.Collection.create("pets")
    pets.index(folder)
    pets.set_category(["dogs/0.png"], "cats")
    [scores] = pets.evaluate(measure="irm").results
    pages = [paths(visit("compare", of="cats", page=page)) for page in (1, 2, 99)]
    assert pages[0] + pages[1] == [it.path for it in scores.worst("cats")]
    assert (pages[0][0], len(pages[0]), pages[2]) == ("dogs/0.png", 12, pages[1])
    app = visit("compare", of="cats", taken="dogs")
    assert (paths(app)[0], cards(app)[0]["note"]) == ("dogs/0.png", "3 of the first 14")
    labelled(app.selectbox, "Pictures of").set_value("dogs")
    labelled(app.selectbox, "Taken for").set_value("owls")
    assert "never made" in words(settle(app))


def test_the_worst_queries_leave_out_removed_pictures(pets):
    pets.evaluate(measure="emd")
    pets.remove_images(["cats/0.png"])
    app = visit("compare")
    assert sorted(paths(app)) == [image.path for image in pets.images()]


def test_one_click_makes_the_winner_the_default(pets):
    pets.evaluate(measure="irm", probes="paper")
    press(visit("compare"), "Make IRM")
    assert "IRM, paper" in words(visit(like="cats/0.png"))


def test_a_diffused_winner_keeps_its_diffusion_as_the_default(pets):
    app = plan(["emd"])
    labelled(app.toggle, "With diffusion").set_value(True)
    press(press(settle(app), "Run the comparison"), "Make EMD")
    assert pets.defaults.rerankers == ["diffusion"]
    searching = visit(like="cats/0.png")
    assert "EMD, perceptual, diffusion" in words(searching)
    labelled(searching.toggle, "Diffusion").set_value(False)
    assert "perceptual, diffusion" not in words(visit(**settle(searching).query_params))


def stopped(collection):
    """A comparison with one of its two settings scored."""

    def stop(progress):
        if progress.stage == "Evaluating" and progress.done > 12:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        collection.evaluate(measure=["emd", "irm"], progress=stop)
    return collection.runs()[0]


def test_a_stopped_comparison_names_no_winner_and_goes_on(pets):
    run = stopped(pets)
    app = visit("compare")
    assert "no winner yet" in words(app)
    assert not any(it.label.startswith("Make") for it in app.button)
    press(app, "Go on")
    assert [(it.id, it.finished) for it in pets.runs()] == [(run.id, True)]


def test_a_stopped_comparison_does_not_restart_once_pictures_were_added(pets):
    run, app = stopped(pets), visit("compare")
    pets.upload([("cats/new.png", png(9))])
    assert "cannot go on" in words(press(app, "Go on"))
    assert [(it.id, it.done) for it in pets.runs()] == [(run.id, run.done)]


def test_an_old_comparison_says_that_the_collection_has_changed(pets):
    pets.evaluate(measure="emd")
    assert "have changed" not in words(visit("compare"))
    pets.set_category(["cats/0.png"], "dogs")
    assert "have changed since this comparison" in words(visit("compare"))


def test_a_press_on_delete_does_not_reach_a_newer_comparison(pets):
    pets.evaluate(measure="emd")
    app = visit("compare")
    pets.evaluate(measure="irm")
    asked = words(press(app, "Delete"))
    assert ("EMD · perceptual" in asked, "IRM" in asked) == (True, False)


def test_the_curves_are_the_average_or_the_best_querys(pets):
    pets.set_category(["cats/0.png"], "dogs")
    [scores] = pets.evaluate(measure="emd").results
    dogs, app = scores.categories["dogs"], visit("compare", tab="Curves")
    assert dogs.curve.tolist() != dogs.best.curve.tolist()
    for choice, curve in ("average", dogs.curve), ("best", dogs.best.curve):
        labelled(app.segmented_control, "Curves").set_value(choice)
        [line] = figures(settle(app))[3]["data"]
        assert numbers(line["y"]) == pytest.approx(curve)


@pytest.mark.parametrize("own", ["measure", "probes"])
def test_a_comparison_and_defaults_open_without_the_plug_in_that_they_name(pets, own):
    program = f"""
import nearsight as ns
ns.register_measure("mine", lambda a, b: abs(len(a.weights) - len(b.weights)))
ns.register_probe("mine", lambda parts: parts.areas / 1e3)
pets = ns.Collection.open("pets")
pets.evaluate({own}="mine", epsilon=[0.3, 0.5])
pets.set_defaults({own}="mine")
"""
    subprocess.run([sys.executable, "-c", program], check=True)
    for tab in "Curves", "Categories", "Mistakes":
        assert "mine" in words(app := visit("compare", tab=tab))
    assert len(paths(app)) == 12
    for page in "explore", "duplicates", "explain", "collections", "search":
        app = visit(page, like="cats/0.png", other="cats/1.png")
        assert len(app.warning) == 1
        assert "defaults do not work here" in words(app)
    assert len(paths(app)) == 11
    assert not press(app, "Reset its defaults").warning


def test_of_many_categories_the_confusion_matrix_shows_the_weakest(pets, monkeypatch):
    monkeypatch.setattr("nearsight.dashboard.figures.evaluations.MOST_CONFUSED", 2)
    pets.set_category(["cats/0.png"], "dogs")
    pets.evaluate(measure="emd")
    layout = figures(visit("compare"))[1]["layout"]
    rows, columns = layout["yaxis"]["ticktext"], layout["xaxis"]["ticktext"]
    assert (rows, columns[:2]) == (["cats", "dogs"], ["cats", "dogs"])
