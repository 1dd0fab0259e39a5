"""The question that the address holds: the examples, the box and the settings."""

import hashlib
import threading
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import Any, cast

from cachetools import LRUCache

import nearsight as ns
from nearsight.dashboard import address
from nearsight.dashboard.components.grid import Action

QUERY = ("like", "upload", "unlike", "box")
# The settings that stop fitting when another is changed: probes have their own scale, and so on.
FIT_EPSILON = ("rounding",)
FIT_PROBES = ("epsilon", "size_weight", *FIT_EPSILON)
SEARCH = Action("Search with this picture", lambda path: address.visit("search", like=path))
_UPLOADS: LRUCache[str, "Example"] = LRUCache(2**29, lambda it: len(it.query))
_uploads_lock = threading.Lock()


@dataclass(frozen=True)
class Example:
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
        _UPLOADS[key] = Example("upload", key, name, content)
    return key


def _upload(key: str) -> Example:
    with _uploads_lock:
        if key in _UPLOADS:
            return _UPLOADS[key]
    raise ns.NearsightError("The server no longer has that uploaded picture; upload it again.")


def stored(collection: ns.Collection, slot: str) -> list[Example]:
    """Paths in the address name images of the collection, and never files on the server."""
    images = map(collection.image, address.texts(slot))
    return [Example(slot, image.path, image.path, image, image.category) for image in images]


def has_query() -> bool:
    return bool(address.texts("like") or address.texts("upload"))


def examples(collection: ns.Collection) -> list[Example]:
    return [*map(_upload, address.texts("upload")), *stored(collection, "like")]


def box() -> tuple[int, ...] | None:
    if (text := address.text("box")) is None:
        return None
    numbers = text.split(",")
    if len(numbers) != 4 or not all(it.isdecimal() and len(it) < 10 for it in numbers):
        raise ns.NearsightError("The box in the address must be four whole numbers.")
    return tuple(map(int, numbers))


def set_box(numbers: Sequence[int]) -> None:
    address.change(box=",".join(map(str, numbers)))


def settings(collection: ns.Collection, measure: str | None = None) -> ns.Settings:
    """The address's settings over the collection's, for its measure or else for `measure`."""
    defaults = collection.defaults
    asked = ns.Settings(
        address.text("measure") or defaults.measure,
        address.text("probes"),
        address.number("epsilon", float),
        size_weight=address.number("size_weight", float),
        tile=address.number("tile", int),
        colours=address.number("colours", int),
        rounding=address.number("rounding", float),
        exact=address.flag("exact"),
        shortlist=address.number("shortlist", int),
    )
    if measure is not None:  # Probes and ε carry over only between measures on the same parts.
        alike = ns.Settings(measure).method.parts == asked.method.parts
        asked = (
            replace(asked, measure=measure) if alike else ns.Settings(measure, exact=asked.exact)
        )
    return asked.over(defaults).resolved()


def options(chosen: ns.Settings) -> ns.Options:
    """The settings as keywords. The address has the same names for them."""
    return cast("ns.Options", asdict(chosen))
