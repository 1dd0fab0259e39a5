import shutil

from paging import figures, paths, visit, words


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
