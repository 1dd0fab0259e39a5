"""A snapshot's signatures under one set of settings, loaded as they are needed."""

import hashlib
import io
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple, TypeVar

import numpy as np
import pyarrow as pa

from engine.arrays import Array, Floats, Indices
from engine.measures.batch import Batch
from engine.pipeline import reading
from engine.retrieval.shortlist import SketchIndex, training_size
from engine.settings import Settings
from engine.threads import THREADS, spread
from index_store import derived, records
from index_store.collections import Shelf
from nearsight.indexing.tables import complete
from nearsight.progress import Progress, Reporter, quiet
from nearsight.snapshot import Snapshot, check_pipeline
from nearsight.workers import LOCAL, Workers

Value = TypeVar("Value")

EXACT_UP_TO = 2000  # Up to this many candidates, a search needs no shortlist.
SHORTLIST = 1000
_FOR_TOLERANCE = 4  # Sketches follow EMD, so tNM needs a shortlist so many times longer.
_PIECE_ROWS = 1_000_000  # Signatures are loaded in pieces of at most this many rows, or images.
_INDEXES, _ARRAYS = "indexes", "arrays"
_UNSAVED_SHARE = 0.01  # An index is saved again once this much of it has changed.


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
        cls, shelf: Shelf, settings: Settings, progress: Reporter = quiet, workers: Workers = LOCAL
    ) -> "View":
        """Open the latest revision, first computing any tables that resolved `settings` lack."""
        recipe = reading(settings).recipe
        while True:
            with shelf.session() as session:
                check_pipeline(session)
                snapshot = Snapshot.of(shelf, session)
                with snapshot.lock:
                    found = snapshot.memo.get(recipe)
                    found = found or _Records.of(records.of_images(session, recipe.key))
                    snapshot.memo[recipe] = found
            if found:
                return cls(snapshot, settings, found, progress)
            complete(shelf, recipe, workers, progress)

    def remember(self, key: object, make: Callable[[], Value]) -> Value:
        """Work something out from these signatures once for each revision."""
        key = reading(self.settings), key
        with self.snapshot.lock:
            value: Value | None = self.snapshot.memo.get(key)
        if value is None:
            value = make()
            with self.snapshot.lock:
                self.snapshot.memo[key] = value
        return value

    def _file_key(self, key: object) -> str:
        return hashlib.sha256(repr((reading(self.settings), key)).encode()).hexdigest()[:32]

    def saved(self, key: object, make: Callable[[], Array]) -> Array:
        """An array with a row for each image, kept on disk for as long as the images stay."""
        shelf, stamp = self.snapshot.shelf, hashlib.sha256(self.records.ids.tobytes()).digest()
        found = derived.load(shelf, _ARRAYS, self._file_key(key))
        if found and found[: len(stamp)] == stamp:
            return np.asarray(np.load(io.BytesIO(found[len(stamp) :])))
        made, content = make(), io.BytesIO()
        np.save(content, made)
        derived.save(shelf, _ARRAYS, self._file_key(key), stamp + content.getvalue())
        return made

    def tables(self, positions: Indices) -> list[Array]:
        _, spans, batches, names = self.records
        places = zip(batches[positions].tolist(), spans[positions].tolist(), strict=True)
        wanted = (records.Record(names[batch], *span) for batch, span in places)
        return records.read(self.snapshot.shelf.folder, wanted)

    def _split(self, positions: Indices, most: int = EXACT_UP_TO) -> list[Indices]:
        spans = self.records.spans[positions]
        rows = np.maximum(spans[:, 1] - spans[:, 0], _PIECE_ROWS // most)
        pieces = (np.cumsum(rows) - 1) // _PIECE_ROWS
        return np.split(positions, np.flatnonzero(np.diff(pieces)) + 1) if len(positions) else []

    def _load(self, positions: Indices) -> Batch:
        return Batch.of_tables(self.tables(positions), self.settings)

    def pieces(self, positions: Indices) -> Iterator[tuple[Batch, Indices]]:
        """The signatures at `positions`, in order, as batches and the chosen members of each."""
        size, settings = len(self.snapshot), self.settings
        if size <= EXACT_UP_TO and len(self._split(np.arange(size))) == 1:
            key = settings.size_weight or 0, settings.rounding or 0
            whole = self.remember(key, lambda: self._load(np.arange(size)))
            yield replace(whole, settings=settings), positions
            return
        for piece in self._split(positions):
            for batch in spread(self._load, np.array_split(piece, min(THREADS, len(piece)))):
                yield batch, np.arange(len(batch))

    def sketches(self, positions: Indices) -> Floats:
        return np.concatenate([batch.sketches[chosen] for batch, chosen in self.pieces(positions)])

    def shortlist_length(self, candidates: int) -> int | None:
        """How many of so many candidates are measured, or `None` if no shortlist is used."""
        if self.settings.shortlist or self.settings.exact or candidates <= EXACT_UP_TO:
            return self.settings.shortlist
        by_regions = self.settings.method.parts == "regions"
        return SHORTLIST * (_FOR_TOLERANCE if by_regions and self.settings.epsilon else 1)

    def nearest_sketches(self, sketches: Floats, k: int, allowed: Indices) -> list[Indices]:
        """For each sketch, about the `k` nearest of the `allowed` images, nearest first."""
        ids, everything = self.records.ids, len(allowed) == len(self.snapshot)
        index, order, ordered = self.remember("index", self._open_index)
        found = []
        for row in index.search(sketches, k, None if everything else np.unique(ids[allowed])):
            starts, stops = (np.searchsorted(ordered, row, side) for side in ("left", "right"))
            copies = stops - starts
            positions = order[
                np.repeat(stops - np.cumsum(copies), copies) + np.arange(copies.sum())
            ]
            found.append(positions if everything else positions[np.isin(positions, allowed)])
        return found

    def _open_index(self) -> tuple[SketchIndex, Indices, Indices]:
        """Load the saved index and bring it up to date. Also, positions and ids in order of id."""
        shelf, order = self.snapshot.shelf, np.argsort(self.records.ids, kind="stable")
        ordered = self.records.ids[order]
        distinct = order[np.diff(ordered, prepend=-1) > 0]
        ids = self.records.ids[distinct]
        plain = replace(self, settings=replace(self.settings, size_weight=None, rounding=None))
        key = self._file_key("index")
        saved = derived.load(shelf, _INDEXES, key)
        index = SketchIndex.from_bytes(saved) if saved else None
        if index is None or not index.suits(len(ids)):
            sample = np.random.RandomState(0).choice(distinct, training_size(len(ids)), False)
            index = SketchIndex.trained(plain.sketches(np.sort(sample)), len(ids))
        held = index.ids()
        stale, new = held[~np.isin(held, ids)], distinct[~np.isin(ids, held)]
        if len(stale):
            index.remove(stale)
        done = 0
        for piece in self._split(new):
            index.add(self.records.ids[piece], plain.sketches(piece))
            self.progress(Progress("Sketching", done := done + len(piece), len(new)))
        if len(stale) + len(new) > _UNSAVED_SHARE * len(ids):
            derived.save(shelf, _INDEXES, key, index.to_bytes())
        return index, order, ordered
