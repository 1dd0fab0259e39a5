import pytest

import nearsight as ns
from photos import write_photos


@pytest.fixture
def folder(tmp_path):
    write_photos(tmp_path / "photos", {"cats": 4, "dogs": 4, "owls": 4})
    return tmp_path / "photos"


@pytest.fixture
def pets(folder):
    collection = ns.Collection.create("pets")
    collection.index(folder)
    return collection
