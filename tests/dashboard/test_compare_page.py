import pytest

import nearsight as ns
from paging import figures, labelled, paths, press, settle, visit, words


def on_tab(app, name):
    app.session_state["report"] = name
    return settle(app)


def test_an_unlabelled_collection_is_told_what_to_do(pets):
    pets.set_category([image.path for image in pets.images()], "")
    assert "Give some pictures a category" in words(visit("compare"))


def test_a_comparison_is_estimated_run_and_reloaded(pets):
    app = visit("compare")
    labelled(app.pills, "Measures").set_value(["tnm", "emd"])
    labelled(app.multiselect, "ε").set_value(labelled(app.multiselect, "ε").options[:2])
    assert "3 settings: about" in words(settle(app))
    press(app, "Run the comparison")
    [run] = pets.runs()
    reloaded = visit("compare")
    assert pets.evaluation(run.id).verdict in words(reloaded)
    assert [it["layout"]["title"]["text"] for it in figures(reloaded)[1:]] == [
        "cats",
        "dogs",
        "owls",
    ]
    assert on_tab(reloaded, "Categories").dataframe[1].value.shape == (3, 4)
    assert "was chosen" in words(on_tab(reloaded, "ε sweep"))


def test_the_worst_queries_leave_out_removed_pictures(pets):
    pets.evaluate(measure="emd")
    pets.remove_images(["cats/0.png"])
    app = on_tab(visit("compare"), "Mistakes")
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
    assert len(figures(settle(app))) == 1 + len(scores.categories)
    press(app, "Delete this")
    assert pets.runs() == []
