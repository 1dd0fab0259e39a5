import os
import sys
from pathlib import Path

import pytest

import nearsight as ns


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
