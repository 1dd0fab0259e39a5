"""Where each image's table of probe values is stored, and reading them."""

import hashlib
from dataclasses import dataclass
from pathlib import Path
from weakref import WeakKeyDictionary

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from nearsight.engine.arrays import Array, Indices
from nearsight.engine.forks import ForkSafeLock
from nearsight.engine.pipeline import PIPELINE, Recipe
from nearsight.index_store import records
from nearsight.index_store.catalogue import renew_stamp, stamp
from nearsight.index_store.collections import CollectionStore
from nearsight.loading.snapshot import Snapshot

# Two readers would hand the GIL to and fro at every system call, which takes longer than the call.
_reading = ForkSafeLock()


@dataclass(frozen=True, eq=False)
class Tables:
    """One recipe's tables for the images of a snapshot, by position.

    `described` has the positions that have a table; the others' `ids` are -1. Identical files
    share an id. `stamp` changes with the tables and their order, and so not with a label.
    """

    folder: Path
    described: Indices
    ids: Indices
    stamp: bytes
    outdated: int  # How many of them another pipeline made.
    _spans: Indices  # (start, stop, checksum)
    _batches: Indices
    _batch_names: list[str]

    @classmethod
    def of(cls, folder: Path, found: pa.Table) -> "Tables":
        ids = _integers(found["id"])
        described = np.flatnonzero(ids >= 0)
        places = np.zeros((4, len(ids)), np.int64)
        if not len(described):  # Joining no chunks would import pandas.
            stamp = hashlib.sha256(ids.tobytes()).digest()
            return cls(folder, described, ids, stamp, 0, places[:3].T, places[3], [])
        if len(described) < len(ids):
            found = found.filter(pc.is_valid(found["batch"]))
        encoded = found["batch"].combine_chunks().dictionary_encode()
        columns = found["start"], found["stop"], found["checksum"], encoded.indices
        places[:, described] = list(map(_integers, columns))
        stamp = hashlib.sha256(ids.tobytes() + places[2].tobytes()).digest()
        names = encoded.dictionary.to_pylist()
        outdated = int(np.count_nonzero(_integers(found["pipeline"]) != PIPELINE))
        spans, batches = places[:3].T.copy(), places[3].copy()
        return cls(folder, described, ids, stamp, outdated, spans, batches, names)

    @property
    def missing(self) -> int:
        """How many images have no table."""
        return len(self.ids) - len(self.described)

    def lengths(self, positions: Indices) -> Indices:
        """The number of rows in each of these images' tables."""
        return np.asarray(self._spans[positions, 1] - self._spans[positions, 0])

    def read(self, positions: Indices) -> list[Array]:
        places = zip(
            self._batches[positions].tolist(), self._spans[positions].tolist(), strict=True
        )
        wanted = (records.Record(self._batch_names[batch], *span) for batch, span in places)
        with _reading:
            return records.read(self.folder, wanted)


# With the catalogue's stamp, which matters only while some tables are missing.
_located: WeakKeyDictionary[Snapshot, dict[str, tuple[Tables, object]]] = WeakKeyDictionary()


def latest_tables(store: CollectionStore, recipe: Recipe | str) -> tuple[Snapshot, Tables]:
    """The latest snapshot, and its records of a recipe or a key.

    They are looked up again only if some were missing and the store has been written to since.
    """
    snapshot, key = Snapshot.of(store), recipe if isinstance(recipe, str) else recipe.key
    tables, seen = _located.get(snapshot, {}).get(key, (None, None))
    if tables and (not tables.missing or (seen and seen == stamp(store.home))):
        return snapshot, tables
    with store.session() as session:
        snapshot = Snapshot.of(store, session)
        tables = Tables.of(store.folder, records.of_images(session, key))
        _located.setdefault(snapshot, {})[key] = tables, renew_stamp(store.home)
    return snapshot, tables


def _integers(column: pa.Array | pa.ChunkedArray) -> Indices:
    """`to_numpy` would import pandas, which takes longer than a search."""
    whole = column.combine_chunks() if isinstance(column, pa.ChunkedArray) else column
    return np.from_dlpack(whole).astype(np.int64)
