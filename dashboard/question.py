"""The question that the address holds: the examples, the box and the settings."""

import hashlib
import threading
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from cachetools import LRUCache

import nearsight as ns
from nearsight.dashboard import address
from nearsight.dashboard.components.grid import Action
from nearsight.search.request import with_box

QUERY = ("like", "upload", "unlike", "box")
SEARCH = Action("Search with this picture", lambda path: address.visit("search", like=path))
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
    key = hashlib.sha256(content).hexdigest()[:24]
    with _uploads_lock:
        _UPLOADS[key] = NamedPicture("upload", key, name, content)
    return key


def _upload(key: str) -> NamedPicture:
    with _uploads_lock:
        if key in _UPLOADS:
            return _UPLOADS[key]
    raise ns.NearsightError("The server no longer has that uploaded picture; upload it again.")


def stored(collection: ns.Collection, slot: str) -> list[NamedPicture]:
    """Paths in the address name images of the collection, and never files on the server."""
    images = map(collection.image, address.texts(slot))
    return [NamedPicture(slot, image.path, image.path, image, image.category) for image in images]


def has_query() -> bool:
    return bool(address.texts("like") or address.texts("upload"))


def examples(collection: ns.Collection) -> list[NamedPicture]:
    return [*map(_upload, address.texts("upload")), *stored(collection, "like")]


def box() -> tuple[int, ...] | None:
    if (text := address.text("box")) is None:
        return None
    numbers = text.split(",")
    if len(numbers) != 4 or not all(it.isdecimal() and len(it) < 10 for it in numbers):
        raise ns.NearsightError("The box in the address must be four whole numbers.")
    return tuple(map(int, numbers))


def set_box(numbers: Sequence[int]) -> None:
    """Probes that were chosen for whole pictures do not carry over to the first box."""
    fresh = {} if address.text("box") else {"probes": None}
    address.change(box=",".join(map(str, numbers)), **fresh)


def asked(collection: ns.Collection) -> ns.Settings:
    """What the address says of the settings. It has the same names for them as Python has."""
    return ns.Settings.of(
        measure=address.text("measure") or collection.defaults.measure,
        probes=address.text("probes"),
        epsilon=address.number("epsilon", float),
        size_weight=address.number("size_weight", float),
        tile=address.number("tile", int),
        colours=address.number("colours", int),
        rounding=address.number("rounding", float),
        exact=address.flag("exact"),
        shortlist=address.number("shortlist", int),
        rerank=address.text("rerank"),
        diffuse=address.flag("diffuse") or None,
    )


def settings(collection: ns.Collection, measure: str | None = None) -> ns.ResolvedSettings:
    """The settings for the question in the address, under its measure or else under `measure`."""
    queries = with_box([it.query for it in examples(collection)], box())
    return collection.resolve(queries, settings=asked(collection), measure=measure)


def changes(present: ns.Settings, **fields: Any) -> dict[str, Any]:
    """What to write to the address for these new values: with them goes what no longer fits."""
    return dict.fromkeys(present.unfitted_by(**fields)) | fields
