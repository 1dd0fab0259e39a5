"""The gallery, its filter and its order."""

import pytest

import nearsight as ns
from nearsight.dashboard.components import filtering
from paging import cards, figures, labelled, paths, press, settle, visit, words

CATALOGUE = b"""file;artist;price;taken
cats/0.png;Ann Lee;12,50;2019-06-30
cats/1.png;Bo;3;2021-01-05
dogs/0.png;Ann Lee;100;2020-02-02
"""


@pytest.fixture
def pets(pets):
    pets.import_labels(CATALOGUE)
    return pets


def opened(app, popover):
    app.session_state[f"{popover}-open"] = True
    return settle(app)


def test_the_pickers_add_tests_and_the_chips_take_them_away(pets):
    app = opened(visit(page=2), "filter")
    labelled(app.pills, "Narrow by").set_value("artist")
    labelled(opened(app, "filter").selectbox, "Value").select("Ann Lee (2)")
    assert paths(settle(app)) == ["cats/0.png", "dogs/0.png"]
    labelled(opened(app, "filter").pills, "Narrow by").set_value("price")
    labelled(opened(app, "filter").text_input, "Up to").set_value("cheap")
    labelled(app.button, "Apply").click()
    assert '"cheap" is not one' in words(opened(app, "filter"))
    labelled(app.text_input, "Up to").set_value("12,5")
    assert paths(press(app, "Apply")) == ["cats/0.png"]
    assert "1 of 12 pictures" in words(app)
    assert "page" not in app.query_params
    assert paths(press(app, "Artist is Ann Lee")) == ["cats/0.png", "cats/1.png"]


def test_the_gallery_sorts_by_a_field_and_finds_text_in_them(pets):
    app = opened(visit(), "sort")
    labelled(app.pills, "Sort by").set_value("price")
    labelled(opened(app, "sort").segmented_control, "Direction").set_value(True)
    assert [it["note"] for it in cards(settle(app))[:4]] == ["100", "12.5", "3", "No price"]
    labelled(app.text_input, "Find by").set_value("LEE ann")
    assert paths(settle(app)) == ["dogs/0.png", "cats/0.png"]


def test_a_bad_test_or_order_is_refused_alone_and_an_old_category_still_filters(pets):
    app = visit(where=["smell=sweet", "taken>=2020", "nonsense"], sort="-smell", category="cats")
    assert paths(app) == ["cats/1.png"]
    assert 'no field "smell"' in words(app)


def test_the_filter_narrows_the_map_and_the_export_which_counts_only_what_it_holds(pets, folder):
    [figure] = figures(visit("explore", where="artist~ann"))
    assert [it["text"] for it in figure["data"]] == [["cats/0.png"], ["dogs/0.png"]]
    (folder / "cats" / "3.png").unlink()
    told = words(press(visit(where="folder=cats"), "Export"))
    assert "**3 pictures**" in told
    assert "1 more cannot go in the ZIP" in told


@pytest.mark.parametrize(
    ("test", "said"),
    [
        ("taken>=2019", "Taken from 2019"),
        ("folder!=a/b", "Not in the folder a/b"),
        ("title=", "No title"),
        ("title!=", "Any title"),
        ("artist~lee", "Artist contains lee"),
    ],
)
def test_a_chip_says_its_test_in_words(test, said):
    assert filtering.words(ns.Where.parse(test)) == said
