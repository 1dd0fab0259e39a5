import shutil

import numpy as np
import pytest

import nearsight as ns
from nearsight.dashboard.figures import maps
from paging import figures, paths, settle, visit, words


def test_the_map_has_a_colour_for_each_category_and_follows_changes(pets):
    pets.set_category(["cats/0.png"], "<b>bold</b>")
    [figure] = figures(visit("explore"))
    assert [it["name"] for it in figure["data"]] == [
        "&lt;b&gt;bold&lt;/b&gt;",
        "cats",
        "dogs",
        "owls",
    ]
    assert len({it["marker"]["color"] for it in figure["data"]}) == 4
    pets.set_category(["cats/0.png"], None)
    assert len(figures(visit("explore"))[0]["data"]) == 3


def test_duplicates_are_grouped(pets, folder):
    assert "No duplicates" in words(visit("duplicates"))
    shutil.copy(folder / "cats" / "0.png", folder / "copy.png")
    pets.index()
    assert sorted(paths(visit("duplicates"))) == ["cats/0.png", "copy.png"]


@pytest.mark.parametrize("reloaded", [False, True])
def test_a_copy_whose_file_has_gone_is_no_longer_the_one_to_keep(pets, folder, reloaded):
    for name in "a.png", "b.png":
        shutil.copy(folder / "cats" / "0.png", folder / name)
    pets.index()
    app = visit("duplicates")
    (folder / (gone := paths(app)[0])).unlink()
    assert paths(visit("duplicates") if reloaded else settle(app))[0] != gone


@pytest.mark.parametrize(
    "outline",
    [
        {"box": [{"x": [9.5, 99.5], "y": [1, -1]}], "lasso": []},
        {"box": [], "lasso": [{"x": [9.5, 9.5, 99.5], "y": [-1, 1, 0]}]},
    ],
    ids=["box", "lasso"],
)
def test_a_large_map_draws_a_sample_and_selects_from_all(outline):
    points = np.column_stack([np.arange(100_000.0), np.zeros(100_000)])
    layout = ns.Layout(["a.jpg"] * len(points), [""] * len(points), points)
    assert len(maps.collection_map(layout).data[0].x) == maps.MOST_DOTS
    drawn = maps.outlines_of({"points": [], **outline})
    assert maps.inside(layout, drawn).tolist() == list(range(10, 100))


def test_a_clicked_dot_and_an_area_in_the_address_give_their_pictures(pets):
    layout = pets.layout()
    x, y = layout.points[5].tolist()
    [speck] = maps.outlines_of({"box": [], "lasso": [], "points": [{"x": x, "y": y}]})
    app = visit("explore", area=["_".join(f"{it:.6g}" for it in speck.flat), "1_2_nan"])
    assert paths(app) == [layout.paths[5]]
    assert "no outline" in words(app)
