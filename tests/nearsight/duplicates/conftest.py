import pytest

import nearsight as ns
from nearsight.duplicates import verdicts


class Folder:
    """Files, and the groups that a collection of them has."""

    def __init__(self, path):
        self.path, self.collection = path, ns.Collection.create("photos")

    def add(self, files):
        for name, content in files.items():
            (self.path / name).parent.mkdir(parents=True, exist_ok=True)
            (self.path / name).write_bytes(content)
        self.collection.index(self.path)
        return self

    def groups(self):
        return [[image.path for image in group] for group in self.collection.duplicates()]


@pytest.fixture
def folder(tmp_path):
    return Folder(tmp_path / "photos")


@pytest.fixture
def full_reads(monkeypatch):
    """The pixel limit of each file that is read for a comparison."""
    limits, read = [], verdicts.read_frames

    def counted(content, max_pixels):
        limits.append(max_pixels)
        return read(content, max_pixels)

    monkeypatch.setattr(verdicts, "read_frames", counted)
    return limits
