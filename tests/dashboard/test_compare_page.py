import subprocess
import sys

import pytest

from paging import figures, labelled, numbers, on_tab, paths, press, settle, visit, words
from photos import png


def test_an_unlabelled_collection_is_told_what_to_do(pets):
    pets.set_category([image.path for image in pets.images()], "")
    assert "Give some pictures a category" in words(visit("compare"))


def test_a_comparison_is_estimated_run_and_reloaded(pets):
    app = visit("compare")
    labelled(app.pills, "Measures").set_value(["tnm", "emd"])
    labelled(app.toggle, "Sweep").set_value(True)
    labelled(settle(app).text_input, "ε").set_value("0,3 0,5")
    assert "with points" in words(settle(app))
    labelled(app.text_input, "ε").set_value("0.3,0.5")
    assert "3 settings: about" in words(settle(app))
    press(app, "Run the comparison")
    [run] = pets.runs()
    reloaded = visit("compare")
    assert pets.evaluation(run.id).verdict in words(reloaded)
    swept, level = figures(reloaded)[1]["data"]
    assert (swept["x"], level["name"]) == ([0.3, 0.5], "EMD, perceptual")
    _, overall, *curves = figures(on_tab(reloaded, "report", "Curves"))
    assert len(overall["data"]) == 2
    assert [it["layout"]["title"]["text"] for it in curves] == ["cats", "dogs", "owls"]
    assert on_tab(reloaded, "report", "Categories").dataframe[1].value.shape == (3, 4)
    assert "was chosen" in words(on_tab(reloaded, "report", "ε sweep"))


def test_the_worst_queries_leave_out_removed_pictures(pets):
    pets.evaluate(measure="emd")
    pets.remove_images(["cats/0.png"])
    app = on_tab(visit("compare"), "report", "Mistakes")
    assert sorted(paths(app)) == [image.path for image in pets.images()]


def test_one_click_makes_the_winner_the_default(pets):
    pets.evaluate(measure="irm", probes="paper")
    press(visit("compare"), "Make IRM")
    assert "IRM, paper" in words(visit(like="cats/0.png"))


def test_a_diffused_winner_keeps_its_diffusion_as_the_default(pets):
    app = visit("compare")
    labelled(app.pills, "Measures").set_value(["emd"])
    labelled(app.toggle, "With diffusion").set_value(True)
    press(press(settle(app), "Run the comparison"), "Make EMD")
    assert pets.defaults.rerankers == ["diffusion"]
    searching = visit(like="cats/0.png")
    assert "EMD, perceptual, diffusion" in words(searching)
    labelled(searching.toggle, "Diffusion").set_value(False)
    assert "[Exact]" in words(visit(**settle(searching).query_params))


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
    assert not any(it.label.startswith("Delete this") for it in press(app, "Delete").button)


def test_the_curves_are_the_average_or_the_best_querys(pets):
    pets.set_category(["cats/0.png"], "dogs")
    [scores] = pets.evaluate(measure="emd").results
    dogs, app = scores.categories["dogs"], visit("compare")
    assert dogs.curve.tolist() != dogs.best.curve.tolist()
    for choice, curve in ("Average", dogs.curve), ("Best query", dogs.best.curve):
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
    app = visit("compare")
    for tab in "Curves", "Categories", "Mistakes":
        assert "mine" in words(on_tab(app, "report", tab))
    assert len(paths(app)) == 12
    for page in "explore", "duplicates", "explain", "collections", "search":
        app = visit(page, like="cats/0.png", other="cats/1.png")
        assert len(app.warning) == 1
        assert "defaults do not work here" in words(app)
    assert paths(app)[0] == "cats/0.png"
    assert not press(app, "Reset its defaults").warning


def test_of_many_categories_the_confusion_matrix_shows_the_weakest(pets, monkeypatch):
    monkeypatch.setattr("nearsight.dashboard.figures.evaluations.MOST_CONFUSED", 2)
    pets.set_category(["cats/0.png"], "dogs")
    pets.evaluate(measure="emd")
    [cells] = figures(on_tab(visit("compare"), "report", "Mistakes"))[1]["data"]
    assert (cells["y"], cells["x"]) == (["cats", "dogs"], ["cats", "dogs", "owls"])
