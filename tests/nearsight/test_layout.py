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


def test_the_map_goes_by_the_collections_own_probes(tmp_path):
    write_photos(tmp_path, {"a": 3, "b": 3}, (48, 32))
    photos = ns.Collection.create("photos")
    photos.index(tmp_path)
    usual, paper = (photos.layout(it).points.tolist() for it in (None, "paper"))
    photos.set_defaults(probes="paper")
    assert photos.layout().points.tolist() == paper != usual
