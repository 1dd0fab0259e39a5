"""Work through many signatures a piece at a time, on all cores, with memory that stays level."""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import TypeVar

import numpy as np

from nearsight.engine.arrays import Floats, Indices
from nearsight.engine.batch import Batch
from nearsight.engine.forks import ForkSafeLock
from nearsight.engine.shortlist.sketches import sketch_gaps
from nearsight.engine.threads import THREADS, spread
from nearsight.loading.memory import remembered
from nearsight.loading.view import EXACT_UP_TO, View

Value = TypeVar("Value")

_PIECE_ROWS = 1_000_000  # Signatures are loaded in pieces of at most this many rows, or images.
_SHARES, _FEWEST = 2 * THREADS, 5  # More shares than threads, as some pairs take much longer.
_LOADED_AT_ONCE = 64  # So many signatures stay in the processor's cache until they are measured.


class _Last:
    """The batch that was asked for last. A second search waits for it, and builds no copy."""

    def __init__(self) -> None:
        self._lock = ForkSafeLock()
        self._held: tuple[Indices, Batch] | None = None

    def batch(self, view: View, positions: Indices) -> Batch:
        with self._lock:
            if self._held is None or not np.array_equal(self._held[0], positions):
                self._held = None  # Freed before its successor is made.
                self._held = positions, view.load(positions)
            return self._held[1]


class Pieces:
    """A view's signatures. All those of a small collection stay in memory, as one batch.

    So do the few that a filter has left of a large one, if no others than those are `needed`.
    """

    def __init__(self, view: View, needed: Indices | None = None) -> None:
        self._view, self._held = view, view.tables.described
        self._whole: Batch | None = None
        if needed is not None and not self._are_few(self._held):
            self._held = needed
        if self._are_few(self._held):
            key = view.settings.size_weight or 0, view.settings.rounding or 0
            kept = remembered(view, key, _Last).batch(view, self._held)
            self._whole = replace(kept, settings=view.settings)

    def _are_few(self, positions: Indices) -> bool:
        return len(positions) <= EXACT_UP_TO and len(self._split(positions)) == 1

    def _split(self, positions: Indices) -> list[Indices]:
        rows = np.maximum(self._view.tables.lengths(positions), _PIECE_ROWS // EXACT_UP_TO)
        pieces = (np.cumsum(rows) - 1) // _PIECE_ROWS
        return np.split(positions, np.flatnonzero(np.diff(pieces)) + 1) if len(positions) else []

    def _load(self, positions: Indices) -> tuple[Batch, Indices]:
        if self._whole:
            return self._whole, np.searchsorted(self._held, positions)
        return self._view.load(positions), np.arange(len(positions))

    def batches(self, positions: Indices) -> Iterator[tuple[Batch, Indices]]:
        """The signatures at `positions`, in order, as batches and the chosen members of each."""
        return map(self._load, self._split(positions))

    def each(self, positions: Indices, work: Callable[[Batch, Indices], Value]) -> Iterator[Value]:
        """Like `batches`, but gives what `work` makes of each, and uses all cores."""
        for piece in self._split(positions):
            shares = min(_SHARES, math.ceil(len(piece) / _FEWEST))
            shares = shares if self._whole else max(shares, len(piece) // _LOADED_AT_ONCE)
            yield from spread(lambda some: work(*self._load(some)), np.array_split(piece, shares))

    def sketches(self, positions: Indices) -> Floats:
        return np.concatenate(list(self.each(positions, Batch.sketches)))

    def likeliest_first(self, query: Batch, positions: Indices) -> Indices:
        """By the distance between centroids, if those are at hand."""
        if not self._whole:
            return positions
        whole, chosen = self._load(positions)
        return positions[np.argsort(sketch_gaps(whole.centroids[chosen], query.centroids[0]))]
