"""The stage that narrows a collection. The gallery and every search use the same filters."""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np

from nearsight.engine.arrays import Indices, Mask
from nearsight.errors import NearsightError
from nearsight.fields.browsing import mentioning
from nearsight.fields.comparing import matching
from nearsight.fields.table import FROM_FILES, column, kept
from nearsight.files.names import folded
from nearsight.loading.snapshot import Snapshot

_OPERATORS = ("<=", ">=", "!=", "=", "<", ">", "~")
_QUOTED = r'"(?:[^"]|"")*"'
_TEST = re.compile(rf"\s*({_QUOTED}|[^=<>~]+?)\s*(==|{'|'.join(_OPERATORS)})(.*)", re.DOTALL)
_LONGEST_TEST, _MOST_WORDS = 5000, 50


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


@dataclass(frozen=True)
class Where:
    """A test of one field, and a filter for the images that pass it. `str` writes it as typed.

    Attributes:
        field: Its name, in either letter case.
        operator: =, !=, <, <=, >, >=, or ~ for "contains".
        value: As it would be typed. With none, = finds the images that lack the field.

    Example:
        >>> photos.count(where=ns.Where("width", ">=", 96))
        6
    """

    field: str
    operator: str
    value: str = ""

    def __post_init__(self) -> None:
        value = "" if self.value is None else str(self.value).strip()
        vars(self).update(field=str(self.field), value=value)
        if self.operator not in _OPERATORS:
            raise NearsightError("A test's operator is one of =, !=, <, <=, >, >= and ~.")
        if not value and self.operator not in ("=", "!="):
            raise NearsightError(f"The test {self} needs a value.")

    @classmethod
    def parse(cls, test: str) -> "Where":
        """Read a `test` such as taken>=2019. Its field or its value may be in double quotes."""
        fits = isinstance(test, str) and len(test) <= _LONGEST_TEST
        if not (found := _TEST.fullmatch(test) if fits else None) or not found[1].strip():
            raise NearsightError(
                f"{test!r:.60} is no test. Write a field, then =, !=, <, <=, >, >= or ~, then a "
                'value, as in "taken>=2019". In a shell, put it in quotes.'
            )
        if found[3].startswith(("<", ">", "=", "~")):
            raise NearsightError(
                f"{test!r:.60} has no known operator; use =, !=, <, <=, >, >= or ~. "
                "Put a value that starts with one in double quotes."
            )
        return cls(_unquoted(found[1]), found[2].replace("==", "="), _unquoted(found[3]))

    def __str__(self) -> str:
        return _quoted(self.field, "[=<>~!\"']") + self.operator + _quoted(self.value, "^[=<>~\"']")

    def passes(self, snapshot: Snapshot, positions: Indices) -> Mask:
        """Which of the images at `positions` pass."""
        found = column(snapshot, self.field)
        if len(found.unread) and (count := np.isin(positions, found.unread).sum()):
            raise NearsightError(
                f'The field "{found.name}" has not been read from {count:,} of the pictures, whose '
                "files are away or have changed. Reconnect them, or index the collection again."
            )
        key = "test", found, self.operator, self.value
        return kept(snapshot, key, lambda: matching(found, self.operator, self.value))[positions]


Tests = str | Where | Iterable[str | Where] | None


def _quoted(text: str, needs_it: str) -> str:
    return '"{}"'.format(text.replace('"', '""')) if re.search(needs_it, text) else text


def _unquoted(text: str) -> str:
    if re.fullmatch(_QUOTED, text := text.strip()):
        return text[1:-1].replace('""', '"')
    return text[1:-1] if re.fullmatch("'[^']*'", text) else text


@dataclass(frozen=True)
class Mentions:
    """A filter for the images that have each word of this text, in their path or in any field."""

    text: str

    def passes(self, snapshot: Snapshot, positions: Indices) -> Mask:
        """Which of the images at `positions` have the words."""
        if len(self.text.split()) > _MOST_WORDS:
            raise NearsightError(f"Look for at most {_MOST_WORDS} words at a time.")
        return mentioning(snapshot, self.text)[positions]


def tests_in(where: Tests) -> tuple[Where, ...]:
    """One test or several, as text or not."""
    several = isinstance(where, Iterable) and not isinstance(where, str | bytes)
    if isinstance(where, Mapping):
        raise NearsightError('Give `where` a test such as "taken>=2019", or a list of them.')
    given: Any = where if several else [where] if where else []
    return tuple(it if isinstance(it, Where) else Where.parse(it) for it in given)


def filters_for(
    category: str | None = None, named: str | None = None, where: Tests = (), text: str = ""
) -> tuple[Filter, ...]:
    """The filters that the keywords of `Collection`'s methods stand for."""
    by_category = () if category is None else (InCategory(str(category)),)
    by_name = (Named(str(named)),) if named else ()
    by_text = (Mentions(str(text)),) if text else ()
    return (*by_category, *tests_in(where), *by_text, *by_name)


def passing(snapshot: Snapshot, filters: Iterable[Filter]) -> Indices:
    """The positions of the images that pass them all, in order."""
    positions = np.arange(len(snapshot))
    # Tests of what files say come last, so that the others can rule out files that are away.
    for each in sorted(filters, key=lambda it: folded(getattr(it, "field", "")) in FROM_FILES):
        positions = positions[each.passes(snapshot, positions)]
    return positions
