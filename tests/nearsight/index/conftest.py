import pytest

from nearsight.index import analysis
from photos import write_photos


@pytest.fixture
def folder(tmp_path):
    write_photos(tmp_path / "photos", {"cats": 2, "dogs": 1})
    return tmp_path / "photos"


@pytest.fixture
def decoded(monkeypatch):
    """The content of each file that is decoded from now on."""
    contents, read = [], analysis.read_picture
    monkeypatch.setattr(analysis, "read_picture", lambda it: contents.append(it) or read(it))
    return contents
