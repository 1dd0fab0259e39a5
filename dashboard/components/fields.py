"""Fields as a person reads them."""

import re
from collections.abc import Iterable

import nearsight as ns
from nearsight.dashboard import waiting
from nearsight.files.values.names import EMBEDDED, POSITION

_FIRST = ("category", "folder", "set", "taken", "title", "keywords", "rating", "camera")
_LAST = ("path", "width", "height", *POSITION)
_DAY = re.compile(r"(\d{4}-\d\d-\d\d)T(\d\d:\d\d(:\d\d)?)")


def title(name: str) -> str:
    return name[:1].upper() + name[1:]


def shown(value: object) -> str:
    """A value as text that a test would take too."""
    if isinstance(value, list):
        return ", ".join(map(shown, value))
    if isinstance(value, float):
        return f"{value:.12g}"
    return f"{day[1]} {day[2]}" if (day := _DAY.fullmatch(str(value))) else str(value)


def rank(name: str) -> int:
    """People's own fields come after the usual ones, and before the technical ones."""
    order = (*_FIRST, None, *_LAST)
    return order.index(name if name in order else None)


def read(collection: ns.Collection, names: Iterable[str] = EMBEDDED) -> None:
    """Halt with the progress, if these fields have yet to be read from an older collection."""
    if {*names} & {*EMBEDDED, *POSITION} and not collection.fields_are_read():
        waiting.answer(collection, "fields", "Reading dates and titles", collection.read_fields)


def offered(collection: ns.Collection) -> dict[str, ns.Field]:
    read(collection)
    return {it.name: it for it in sorted(collection.fields(), key=lambda it: rank(it.name))}
