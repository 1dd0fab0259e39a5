"""Every page works with one category, or more than any figure shows, whatever their names."""

import pytest
from PIL import Image

import nearsight as ns
from paging import figures, paths, visit, words

LONG = "Wide_angle" * 10 + " views of the harbour" * 4


@pytest.mark.parametrize("count", [1, 50])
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
    assert paths(visit(like=first, category=names[-1])) == [second]
    assert "Distance" in words(visit("explain", like=first, other=second))
    assert len(figures(visit("explore"))[0]["data"]) == min(count, 25)
    assert f"in {count:,} categor" in words(visit("collections"))
    if count == 1:  # Only the names matter here, and many plain pictures are slow to tell apart.
        assert not visit("duplicates").warning

    last = visit("compare", tab="Curves", page=-(-count // 24))
    assert (len(figures(last)), f"**{count - 1:04}" in words(last)) == (2 + count % 24, True)
    assert len(visit("compare", tab="Categories").dataframe[1].value) == count
    rows = figures(visit("compare"))[1]["layout"]["yaxis"]["ticktext"]
    assert len(set(rows)) == min(count, 40)
