import os
import sys
from pathlib import Path

import pytest
from PIL import Image

import nearsight as ns
from photos import photo, write_photos


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    """Give each test an empty store, so that none can touch the user's own."""
    path = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("NEARSIGHT_HOME", str(path))
    return path


@pytest.fixture(autouse=True)
def main_module(monkeypatch):
    """Streamlit leaves its page in place of `__main__`, which spawned workers would then run."""
    monkeypatch.setitem(sys.modules, "__main__", sys.modules["__main__"])


@pytest.fixture
def photos(folder):
    """A collection of the test's own `folder` fixture."""
    photos = ns.Collection.create("photos")
    photos.index(folder)
    return photos


@pytest.fixture(scope="session")
def datasets():
    """The folder of public image sets."""
    folder = os.environ.get("NEARSIGHT_DATASETS")
    if not folder:
        pytest.skip("NEARSIGHT_DATASETS is not set")
    return Path(folder)


@pytest.fixture
def desk(tmp_path, monkeypatch):
    """The files and the collection that the examples speak of."""
    monkeypatch.chdir(tmp_path)
    write_photos(tmp_path / "pictures", {"cats": 3, "dogs": 3})
    for kind, name in enumerate(["cat", "dog", "car"]):
        Image.fromarray(photo(9, kind, (300, 200))).save(f"{name}.jpg")
    ns.Collection.create("photos").index("pictures")


@pytest.fixture
def forget_registered():
    tables = [(table, dict(table)) for table in (ns.PROBES, ns.MEASURES)]
    yield
    for table, before in tables:
        table.clear()
        table.update(before)


@pytest.fixture(scope="session")
def pretrained_models():
    """They are downloaded only for CI, or for someone who has installed their oracles."""
    from importlib.util import find_spec

    if ns.download_size() and not (find_spec("transformers") or os.environ.get("CI")):
        pytest.skip("the models are not downloaded; use ./scripts/test --semantic")
    ns.download()
