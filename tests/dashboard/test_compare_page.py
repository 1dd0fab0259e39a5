import pytest

import nearsight as ns
from paging import figures, labelled, on_tab, paths, press, settle, visit, words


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


def test_a_stopped_comparison_goes_on(pets):
    def stop(progress):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        pets.evaluate([ns.Settings("emd")], progress=stop)
    press(visit("compare"), "Go on")
    assert [run.finished for run in pets.runs()] == [True]


def test_the_best_query_is_drawn_on_request_and_a_comparison_can_be_deleted(pets):
    [scores] = pets.evaluate(measure="emd").results
    app = visit("compare")
    labelled(app.segmented_control, "Curves").set_value("Best query")
    assert len(figures(settle(app))) == 2 + len(scores.categories)
    press(app, "Delete this")
    assert pets.runs() == []


def test_of_many_categories_the_confusion_matrix_shows_the_weakest(pets, monkeypatch):
    monkeypatch.setattr("nearsight.dashboard.figures.evaluations.MOST_CONFUSED", 2)
    pets.set_category(["cats/0.png"], "dogs")
    pets.evaluate(measure="emd")
    [cells] = figures(on_tab(visit("compare"), "report", "Mistakes"))[1]["data"]
    assert (cells["y"], cells["x"]) == (["cats", "dogs"], ["cats", "dogs", "owls"])
