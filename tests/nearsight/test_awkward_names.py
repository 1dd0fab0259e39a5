import numpy as np
import pytest

import nearsight as ns
from photos import photo


@pytest.fixture
def photos():
    photos = ns.Collection.create("photos")
    photos.upload({f"{seed}.png": photo(seed) for seed in range(5)})
    return photos


def test_each_category_is_exported_to_a_visible_folder_of_its_own(photos, tmp_path):
    for image, name in zip(
        photos.images(), [".hidden", "etc.", "etc_", "Etc_", "../x"], strict=True
    ):
        photos.set_category(image, name)
    photos.export(tmp_path / "out")
    (tmp_path / "out" / "labels.csv").unlink()
    again = ns.Collection.create("again")
    again.index(tmp_path / "out")
    assert list(again.categories().values()) == [1] * 5


@pytest.mark.parametrize(
    ("name", "value"),
    [("Location", "51.5033, -0.1175"), ("Ort", "51,5033; 10,1175"), ("Breitengrad", "51.5033")],
)
def test_a_position_is_known_by_its_heading_or_by_its_degrees(photos, name, value):
    photos.set_field("0.png", name, value)
    photos.set_field("1.png", "Place", "51 High Street")
    assert (b"5033" in photos.labels_csv(), b"5033" in photos.labels_csv(gps=True)) == (False, True)
    assert "5033" not in str(photos.image("0.png").fields)
    assert b"High Street" in photos.labels_csv()


@pytest.mark.parametrize("shape", [(4, 1920), (1, 600), (3000, 2)])
def test_a_thin_rule_is_indexed_and_found(photos, shape):
    assert photos.upload({"rule.png": np.full((*shape, 3), 90, np.uint8)}).added == 1
    assert min(ns.read_picture(photos.thumbnail("rule.png")).size) == 1
    assert photos.search("rule.png").hits[0].path == "rule.png"
