import numpy as np
import pytest

import nearsight as ns
from photos import photo, write_photos

pytestmark = pytest.mark.usefixtures("forget_registered")


def test_a_registered_probe_and_measure_are_searched_and_evaluated(tmp_path):
    write_photos(tmp_path, {"a": 3, "b": 3})
    photos = ns.Collection.create("photos")
    photos.index(tmp_path)
    ns.register_probe("blue", lambda parts: parts.mean(parts.rgb[..., 2]), scale=255)
    ns.register_measure(
        "means", lambda a, b: abs(a.weights @ a.features - b.weights @ b.features).sum()
    )
    hits = photos.search("a/0.png", measure="means", probes="blue").hits
    blues = {it.path: photo(int(it.path[2]), "ab".index(it.path[0]))[..., 2].mean() for it in hits}
    for hit in hits:
        assert hit.distance == pytest.approx(
            abs(blues[hit.path] - blues["a/0.png"]) / 255, abs=0.002
        )
    assert photos.evaluate(measure="means", probes="blue,l,a,b").results[0].map == 1


def test_bad_names_and_values_are_refused():
    with pytest.raises(ns.NearsightError, match="new name"):
        ns.register_probe("paper", np.ones)
    ns.register_probe("short", lambda parts: [1])
    ns.register_measure("negative", lambda a, b: -1)
    with pytest.raises(ns.NearsightError, match="one value for each part"):
        ns.signature(photo(0), "short")
    with pytest.raises(ns.NearsightError, match="0 or more"):
        ns.distance(photo(0), photo(1), "negative")
