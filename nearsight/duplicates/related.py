"""Pairs of pictures that are related but no true copies. Keypoints and thumbnails are enough."""

import hashlib
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from nearsight.duplicates.groups import find_duplicates
from nearsight.duplicates.notes import Notes
from nearsight.duplicates.originals import Originals, OutOfReach
from nearsight.duplicates.pairs import Related
from nearsight.engine.copies.changes import in_shares
from nearsight.engine.copies.relations import BURST, FORM, relate
from nearsight.engine.keypoints.alignment import align
from nearsight.engine.keypoints.points import VERSION, Keypoints
from nearsight.engine.settings import Settings
from nearsight.index.on_demand import open_view
from nearsight.index_store.collections import CollectionStore
from nearsight.loading.retry import retry_if_changed
from nearsight.loading.snapshot import Snapshot
from nearsight.loading.tables import Tables
from nearsight.loading.voting import electorate
from nearsight.progress import Reporter
from nearsight.search.filters import Filter, passing

_LEAST_VOTES = 2.0  # An edited photo gets 5 to 200, and the best of the others about 1.
_LEAST_EVIDENCE = 3.0
_MOST_TRIED, _MOST_MISSES = 40, 4  # For each picture, from the best voted down.


@retry_if_changed
def find_related(
    store: CollectionStore, filters: Sequence[Filter], progress: Reporter
) -> list[Related]:
    """In order of path. A group of true copies is stood for by the one to keep."""
    groups = find_duplicates(store, filters, progress)
    view = open_view(store, Settings(rerank="geometry").resolved(), progress)
    snapshot, tables = view.snapshot, view.keypoints
    assert tables is not None
    spare = snapshot.find_all([it.path for group in groups for it in group[1:]])
    positions = np.intersect1d(passing(snapshot, filters), tables.described)
    positions = np.setdiff1d(positions, np.array([it for it in spare if it is not None], np.int64))
    if len(positions) < 2:
        return []
    notes = Notes(store, f"relations-{VERSION}")
    with notes.saving(tidy=not filters):
        search = _Search(
            snapshot, tables, Originals(snapshot, notes, progress, positions), bool(filters)
        )
        found = search.pairs()
    return sorted(found, key=lambda it: it.paths)


class _Search:
    def __init__(
        self, snapshot: Snapshot, tables: Tables, originals: Originals, filtered: bool
    ) -> None:
        self._store, self._tables, self._originals = snapshot.store, tables, originals
        self._voters = electorate(snapshot, tables)
        self._ids = tables.ids[originals.positions]
        self._contents = {record: content for content, record in enumerate(self._ids.tolist())}
        # A picture that comes later finds the earlier ones itself, so their votes are kept.
        self._scope = hashlib.sha256(self._ids.tobytes()).hexdigest() if filtered else ""

    def pairs(self) -> list[Related]:
        contents = range(len(self._ids))
        each = self._originals.each("Looking for edits", self._walk, contents, quick=True)
        found = {pair: verdict for some in each for pair, verdict in some.items()}
        return [self._related(pair, *verdict) for pair, verdict in found.items()]

    def _related(
        self, pair: tuple[int, int], relation: str, turned: bool, placement: Any
    ) -> Related:
        first, second = (self._originals.names(it, 1)[0] for it in pair)
        if turned:
            return Related((second, first), relation, np.linalg.inv(placement), self._store)
        return Related((first, second), relation, np.array(placement), self._store)

    def _walk(self, content: int) -> dict[tuple[int, int], Any]:
        """Of all the frames of its burst, or all the documents on its form, the likest will do."""
        question = "votes", self._scope, self._ids[content]
        voted = self._originals.notes.answer(question, lambda: self._voted(content))
        found, misses = {}, 0
        for other in (self._contents[it] for it in voted if it in self._contents):
            pair = min(content, other), max(content, other)
            verdict = None
            with suppress(OutOfReach):
                verdict = self._verdict(pair)
            if verdict:
                found[pair] = verdict
            misses += not verdict
            if misses == _MOST_MISSES or (verdict and verdict[0] in (BURST, FORM)):
                break
        return found

    def _keypoints(self, content: int) -> Keypoints:
        return Keypoints.unpacked(self._tables.read(self._originals.positions[[content]])[0])

    def _voted(self, content: int) -> list[int]:
        """The ids of the likeliest records."""
        votes = self._voters.vote(self._keypoints(content), self._ids if self._scope else None)
        kept = (votes.scores >= _LEAST_VOTES) & (votes.pictures != self._ids[content])
        order = np.argsort(-votes.scores[kept], kind="stable")[:_MOST_TRIED]
        return list(votes.pictures[kept][order].tolist())

    def _verdict(self, pair: tuple[int, int]) -> Any:
        question = "relation", *self._ids[list(pair)]
        return self._originals.notes.answer(question, lambda: self._compare(pair))

    def _compare(self, pair: tuple[int, int]) -> tuple[str, bool, Any] | None:
        """The relation, whether the first is the edited one, and where that lies in the second."""
        first, second = map(self._keypoints, pair)
        if not (alignment := align(first, second)) or alignment.evidence < _LEAST_EVIDENCE:
            return None
        placement = in_shares(alignment.homography, *alignment.sizes)
        one, other = (np.asarray(self._originals.thumbnail(it)) for it in pair)
        found = relate(one, other, placement)
        return found and (", ".join(found.names), found.reversed, placement.tolist())
