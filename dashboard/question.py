"""The question that the address holds: the examples, the box, the words and the settings."""

import hashlib
import threading
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

from cachetools import LRUCache

import nearsight as ns
from nearsight.dashboard import address
from nearsight.engine.settings import MODEL_PROBES

_WANTED, _UNWANTED = ("upload", "like", "words"), ("unlike", "unlike_words")
QUERY = (*_WANTED, *_UNWANTED, "box", "first")
_NUMBERS: dict[str, Any] = dict.fromkeys(["epsilon", "size_weight", "rounding"], float)
_NUMBERS |= dict.fromkeys(["tile", "colours", "shortlist"], int)
_UPLOADS: LRUCache[str, "NamedPicture"] = LRUCache(2**29, lambda it: len(it.query))
_uploads_lock = threading.Lock()


@dataclass(frozen=True)
class NamedPicture:
    """`key` stands for it in the address, under the name `slot`. With a `box`, so has `query`."""

    slot: str
    key: str
    name: str
    query: Any = field(compare=False, repr=False)
    category: str | None = None
    box: tuple[int, ...] | None = None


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


def add_uploads(files: Iterable[tuple[str, bytes]]) -> None:
    """Add examples, by name and content. Those that cannot be read do not hold up the rest."""
    keys, reasons = address.texts("upload"), []
    for name, content in files:
        try:
            keys.append(keep_upload(name, content))
        except ns.NearsightError as error:
            reasons.append(str(error))
    change_examples(upload=keys)
    if reasons:
        raise ns.NearsightError(" ".join(reasons))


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


def _slots() -> tuple[str, str]:
    """The order of the wanted pictures. An upload that joins a search does not take its lead."""
    return ("like", "upload") if address.text("first") == "like" else ("upload", "like")


def examples(collection: ns.Collection) -> list[NamedPicture]:
    """The wanted pictures, whole."""
    return [it for slot in _slots() for it in pictures(collection, slot)]


def _worded(slot: str) -> list[NamedPicture]:
    if text := " ".join((address.text(slot) or "").split()):
        with address.checking(slot):
            return [NamedPicture(slot, text, f"“{text}”", ns.Words(text))]
    return []


def has_words() -> bool:
    return bool(_worded("words") or _worded("unlike_words"))


def has_one_measure() -> bool:
    """A box and words each bring their own."""
    return bool(box()) or has_words()


def set_words(slot: str, text: str) -> None:
    change_examples(**{slot: [text.strip()] if text.strip() else []})


def queries(collection: ns.Collection) -> tuple[NamedPicture, ...]:
    """What is wanted, as the search gets it: the first picture has the box, and words come last."""
    found = examples(collection)
    if found and (bounds := box()):
        found[0] = replace(found[0], query=ns.Box(found[0].query, bounds), box=bounds)
    return (*found, *_worded("words"))


def unwanted(collection: ns.Collection) -> tuple[NamedPicture, ...]:
    return (*pictures(collection, "unlike"), *_worded("unlike_words"))


def _first_example(**slots: list[str]) -> list[str]:
    return [key for it in _slots() for key in slots.get(it, address.texts(it))][:1]


def change_examples(**slots: list[str]) -> None:
    """A box goes with the first picture, and what is unwanted goes with its search."""
    before = {it: address.texts(it) for it in _WANTED}
    after, first = before | slots, _first_example()
    gone: dict[str, Any] = {}
    if not all(any(it[slot] for slot in _WANTED) for it in (before, after)):
        gone = dict.fromkeys(_UNWANTED)
    lead = next((it for it in _slots() if first and after[it][:1] == first), None)
    order = {"first": lead if lead == "like" and after["upload"] else None}
    address.change(**slots | gone | order | ({} if lead else {"box": None}))


def judge(path: str, wanted: bool) -> None:
    """More like this image, or less. The only wanted example cannot be turned against itself."""
    like, unlike = ([it for it in address.texts(slot) if it != path] for slot in ("like", "unlike"))
    if wanted:
        change_examples(like=[*address.texts("like"), path], unlike=unlike)
    elif like or address.texts("upload") or address.texts("words"):
        change_examples(like=like, unlike=[*unlike, path])


def carried_over() -> dict[str, Any]:
    """The part of the address that makes sense in another collection."""
    on_upload = _first_example() == address.texts("upload")[:1] != []
    names = ["upload", "words", "unlike_words", "by", *["box"] * on_upload]
    return {name: address.texts(name) for name in names}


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


def set_box(numbers: Sequence[int] | None) -> None:
    """A box and a whole picture each have their own probes, unless they are a model's."""
    kept = (numbers and address.text("box")) or address.text("probes") in MODEL_PROBES
    fresh = {} if kept else {"probes": None}
    address.change(box=numbers and ",".join(map(str, numbers)), **fresh)


def defaults(collection: ns.Collection) -> ns.ResolvedSettings:
    """The collection's, unless they name something that this server lacks."""
    with suppress(ns.NearsightError):
        return collection.resolve(settings=collection.defaults)
    return ns.Settings().resolved()


def _resolved(
    collection: ns.Collection, chosen: ns.Settings, like: Sequence[NamedPicture]
) -> ns.ResolvedSettings:
    usual = defaults(collection)
    if usual != collection.defaults and chosen.by in (None, "look") and not box():
        chosen = chosen.resolved(usual)
    return collection.resolve([it.query for it in like], settings=chosen)


def asked(collection: ns.Collection) -> ns.Settings:
    """What the address says of the settings. It has the same names for them as Python has.

    Each is tried on top of those before it, so that a wrong one is rejected alone. Words go by
    subject. The way and the measure that were chosen stay in the address, for when they have gone.
    """
    values: dict[str, Any] = {
        "by": address.text("by"),
        "measure": address.text("measure"),
        "probes": address.text("probes"),
        **{name: address.number(name, kind) for name, kind in _NUMBERS.items()},
        "exact": address.flag("exact") or None,
        "rerank": address.text("rerank"),
        "diffuse": address.flag("diffuse") or None,
    }
    if has_words():
        values = {"by": "subject"} | {it: values[it] for it in ("shortlist", "exact", "rerank")}
    good: dict[str, Any] = {}
    for name, value in values.items():
        if value is not None:
            with address.checking(name):
                _resolved(collection, ns.Settings.of(**good | {name: value}), ())
                good[name] = value
    return ns.Settings.of(**good)


def settings(collection: ns.Collection, measure: str | None = None) -> ns.ResolvedSettings:
    """The settings for the question in the address, under its measure or else under `measure`."""
    like, chosen = queries(collection), asked(collection)
    if measure and not has_one_measure():
        present = _resolved(collection, chosen, like)
        chosen = ns.Settings(**vars(chosen) | changes(present, measure=measure))
    return _resolved(collection, chosen, like)


def changes(present: ns.Settings, **fields: Any) -> dict[str, Any]:
    """What to write to the address for these new values: with them goes what no longer fits.

    Whoever chooses a setting leaves "auto", for the plain ranking by the measure that it picked.
    """
    picked: dict[str, Any] = {}
    if present.by == "auto" or (present.by is None and address.texts("beside")):
        picked = {} if box() else {"measure": present.measure, "probes": present.probes}
        picked["by"] = None
    return picked | dict.fromkeys(present.unfitted_by(**fields)) | fields


def set_way(by: str) -> None:
    """A way to search chooses the measure and all that goes with it."""
    chosen = ["measure", "probes", *_NUMBERS, "rerank", "diffuse", "beside"]
    address.change(**dict.fromkeys(chosen), by=by)
