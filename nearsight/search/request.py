"""What is asked of a search. Every interface builds one of these."""

from collections.abc import Iterator, Sequence, Set, ValuesView
from dataclasses import dataclass, field
from typing import Any

from nearsight.engine.checks import checked_count
from nearsight.engine.settings import Settings
from nearsight.errors import NearsightError
from nearsight.files.pictures import content_of
from nearsight.search.filters import Filter
from nearsight.search.queries import Box, Query, Words

MOST_HITS, MOST_EXAMPLES = 100_000, 200


@dataclass(frozen=True)
class Request:
    """One search, which `Collection.answer` carries out.

    Attributes:
        like: The examples of what is wanted: pictures, signatures, images, boxes or words.
        unlike: Examples of what is not wanted.
        settings: How to compare and re-order. The collection's defaults fill in the rest.
        filters: Only the images that pass them all are ranked.
        top: The number of hits.

    Example:
        >>> photos.answer(ns.Request(["cat.jpg"], settings=ns.Settings("emd"), top=5))
    """

    like: Sequence[Query]
    unlike: Sequence[Query] = ()
    settings: Settings = field(default_factory=Settings)
    filters: Sequence[Filter] = ()
    top: int = 20

    def __post_init__(self) -> None:
        vars(self).update(like=listed(self.like), unlike=listed(self.unlike))
        vars(self).update(top=checked_count(self.top, "The number of results", MOST_HITS))
        if not self.like:
            raise NearsightError("A search needs at least one example of what is wanted, or words.")
        checked_count(len(self.like) + len(self.unlike), "The number of examples", MOST_EXAMPLES)


def listed(queries: Any) -> tuple[Query, ...]:
    """One query or several. An open file is read now, as a pipe can be read only once."""
    if isinstance(queries, bytearray | memoryview) or hasattr(queries, "read"):
        return (content_of(queries),)
    if isinstance(queries, list | tuple | Set | ValuesView | Iterator):
        return tuple(query for it in queries for query in listed(it))
    return () if queries is None else (queries,)


def as_words(texts: Any) -> tuple[Words, ...]:
    """One text or several, each of which is a query of its own."""
    each = texts if isinstance(texts, list | tuple) else [] if texts is None else [texts]
    return tuple(it if isinstance(it, Words) else Words(it) for it in each)


def with_box(like: Sequence[Query], bounds: Sequence[float] | None) -> Sequence[Query]:
    """The examples, with a box drawn on the first if there are `bounds`."""
    if bounds is None or not like:
        return like
    if isinstance(like[0], Words):
        raise NearsightError("A box needs a picture to be drawn on, as the first example.")
    if isinstance(like[0], Box):
        raise NearsightError("The first example is a box already.")
    return [Box(like[0], bounds), *like[1:]]
