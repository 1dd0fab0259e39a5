"""The voting index of a collection's keypoints, as segments that are saved and never changed.

New pictures make a new segment, which takes in the segments that are no larger than itself. So
there are few segments, and a picture is indexed only a few times however it was added.
"""

import hashlib
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from cachetools import LRUCache

from nearsight.engine.arrays import Indices
from nearsight.engine.forks import ForkSafeLock
from nearsight.engine.keypoints.points import VERSION, Keypoints
from nearsight.engine.keypoints.voting import Ballots, Probes, Votes, VotingIndex, count_votes
from nearsight.engine.threads import spread
from nearsight.index_store import derived
from nearsight.index_store.collections import CollectionStore
from nearsight.loading.snapshot import Snapshot
from nearsight.loading.tables import Tables
from nearsight.progress import Progress, Reporter, quiet

SEGMENT = 8192  # Pictures at most. Making one takes some 300 MB.
_UNSAVED = 512  # A file has half a megabyte of list sizes, so fewer are indexed by each process.
_KIND = f"votes-{VERSION}"


class _Segment(NamedTuple):
    ids: Indices  # Of the records, by their numbers in the index.
    points: VotingIndex


@dataclass(frozen=True, eq=False)
class Electorate:
    """The segments that hold the `ids`. Each one's `numbers` are places among those, or -1."""

    stamp: bytes
    ids: Indices  # Distinct and ascending.
    segments: dict[str, _Segment]
    numbers: list[Indices]

    def vote(self, query: Keypoints, among: Indices | None = None) -> Votes:
        """The votes for the records with these ids, or for all. Its `pictures` are ids too."""
        probes = Probes.of(query)
        admitted = np.ones(len(self.ids), bool) if among is None else np.isin(self.ids, among)
        count, admitted = max(int(admitted.sum()), 1), np.append(admitted, False)

        def search(pair: tuple[_Segment, Indices]) -> Ballots:
            found = pair[0].points.search(probes, count)
            found = found._replace(pictures=pair[1][found.pictures])
            return found.at(admitted[found.pictures])

        found = spread(search, list(zip(self.segments.values(), self.numbers, strict=True)))
        votes = count_votes(probes, Ballots.join(found))
        return votes._replace(pictures=self.ids[votes.pictures])


@dataclass
class _Kept:
    latest: Electorate | None = None
    lock: ForkSafeLock = field(default_factory=ForkSafeLock)


_kept: LRUCache[CollectionStore, _Kept] = LRUCache(4)
_lock = ForkSafeLock()


def electorate(snapshot: Snapshot, tables: Tables, progress: Reporter = quiet) -> Electorate:
    """The index of the keypoints in `tables`. Only what no saved segment has is added."""
    with _lock:
        kept = _kept.setdefault(snapshot.store, _Kept())
    with kept.lock:
        if kept.latest is None or kept.latest.stamp != tables.stamp:
            known = kept.latest.segments if kept.latest else {}
            kept.latest = _updated(snapshot.store, tables, known, progress)
        return kept.latest


def _updated(
    store: CollectionStore, tables: Tables, known: dict[str, _Segment], progress: Reporter
) -> Electorate:
    ids, firsts = np.unique(tables.ids[tables.described], return_index=True)
    saved = [it for it in derived.keys(store, _KIND) if it not in known]
    opened = dict(zip(saved, spread(lambda it: _open(store, it), saved), strict=True))
    found = known | {key: it for key, it in opened.items() if it}
    segments: dict[str, _Segment] = {}
    holders = np.full(len(ids), -1)  # Which of the segments has each id.
    for key in sorted(found, key=lambda it: -len(found[it].ids)):
        held = np.isin(ids, found[key].ids) & (holders < 0)
        if 2 * held.sum() > len(found[key].ids):  # Or else most of its pictures have gone.
            holders[held], segments[key] = len(segments), found[key]
    for number, key in reversed(list(enumerate(segments))):
        size, new = len(segments[key].ids), np.count_nonzero(holders < 0)
        if size <= new <= SEGMENT - size or (new and size < _UNSAVED <= new + size):
            holders[holders == number] = -1
            del segments[key]
    positions = np.sort(tables.described[firsts[holders < 0]])  # Files are read straight through.
    for start in range(0, len(positions), SEGMENT):
        if len(positions) >= _UNSAVED:
            progress(Progress("Indexing keypoints", start, len(positions)))
        segments |= _made(store, tables, positions[start : start + SEGMENT])
    for key in {*known, *saved} - segments.keys():
        derived.discard(store, _KIND, key)
    return Electorate(tables.stamp, ids, segments, _numbers(ids, list(segments.values())))


def _numbers(ids: Indices, segments: list[_Segment]) -> list[Indices]:
    """An id that several segments have counts only in the first."""
    free, found = np.ones(len(ids), bool), []
    for segment in segments:
        places = np.searchsorted(ids, segment.ids).clip(max=len(ids) - 1)
        found.append(np.where((ids[places] == segment.ids) & free[places], places, -1))
        free[places[found[-1] >= 0]] = False
    return found


def _made(store: CollectionStore, tables: Tables, positions: Indices) -> dict[str, _Segment]:
    ids = tables.ids[positions]
    key = hashlib.sha256(ids.tobytes()).hexdigest()[:32]
    index = VotingIndex.of(list(map(Keypoints.unpacked, tables.read(positions))))
    if len(ids) < _UNSAVED:
        return {key: _Segment(ids, index)}
    derived.save(store, _KIND, key, np.r_[len(ids), ids].tobytes() + index.to_bytes())
    return {key: _open(store, key) or _Segment(ids, index)}  # The disk may be full.


def _open(store: CollectionStore, key: str) -> _Segment | None:
    """A file has the number of ids, the ids, and then the index."""
    if (data := derived.mapped(store, _KIND, key)) is None:
        return None
    ids = np.frombuffer(data, np.int64, np.frombuffer(data, np.int64, 1)[0], offset=8)
    return _Segment(ids, VotingIndex.from_bytes(data[8 + ids.nbytes :]))
