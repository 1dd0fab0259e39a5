"""A snapshot's signatures under one set of settings, loaded as they are needed."""

import hashlib
import io
import math
import threading
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, TypeVar

import numpy as np
import pyarrow as pa

from nearsight.engine.arrays import Array, Floats, Indices
from nearsight.engine.batch import Batch
from nearsight.engine.pipeline import reading
from nearsight.engine.settings import Settings
from nearsight.engine.shortlist.sketches import sketch_gaps
from nearsight.engine.threads import THREADS, spread
from nearsight.index.tables import complete
from nearsight.index_store import derived, records
from nearsight.index_store.collections import CollectionStore
from nearsight.loading.snapshot import Snapshot, check_pipeline
from nearsight.progress import Reporter, quiet
from nearsight.workers import LOCAL, Workers

Value = TypeVar("Value")

EXACT_UP_TO = 2000  # Up to this many candidates, a search needs no shortlist.
_PIECE_ROWS = 1_000_000  # Signatures are loaded in pieces of at most this many rows, or images.
_SHARES, _FEWEST = 2 * THREADS, 5  # More shares than threads, as some pairs take much longer.
_LOADED_AT_ONCE = 64  # So many signatures stay in the processor's cache until they are measured.
_ARRAYS = "arrays"
_DERIVED = 1  # Raise this with any change to saved indexes or arrays, so that they are made again.
# Two readers would hand the GIL to and fro at every system call, which takes longer than the call.
_reading = threading.Lock()


class _Records(NamedTuple):
    """Where each image's table is, by position. Identical files share an id."""

    ids: Indices
    spans: Indices  # (start, stop, checksum)
    batches: Indices
    batch_names: list[str]

    @classmethod
    def of(cls, table: pa.Table) -> "_Records | None":
        if table["batch"].null_count:
            return None
        ids, *spans = (
            np.from_dlpack(table[name].combine_chunks()).astype(np.int64)
            for name in ("id", "start", "stop", "checksum")
        )
        batches = table["batch"].combine_chunks().dictionary_encode()
        names = batches.dictionary.to_pylist()
        return cls(
            ids, np.column_stack(spans), np.from_dlpack(batches.indices).astype(np.int64), names
        )


@dataclass(frozen=True)
class View:
    snapshot: Snapshot
    settings: Settings
    records: _Records
    progress: Reporter

    @classmethod
    def of(
        cls,
        store: CollectionStore,
        settings: Settings,
        progress: Reporter = quiet,
        workers: Workers = LOCAL,
    ) -> "View":
        """Open the latest revision, first computing any tables that resolved `settings` lack."""
        recipe = reading(settings).recipe
        while True:
            header, snapshot = store.header(), Snapshot.of(store)
            check_pipeline(header)
            with snapshot.lock:
                found = snapshot.memo.get(recipe)
            if found is None:
                with store.session() as session:
                    check_pipeline(session.header)
                    snapshot = Snapshot.of(store, session)
                    found = _Records.of(records.of_images(session, recipe.key))
                with snapshot.lock:
                    snapshot.memo[recipe] = found
            if found:
                return cls(snapshot, settings, found, progress)
            complete(store, recipe, workers, progress)

    def remember(self, key: object, make: Callable[[], Value]) -> Value:
        """Work something out from these signatures once for each revision."""
        key = reading(self.settings), key
        with self.snapshot.lock:
            making = self.snapshot.making[key]
        with making:  # A second search waits for the first, and does not build a copy.
            with self.snapshot.lock:
                value: Value | None = self.snapshot.memo.get(key)
            if value is None:
                value = make()
                with self.snapshot.lock:
                    self.snapshot.memo[key] = value
        return value

    def file_key(self, key: object) -> str:
        named = repr((_DERIVED, reading(self.settings), key))
        return hashlib.sha256(named.encode()).hexdigest()[:32]

    def saved(self, key: object, make: Callable[[], Array]) -> Array:
        """An array with a row for each image, kept on disk for as long as the images stay."""
        store, stamp = self.snapshot.store, hashlib.sha256(self.records.ids.tobytes()).digest()
        found = derived.load(store, _ARRAYS, self.file_key(key))
        if found and found[: len(stamp)] == stamp:
            return np.asarray(np.load(io.BytesIO(found[len(stamp) :])))
        made, content = make(), io.BytesIO()
        np.save(content, made)
        derived.save(store, _ARRAYS, self.file_key(key), stamp + content.getvalue())
        return made

    def tables(self, positions: Indices) -> list[Array]:
        _, spans, batches, names = self.records
        places = zip(batches[positions].tolist(), spans[positions].tolist(), strict=True)
        wanted = (records.Record(names[batch], *span) for batch, span in places)
        with _reading:
            return records.read(self.snapshot.store.folder, wanted)

    def _split(self, positions: Indices) -> list[Indices]:
        spans = self.records.spans[positions]
        rows = np.maximum(spans[:, 1] - spans[:, 0], _PIECE_ROWS // EXACT_UP_TO)
        pieces = (np.cumsum(rows) - 1) // _PIECE_ROWS
        return np.split(positions, np.flatnonzero(np.diff(pieces)) + 1) if len(positions) else []

    def load(self, positions: Indices) -> Batch:
        return Batch.of_tables(self.tables(positions), self.settings)

    @cached_property
    def _whole(self) -> Batch | None:
        """All of a small collection, which stays in memory."""
        size, settings = len(self.snapshot), self.settings
        if size > EXACT_UP_TO or len(self._split(np.arange(size))) != 1:
            return None
        key = settings.size_weight or 0, settings.rounding or 0
        return replace(self.remember(key, lambda: self.load(np.arange(size))), settings=settings)

    def each(self, positions: Indices, work: Callable[[Batch, Indices], Value]) -> Iterator[Value]:
        """Load the signatures at `positions` and `work` on them, in order and on all cores.

        It is given a batch and the chosen members of that.
        """
        whole = self._whole

        def run(some: Indices) -> Value:
            return work(whole, some) if whole else work(self.load(some), np.arange(len(some)))

        for piece in self._split(positions):
            shares = min(_SHARES, math.ceil(len(piece) / _FEWEST))
            shares = shares if whole else max(shares, len(piece) // _LOADED_AT_ONCE)
            yield from spread(run, np.array_split(piece, shares))

    def pieces(self, positions: Indices) -> Iterator[tuple[Batch, Indices]]:
        """The signatures at `positions`, in order, as batches and the chosen members of each."""
        whole = self._whole
        for piece in self._split(positions):
            yield (whole, piece) if whole else (self.load(piece), np.arange(len(piece)))

    def likeliest_first(self, query: Batch, positions: Indices) -> Indices:
        """By the distance between centroids, if those are at hand."""
        if whole := self._whole:
            apart = sketch_gaps(whole.centroids[positions], query.centroids[0])
            return positions[np.argsort(apart)]
        return positions

    def sketches(self, positions: Indices) -> Floats:
        return np.concatenate(list(self.each(positions, Batch.sketches)))
