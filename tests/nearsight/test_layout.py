import numpy as np
from scipy.spatial.distance import cdist

import nearsight as ns
from nearsight import layout
from photos import write_photos


def test_the_map_puts_each_image_next_to_one_of_its_kind(tmp_path, monkeypatch):
    write_photos(tmp_path, {"a": 12, "b": 12, "c": 12})
    monkeypatch.setattr(layout, "LANDMARKS", 24)
    photos = ns.Collection.create("photos")
    photos.index(tmp_path)
    found = photos.layout("l,a,b")
    distances = cdist(found.points, found.points) + np.diag(np.full(36, np.inf))
    assert np.array(found.categories)[distances.argmin(axis=1)].tolist() == found.categories
