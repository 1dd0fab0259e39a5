"""A snapshot's fields. Each is loaded on first use, and stays while the snapshot does."""

import json
from collections.abc import Callable, Hashable
from typing import Any, TypeVar
from weakref import WeakKeyDictionary

import numpy as np
import pyarrow as pa
from cachetools import LRUCache

from nearsight.engine.arrays import Indices
from nearsight.engine.forks import ForkSafeLock
from nearsight.errors import NearsightError
from nearsight.fields.column import Column
from nearsight.files.names import folded
from nearsight.files.values import names
from nearsight.index_store import fields, metadata
from nearsight.loading.metadata import read_lacking
from nearsight.loading.snapshot import Snapshot
from nearsight.progress import quiet

Kept = TypeVar("Kept")

FROM_FILES = (*names.EMBEDDED, *names.POSITION)
_MOST_KEPT, _MOST_NAMED = 640, 40
_NONE = np.empty(0, np.int64)
_kept: WeakKeyDictionary[Snapshot, LRUCache[Hashable, Any]] = WeakKeyDictionary()
_lock = ForkSafeLock()


def _memory(snapshot: Snapshot) -> LRUCache[Hashable, Any]:
    return _kept.setdefault(snapshot, LRUCache(_MOST_KEPT))


def kept(snapshot: Snapshot, key: Hashable, make: Callable[[], Kept]) -> Kept:
    """What `make` works out from the snapshot's fields."""
    with _lock:
        found: Kept | None = _memory(snapshot).get(key)
    if found is None:
        found = make()
        with _lock:
            _memory(snapshot)[key] = found
    return found


def stored_counts(snapshot: Snapshot) -> dict[str, int]:
    """How many images have each field or set that people gave."""

    def load() -> dict[str, int]:
        with snapshot.store.session() as session:
            return fields.counts(session)

    return kept(snapshot, "counts", load)


def given_names(snapshot: Snapshot) -> list[str]:
    found = (it for it in stored_counts(snapshot) if not it.startswith(names.IN_SET))
    return sorted(found, key=folded)


def field_names(snapshot: Snapshot) -> list[str]:
    return list(dict.fromkeys([*names.BUILT_IN, *given_names(snapshot)]))


def known_name(snapshot: Snapshot, asked: str) -> str:
    """The field that is meant, whatever its letter case, and with _ for a space or not."""
    if (name := names.tidy(asked)) in names.BUILT_IN:
        return name
    known = field_names(snapshot)
    for key in folded, lambda it: folded(it).replace("_", " "):
        if found := next((it for it in known if key(it) == key(name)), None):
            return found
    listed = ", ".join(known[:_MOST_NAMED]) + ", ..." * (len(known) > _MOST_NAMED)
    raise NearsightError(f'The collection has no field "{name}"; it has {listed}.')


def unread(snapshot: Snapshot) -> Indices:
    """The images whose files' metadata cannot be read now. Any that can be is read first."""

    def load() -> Indices:
        with snapshot.store.session() as session:
            return _positions(snapshot, metadata.unread_ids(session))[0]

    if len(kept(snapshot, "unread", load)):
        read_lacking(snapshot.store, quiet)
        with _lock:
            _memory(snapshot).pop("unread", None)
    return kept(snapshot, "unread", load)


def column(snapshot: Snapshot, asked: str, lacking: Indices | None = None) -> Column:
    """A field of every image. `lacking` is what `unread` has just given, if it was called."""
    if (name := known_name(snapshot, asked)) not in FROM_FILES:
        lacking = _NONE
    elif lacking is None:
        lacking = unread(snapshot)
    return kept(snapshot, ("column", name, len(lacking)), lambda: _load(snapshot, name, lacking))


# Joining no chunks, like `to_numpy`, imports pandas, which takes longer than a search.
def _integers(values: pa.ChunkedArray) -> Indices:
    return np.from_dlpack(values.combine_chunks()).astype(np.int64) if len(values) else _NONE


def _positions(snapshot: Snapshot, rows: pa.Table) -> tuple[Indices, Indices]:
    """The positions of those rows' images that the snapshot has, and which rows they are."""
    known, ids = _integers(snapshot.values("id")), _integers(rows["id"])
    order = kept(snapshot, "order of ids", lambda: np.argsort(known))
    if not len(known):
        return _NONE, _NONE
    places = order[np.minimum(np.searchsorted(known[order], ids), len(known) - 1)]
    found = np.flatnonzero(known[places] == ids)
    return places[found], found


def _encoded(values: pa.ChunkedArray) -> tuple[list[Any], Indices]:
    if not len(values):
        return [], _NONE
    encoded = values.combine_chunks().dictionary_encode()
    return encoded.dictionary.to_pylist(), np.from_dlpack(encoded.indices).astype(np.int64)


def _stored(snapshot: Snapshot, rows: pa.Table) -> tuple[list[Any], Indices, Indices]:
    (values, codes), (positions, found) = _encoded(rows["value"]), _positions(snapshot, rows)
    return values, positions, codes[found]


def _load(snapshot: Snapshot, name: str, lacking: Indices) -> Column:
    if name in names.MEASURED:
        values, codes = _encoded(snapshot.values("path" if name == "folder" else name))
        if name == "folder":
            values = [path.rpartition("/")[0] for path in values]
        return _column(snapshot, name, values, np.arange(len(snapshot)), codes, _NONE)
    with snapshot.store.session() as session:
        if name == "set":
            members = _stored(snapshot, fields.starting_with(session, names.IN_SET))
            return _column(snapshot, name, *members, _NONE)
        given = fields.column(session, name)
        embedded = metadata.column(session, name) if name in FROM_FILES else given.slice(0, 0)
    texts, positions, codes = _stored(snapshot, given)
    values = json.loads(f"[{','.join(texts)}]")
    if name == "keywords":
        lists = [values[at] for at in codes.tolist()]
        positions = np.repeat(positions, np.array(list(map(len, lists)), np.int64))
        values = [keyword for it in lists for keyword in it]
        codes = np.arange(len(values))
    others, places, their_codes = _stored(snapshot, embedded)
    free = ~np.isin(places, positions)  # What people gave comes first.
    codes = np.concatenate([codes, their_codes[free] + len(values)])
    lacking, positions = lacking[~np.isin(lacking, positions)], np.append(positions, places[free])
    return _column(snapshot, name, values + others, positions, codes, lacking)


def _column(
    snapshot: Snapshot,
    name: str,
    values: list[Any],
    positions: Indices,
    codes: Indices,
    lacking: Indices,
) -> Column:
    """Merge equal values, and drop the empty one and those that no image has."""
    used, distinct = np.bincount(codes, minlength=len(values)).tolist(), dict[Any, int]()
    merged = [
        distinct.setdefault(value, len(distinct)) if count and value != "" else -1
        for value, count in zip(values, used, strict=True)
    ]
    codes = np.array(merged, np.int64)[codes]
    has = codes >= 0
    return Column(name, len(snapshot), list(distinct), positions[has], codes[has], lacking)
