"""A named set of images with their signatures: everything that can be asked of one."""

import itertools
from dataclasses import dataclass

from nearsight.collection.asking import Asking
from nearsight.collection.browsing import Browsing
from nearsight.collection.changing import Changing
from nearsight.collection.handle import Location
from nearsight.collection.scoring import Scoring
from nearsight.engine.pipeline import PIPELINE
from nearsight.errors import NearsightError
from nearsight.home import home
from nearsight.index.sources import locate
from nearsight.index_store import collections
from nearsight.naming import checked_name


@dataclass(frozen=True)
class Summary:
    """An `outdated` collection comes from another pipeline, and must be indexed again."""

    name: str
    images: int
    note: str
    outdated: bool


def list_collections() -> list[Summary]:
    return [
        Summary(header.name, count, header.note, header.pipeline != PIPELINE)
        for header, count in collections.listing(home())
    ]


def name_for(source: Location) -> str:
    """The collection that holds this source or else a free name, like the source's own."""
    location, taken = locate(source, None), [summary.name for summary in list_collections()]
    for name in taken:
        if Collection.open(name).sources() == [str(location)]:
            return name
    stem = checked_name(
        (location.stem if location.is_file() else location.name)[:100] or "pictures"
    )
    names = (f"{stem} ({number})" if number > 1 else stem for number in itertools.count(1))
    # An archive is unpacked, so its collection has no source to be known by.
    fits = location.is_file() and stem in taken and not Collection.open(stem).sources()
    return stem if fits else next(name for name in names if name not in taken)


class Collection(Changing, Browsing, Asking, Scoring):
    """A handle that holds nothing open. Threads and processes can each use it at any time."""

    @classmethod
    def create(cls, name: str, note: str = "") -> "Collection":
        return cls(collections.create(home(), checked_name(name), PIPELINE, note))

    @classmethod
    def open(cls, name: str, create: bool = False) -> "Collection":
        if store := collections.find(home(), checked_name(name)):
            return cls(store)
        if create:  # Another process may be doing the same.
            return cls(collections.create(home(), checked_name(name), PIPELINE, exist_ok=True))
        known = ", ".join(f'"{summary.name}"' for summary in list_collections()[:10])
        advice = f"there is {known}" if known else "make one with `nearsight index`"
        raise NearsightError(f'There is no collection named "{name}"; {advice}.')
