import os

import numpy as np
import pytest

import nearsight as ns
from nearsight.files.pictures import encode_jpeg
from nearsight.loading import memory
from nearsight.loading.kinds import REGION_MAPS
from nearsight.loading.snapshot import Snapshot

DAMAGE = {
    "flipped": lambda file: file.write_bytes(file.read_bytes()[:-9] + bytes(range(9))),
    "cut": lambda file: os.truncate(file, 140),
    "emptied": lambda file: os.truncate(file, 0),
    "overwritten": lambda file: file.write_bytes(b"PK\3\4" * 99),
    "deleted": os.unlink,
}


def distances(photos, **options):
    memory._memories.clear()
    return [(hit.path, hit.distance) for hit in photos.search("cats/0.png", **options).hits]


@pytest.mark.parametrize("damage", DAMAGE)
def test_damaged_signatures_are_named_and_one_index_rebuilds_them_all(photos, home, damage):
    before = distances(photos), distances(photos, measure="pmhd")
    files = list(home.glob("collections/*/signatures/*"))
    for file in files:
        DAMAGE[damage](file)
    with pytest.raises(ns.NearsightError, match="|".join(file.name for file in files)):
        distances(photos)
    photos.index()
    assert (distances(photos), distances(photos, measure="pmhd")) == before
    assert not set(files) & set(home.glob("collections/*/signatures/*"))


def test_damaged_region_maps_alone_are_rebuilt(photos, home):
    def regions():
        return Snapshot.of(photos._store).stored(photos.image("cats/0.png"), REGION_MAPS)

    before = regions()
    for file in home.glob("collections/*/signatures/*"):
        if np.load(file).dtype == np.uint8:
            file.unlink()
    with pytest.raises(ns.NearsightError, match="damaged"):
        photos.explain("cats/0.png", "cats/1.png")
    photos.index()
    assert np.array_equal(regions(), before)


@pytest.mark.parametrize("damage", ["flipped", "emptied", "deleted"])
def test_damaged_derived_files_are_rebuilt(photos, home, damage):
    def derived():
        return distances(photos, shortlist=2), list(map(photos.thumbnail, photos.images()))

    before = derived()
    files = {file: file.read_bytes() for file in home.glob("collections/*/derived/*/*/*")}
    assert {file.parts[-3] for file in files} == {"thumbnails", "indexes"}
    for file in files:
        DAMAGE[damage](file)
    assert derived() == before
    assert {file: file.read_bytes() for file in files} == files


def test_a_search_outlives_the_files_of_removed_images(photos):
    class Remover(os.PathLike):
        """A query that is looked at after the search has chosen its revision."""

        def __fspath__(self):
            if len(photos) == 4:
                photos.remove_images(["new.png"])
                ns.empty_trash()
            return "cats/0.png"

    photos.upload([("new.png", encode_jpeg(np.zeros((9, 9, 3), np.uint8), 9))])
    assert len(photos.search(Remover()).hits) == 3
