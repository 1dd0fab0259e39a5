from PIL import Image, ImageOps
from skimage import data

import nearsight as ns
from paging import cards, paths, press, visit, words
from photos import photo


def test_related_pictures_are_listed_apart_and_never_ticked():
    cup, photos = Image.fromarray(data.coffee()), ns.Collection.create("photos")
    photos.upload(
        {"a/cup.png": cup, "a/other.png": photo(1), "b/small.png": cup.resize((300, 200))}
    )
    assert "No related pictures" in words(visit("duplicates", kind="related"))
    photos.upload({"b/*grey*.png": ImageOps.grayscale(cup)})
    app = press(visit("duplicates"), "Select all but the best")
    assert (paths(app), list(app.session_state.selections[photos][1])) == (
        ["a/cup.png", "b/small.png"],
        ["b/small.png"],
    )
    app = visit("duplicates", kind="related")
    assert [it["path"] for it in cards(app)] == ["a/cup.png", "b/*grey*.png"]
    assert not [it for it in app.button if it.label.startswith("Select all")]
    assert "No change was seen" in words(press(app, "Where they differ"))
    assert paths(visit("duplicates", kind="related", where="folder=a")) == []
