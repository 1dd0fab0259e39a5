"""The stage that narrows a collection. The gallery and every search use the same filters."""

import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from nearsight.engine.arrays import Indices, Mask
from nearsight.errors import NearsightError
from nearsight.files.names import folded
from nearsight.loading.snapshot import Snapshot


class Filter(Protocol):
    """A hashable test of images."""

    def passes(self, snapshot: Snapshot, positions: Indices) -> Mask: ...


@dataclass(frozen=True)
class InCategory:
    """A filter for one category, or for none if it is "".

    Letter case counts only where two categories differ in nothing else.
    """

    category: str

    def passes(self, snapshot: Snapshot, positions: Indices) -> Mask:
        """Which of the images at `positions` are in the category."""
        (names, codes), asked = snapshot.categories, unicodedata.normalize("NFC", self.category)
        alike = [name for name in names if name.casefold() == asked.casefold()]
        if asked not in alike and len(alike) != 1:
            raise NearsightError(f'The collection has no category "{asked}".')
        return np.asarray(codes[positions] == names.index(asked if asked in alike else alike[0]))


@dataclass(frozen=True)
class Named:
    """A filter for paths that have this text in them, in either letter case."""

    text: str

    def passes(self, snapshot: Snapshot, positions: Indices) -> Mask:
        """Which of the images at `positions` have the text."""
        wanted = folded(self.text)
        found = [wanted in folded(path) for path in snapshot.column("path", positions)]
        return np.array(found, np.bool_)


def filters_for(category: str | None = None, named: str | None = None) -> tuple[Filter, ...]:
    """The filters that the keywords of `Collection`'s methods stand for."""
    by_category = () if category is None else (InCategory(str(category)),)
    return (*by_category, Named(str(named))) if named else by_category


def passing(snapshot: Snapshot, filters: Iterable[Filter]) -> Indices:
    """The positions of the images that pass them all, in order."""
    positions = np.arange(len(snapshot))
    for each in filters:
        positions = positions[each.passes(snapshot, positions)]
    return positions
