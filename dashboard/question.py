"""The question that the address holds: the examples, the box and the settings."""

import hashlib
import threading
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from cachetools import LRUCache

import nearsight as ns
from nearsight.dashboard import address
from nearsight.search.request import with_box

QUERY = ("like", "upload", "unlike", "box")
_NUMBERS: dict[str, Any] = dict.fromkeys(["epsilon", "size_weight", "rounding"], float)
_NUMBERS |= dict.fromkeys(["tile", "colours", "shortlist"], int)
_UPLOADS: LRUCache[str, "NamedPicture"] = LRUCache(2**29, lambda it: len(it.query))
_uploads_lock = threading.Lock()


@dataclass(frozen=True)
class NamedPicture:
    """`key` stands for it in the address, under the name `slot`."""

    slot: str
    key: str
    name: str
    query: Any = field(compare=False, repr=False)
    category: str | None = None


def keep_upload(name: str, content: bytes) -> str:
    """Hold an uploaded query in the server's memory, where a reload finds it by the result."""
    try:
        ns.read_picture(content)
    except ns.NearsightError as error:
        raise ns.NearsightError(f"{name}: {error}") from error
    # The name is part of the key, since another browser may have called the same bytes otherwise.
    key = hashlib.sha256(f"{name}\0".encode() + content).hexdigest()[:24]
    with _uploads_lock:
        _UPLOADS[key] = NamedPicture("upload", key, name, content)
    return key


def uploaded(key: str) -> NamedPicture:
    with _uploads_lock:
        if key in _UPLOADS:
            return _UPLOADS[key]
    raise ns.NearsightError("The server no longer has that uploaded picture; upload it again.")


def _stored(collection: ns.Collection, slot: str, path: str) -> NamedPicture:
    image = collection.image(path)
    return NamedPicture(slot, image.path, image.path, image, image.category)


def pictures(collection: ns.Collection, slot: str) -> list[NamedPicture]:
    """Paths in the address name images of the collection, and never files on the server."""
    found, first = [], _first_example()
    for key in address.texts(slot):
        with address.checking(slot, key):
            found.append(uploaded(key) if slot == "upload" else _stored(collection, slot, key))
    if _first_example() != first:
        address.reject("box", "The box was drawn on that picture.")
    return found


def examples(collection: ns.Collection) -> list[NamedPicture]:
    return [*pictures(collection, "upload"), *pictures(collection, "like")]


def _first_example(**slots: list[str]) -> list[str]:
    return [key for it in ("upload", "like") for key in slots.get(it, address.texts(it))][:1]


def change_examples(**slots: list[str]) -> None:
    """A box belongs to the first example, and goes when that does."""
    same = _first_example(**slots) == _first_example()
    address.change(**slots, **({} if same else {"box": None}))


def leave_out(paths: set[str]) -> None:
    """Take removed images out of the examples."""
    slots = {slot: address.texts(slot) for slot in ("like", "unlike")}
    change_examples(**{it: [path for path in slots[it] if path not in paths] for it in slots})


def box() -> tuple[int, ...] | None:
    if (text := address.text("box")) is None:
        return None
    numbers = tuple(int(it) if it.isdecimal() and len(it) < 10 else -1 for it in text.split(","))
    if len(numbers) == 4 and min(numbers) >= 0 and min(numbers[2:]) > 0:
        return numbers
    address.reject("box", "The box in the address must be X, Y, width and height, in whole pixels.")
    return None


def set_box(numbers: Sequence[int]) -> None:
    """Probes that were chosen for whole pictures do not carry over to the first box."""
    fresh = {} if address.text("box") else {"probes": None}
    address.change(box=",".join(map(str, numbers)), **fresh)


def defaults(collection: ns.Collection) -> ns.ResolvedSettings:
    """The collection's, unless they name something that this server lacks."""
    with suppress(ns.NearsightError):
        return collection.resolve()
    return ns.Settings().resolved()


def asked(collection: ns.Collection) -> ns.Settings:
    """What the address says of the settings. It has the same names for them as Python has.

    Each is tried on top of those before it, so that a wrong one is rejected alone.
    """
    values: dict[str, Any] = {
        "measure": address.text("measure"),
        "probes": address.text("probes"),
        **{name: address.number(name, kind) for name, kind in _NUMBERS.items()},
        "exact": address.flag("exact") or None,
        "rerank": address.text("rerank"),
        "diffuse": address.flag("diffuse") or None,
    }
    usual = defaults(collection)
    good: dict[str, Any] = {"measure": usual.measure}
    for name, value in values.items():
        if value is not None:
            with address.checking(name):
                collection.resolve(settings=ns.Settings.of(**good | {name: value}).resolved(usual))
                good[name] = value
    return ns.Settings.of(**good)


def settings(collection: ns.Collection, measure: str | None = None) -> ns.ResolvedSettings:
    """The settings for the question in the address, under its measure or else under `measure`."""
    like, chosen = [it.query for it in examples(collection)], asked(collection)
    if box():
        return collection.resolve(with_box(like, box()), settings=chosen)
    return chosen.changed(measure=measure).resolved(defaults(collection))


def changes(present: ns.Settings, **fields: Any) -> dict[str, Any]:
    """What to write to the address for these new values: with them goes what no longer fits."""
    return dict.fromkeys(present.unfitted_by(**fields)) | fields
