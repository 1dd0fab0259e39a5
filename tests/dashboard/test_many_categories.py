"""Every page works with one category, a few dozen or thousands, whatever their names."""

import pytest
from PIL import Image

import nearsight as ns
from paging import figures, on_tab, paths, settle, visit, words

LONG = "Wide_angle" * 10 + " views of the harbour" * 4


@pytest.mark.parametrize("count", [1, 43, 2000])
def test_every_page_works(count, tmp_path):
    names = [f"{number:04} {LONG}" for number in range(count)]
    for number, name in enumerate(names):
        (tmp_path / name).mkdir()
        for shade in 0, 1:  # Plain pictures, in few colours, keep this quick.
            plain = Image.new("RGB", (16, 16), (number % 43 * 6, 40 * shade, 90))
            plain.save(tmp_path / name / f"{LONG}{shade}.png")
    collection = ns.Collection.create(LONG[:100])
    collection.index(tmp_path)
    assert list(collection.categories()) == names
    collection.evaluate(measure="irm", queries=count, exact=True)
    first, second = (it.path for it in collection.images(names[-1]))

    assert paths(visit(category=names[-1])) == [first, second]
    assert len(paths(visit(like=first, category=names[-1]))) == 2
    assert "Distance" in words(visit("explain", like=first, other=second))
    assert len(figures(visit("explore"))[0]["data"]) == min(count, 25)
    assert f"in {count:,} categor" in words(visit("collections"))
    assert not visit("duplicates").warning

    app = visit("compare")
    assert len(figures(app)) == 2 + min(count, 24)
    if (pages := -(-count // 24)) > 1:
        app.session_state[f"pages-curves-{pages}"] = pages
        assert figures(settle(app))[-1]["layout"]["title"]["text"].startswith(f"{count - 1:04}")
    assert len(on_tab(app, "report", "Categories").dataframe[1].value) == count
    assert len(figures(on_tab(app, "report", "Mistakes"))[1]["data"][0]["y"]) == min(count, 40)
