"""The stage that picks candidates with FAISS: by spectra, sketches or learned regions."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import ClassVar, NamedTuple

import numpy as np

from nearsight.engine.arrays import Array, Indices
from nearsight.engine.batch import Batch
from nearsight.engine.matches import region_keys
from nearsight.engine.probes.subject import SUBJECT, unit
from nearsight.engine.settings import ResolvedSettings
from nearsight.engine.shortlist.faiss_index import SketchIndex, training_size
from nearsight.engine.shortlist.moments import covariance_roots
from nearsight.engine.shortlist.region_index import RegionIndex
from nearsight.engine.shortlist.spectra import spectra_of
from nearsight.index_store import derived
from nearsight.loading.memory import remembered
from nearsight.loading.pieces import Pieces
from nearsight.loading.saved import file_key
from nearsight.loading.view import EXACT_UP_TO, View
from nearsight.progress import Progress

SHORTLIST = 600
_FOR_TOLERANCE = 2  # tNM is harder to predict than EMD.
_FOR_EACH_HIT = 5
_OCTAVES = 2  # Spectra are taken at the usual ε, halved or doubled up to this many times.
_INDEXES = "indexes"
_UNSAVED_SHARE = 0.01  # An index is saved again once this much of it has changed.


class _Opened(NamedTuple):
    held: SketchIndex | RegionIndex
    positions: Indices  # In order of id.
    ids: Indices


def _indexed_as(settings: ResolvedSettings) -> ResolvedSettings:
    """Settings that differ only a little share one index."""
    if not settings.epsilon or not (usual := settings.usual_epsilon):
        return replace(settings, epsilon=None, size_weight=None, rounding=None)
    octave = min(max(round(math.log2(settings.epsilon / usual)), -_OCTAVES), _OCTAVES)
    return settings.changed(epsilon=usual * 2.0**octave, size_weight=0).resolved()


@dataclass(frozen=True)
class Shortlister:
    """It goes by spectra if the view's settings have an ε."""

    view: View
    times_usual: int  # The length of its shortlists.
    _kind: ClassVar[type[SketchIndex | RegionIndex]] = SketchIndex
    _at_a_time: ClassVar[int] = 4000

    @classmethod
    def of(cls, view: View) -> "Shortlister":
        """The one for whole pictures, and for any query under the subject probes."""
        if view.settings.probes == SUBJECT.name:
            return _ByRegions(replace(view, settings=replace(view.settings, epsilon=None)), 1)
        settings = _indexed_as(view.settings)
        return cls(replace(view, settings=settings), _FOR_TOLERANCE if settings.epsilon else 1)

    def length(self, candidates: int, top: int = 1) -> int | None:
        """How many of so many candidates are measured, or `None` if no shortlist is used."""
        settings = self.view.settings
        if settings.shortlist:
            return max(settings.shortlist, top)
        length = max(SHORTLIST * self.times_usual, _FOR_EACH_HIT * top)
        return None if settings.exact or candidates <= max(EXACT_UP_TO, length) else length

    def shortlist(
        self, queries: Sequence[Batch], allowed: Indices, top: int = 1, own: Sequence[int] = ()
    ) -> Indices | None:
        """The `allowed` images to measure, likeliest first, or `None` if all of them are.

        It has the queries' `own` places, if those are allowed.
        """
        if (length := self.length(len(allowed), top)) is None:
            return None
        places = np.minimum(np.searchsorted(allowed, own), len(allowed) - 1)
        lists = self.nearest(self.keys_of(queries), length, allowed)
        found = np.concatenate([allowed[places][allowed[places] == own], *lists])
        firsts: Indices = found[np.sort(np.unique(found, return_index=True)[1])]
        return firsts

    def keys(self, batch: Batch, chosen: Indices) -> Array:
        """What the index holds of each chosen signature."""
        if epsilon := self.view.settings.epsilon:
            return spectra_of(batch.stack, chosen, batch.probe_count, epsilon)
        roots = covariance_roots(batch.stack, chosen, batch.centroids)
        return np.hstack([batch.sketches(chosen), roots])

    def keys_of(self, queries: Sequence[Batch]) -> Array:
        return np.concatenate([self.keys(batch, np.arange(len(batch))) for batch in queries])

    def _stored_keys(self, positions: Indices) -> Array:
        return np.concatenate(list(Pieces(self.view).each(positions, self.keys)))

    def nearest(self, keys: Array, k: int, allowed: Indices) -> list[Indices]:
        """For each key, about the `k` nearest of the `allowed` images, nearest first."""
        tables, (index, order, ids) = self.view.tables, self.open()
        passes, among, found = np.zeros(len(order), np.bool_), None, []
        passes[allowed] = True
        if len(allowed) < len(tables.described):
            among = ids[passes[order]]
            among = among[np.diff(among, prepend=-1) > 0]  # Copies share an id.
        for row in index.search(keys, k, among):
            starts, stops = np.searchsorted(ids, row), np.searchsorted(ids, row, "right")
            copies = stops - starts
            places = np.repeat(stops - np.cumsum(copies), copies) + np.arange(copies.sum())
            positions = order[places]
            found.append(positions[passes[positions]])
        return found

    def open(self) -> _Opened:
        return remembered(self.view, (_INDEXES, self.view.settings.epsilon), self._update)

    def _update(self) -> _Opened:
        """Load the saved index and bring it up to date."""
        view, store = self.view, self.view.snapshot.store
        order = np.argsort(view.tables.ids, kind="stable")
        ordered = view.tables.ids[order]
        distinct = order[np.diff(ordered, prepend=-1) > 0]
        ids, key = view.tables.ids[distinct], file_key(view, (_INDEXES, view.settings.epsilon))
        saved = derived.load(store, _INDEXES, key)
        index = self._kind.from_bytes(saved) if saved else None
        if index is None or not index.suits(len(ids)):
            index = self._trained(distinct)
        held = index.ids()
        # In order of position, which reads signature files straight through.
        stale, new = held[~np.isin(held, ids)], np.sort(distinct[~np.isin(ids, held)])
        if len(stale):
            index.remove(stale)
        for start in range(0, len(new), self._at_a_time):
            some = new[start : start + self._at_a_time]
            index.add(view.tables.ids[some], self._stored_keys(some))
            view.progress(Progress("Sketching", start + len(some), len(new)))
        if len(stale) + len(new) > _UNSAVED_SHARE * len(ids):
            derived.save(store, _INDEXES, key, index.to_bytes())
        return _Opened(index, order, ordered)

    def _sample(self, positions: Indices, size: int) -> Array:
        return self._stored_keys(np.sort(np.random.RandomState(0).choice(positions, size, False)))

    def _trained(self, positions: Indices) -> SketchIndex | RegionIndex:
        keys = self._sample(positions, training_size(len(positions)))
        return SketchIndex.trained(keys, len(positions), by_angle=bool(self.view.settings.epsilon))


class _ByRegions(Shortlister):
    """One index serves words, boxes and pictures, under any measure. Each asks by its centroid."""

    _kind, _at_a_time = RegionIndex, 250

    def keys_of(self, queries: Sequence[Batch]) -> Array:
        """Several also ask together, for what has some of each and is the best for none."""
        keys = unit(np.concatenate([batch.centroids for batch in queries]))
        return np.vstack([keys, keys.sum(axis=0)]) if len(keys) > 1 else keys

    def _stored_keys(self, positions: Indices) -> Array:
        return region_keys(self.view.tables.read(positions))

    def _trained(self, positions: Indices) -> RegionIndex:
        return RegionIndex.trained(self._sample(positions, min(len(positions), self._at_a_time)))
