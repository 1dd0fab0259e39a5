"""Choose a few pairs for each picture that are worth comparing."""

import hashlib
from contextlib import suppress

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from nearsight.duplicates.originals import Originals, OutOfReach
from nearsight.engine.arrays import Floats, Indices, Mask, Pixels, Singles
from nearsight.engine.copies.crowds import Form, nearest_pairs
from nearsight.engine.copies.outlines import OUTLINE, keys, mismatches, outline
from nearsight.engine.shortlist.faiss_index import SketchIndex, training_size

_NEIGHBOURS = 8  # Among 3,086 photos, a trimmed copy's original was always in the first 4.
_LIKELIEST = 2  # Two, so that a copy which would fit several pictures is seen to.
_CROWD = 4  # With this many look-alikes, a picture's likeliest need a closer look.
_STANDS_OUT, _ROUNDING = 0.8, 0.005  # Of an outline's mismatch, and what 8 bits alone add to it.
_SAME_FORM = 0.1  # Nearly every copy's outline is within this of its original's.
_FORMS = 4  # A crowd is sorted onto at most this many.
_SIDES = 384, 896  # Of the pictures in a crowd: from thumbnails, and from the originals.
_AT_A_TIME = 256


class Candidates:
    def __init__(self, originals: Originals) -> None:
        self._originals, self._complete = originals, True
        self._outlines, self.outlined = self._read_outlines()

    def _read_outlines(self) -> tuple[Pixels, Mask]:
        """A row for each content, and whether it could be filled."""
        originals, digests = self._originals, self._originals.digests
        outlines = np.zeros((len(digests), OUTLINE, OUTLINE), np.uint8)
        filled = np.zeros(len(digests), bool)
        if saved := originals.notes.outlines():
            _, here, there = np.intersect1d(digests, saved[0], True, return_indices=True)
            outlines[here], filled[here] = saved[1][there], True

        def read(content: int) -> None:
            with suppress(OutOfReach):
                outlines[content], filled[content] = outline(originals.thumbnail(content)), True

        if missing := np.flatnonzero(~filled).tolist():
            try:
                originals.each("Reading thumbnails", read, missing, quick=True)
            finally:
                originals.notes.save_outlines(digests[filled], outlines[filled])
        return outlines, filled

    def pairs(self, asking: Indices, among: Indices, closely: bool) -> list[tuple[int, int]]:
        """Likely copies of those `asking`, which are `among` the rest.

        It goes by thumbnails alone, unless told to look `closely` at crowds.
        """
        if len(among) < 2 or not len(asking):
            return []
        digests = self._originals.digests
        stamp = hashlib.sha256(digests[asking].tobytes() + b" " + digests[among].tobytes())
        # Numbers move as pictures come and go, but places among these do not.
        places = self._originals.notes.answer(
            ("pairs", closely, stamp.hexdigest()),
            lambda: np.searchsorted(among, self._search(asking, among, closely)).tolist(),
            keep=lambda: self._complete,
        )
        return [(int(among[a]), int(among[b])) for a, b in places]

    def _search(self, asking: Indices, among: Indices, closely: bool) -> Indices:
        pairs, apart = self._neighbours(asking, among)
        alike = apart <= 1
        crowded = (alike.sum(axis=1) >= _CROWD)[:, None]
        # In a crowd, outlines choose only the very best, and those much better than the rest.
        likely = apart + _ROUNDING < _STANDS_OUT * np.sort(apart)[:, :_CROWD][:, -1:]
        likely[np.arange(len(asking)), apart.argmin(axis=1)] = True
        found = [pairs[alike & (likely | ~crowded)]]
        for crowd in self._crowds(pairs[alike & crowded]):
            found += self._within(crowd, asking, closely)
        return np.unique(np.sort(np.concatenate(found)), axis=0)

    def _neighbours(self, asking: Indices, among: Indices) -> tuple[Indices, Floats]:
        """(n, k, 2): each that asks with its nearest. And the mismatch of each such pair."""
        sample = np.random.RandomState(0).choice(among, training_size(len(among)), False)
        index = SketchIndex.trained(keys(self._outlines[sample]), len(among))
        index.add(among, keys(self._outlines[among]))

        def search(some: Indices) -> tuple[Indices, Floats]:
            rows = index.search(keys(self._outlines[some]), _NEIGHBOURS + 1)
            pairs = np.stack(np.broadcast_arrays(some[:, None], rows), axis=2)
            apart = mismatches(self._outlines, pairs.reshape(-1, 2)).reshape(rows.shape)
            return pairs, np.where(rows == some[:, None], np.inf, apart)

        batches = np.array_split(asking, -(-len(asking) // _AT_A_TIME))
        found = self._originals.each("Finding neighbours", search, batches)
        return np.concatenate([it[0] for it in found]), np.concatenate([it[1] for it in found])

    def _crowds(self, links: Indices) -> list[Indices]:
        """Those that `links` join. A large crowd falls into cliques, which are joined again."""
        members = np.unique(links)
        while len(members):
            graph = coo_array((np.ones(len(links)), links.T), (len(self._outlines),) * 2)
            crowd_of = connected_components(graph, directed=False)[1][members]
            firsts = np.sort(members[np.unique(crowd_of, return_index=True)[1]])
            pairs, apart = self._neighbours(firsts, firsts)
            if not (joining := apart < _SAME_FORM).any():
                order = np.argsort(crowd_of, kind="stable")
                return np.split(members[order], np.flatnonzero(np.diff(crowd_of[order])) + 1)
            links = np.concatenate([links, pairs[joining]])
        return []

    def _within(self, crowd: Indices, asking: Indices, closely: bool) -> list[Indices]:
        """The likeliest pairs on each of a crowd's forms."""
        found, rounds = [], 0
        while len(crowd) > 1 and (rounds := rounds + 1) <= _FORMS:
            try:
                marks, fitting = self._marks(crowd, closely)
            except OutOfReach:
                self._complete = False
                break
            rows = np.flatnonzero(np.isin(crowd, asking) & (fitting | (rounds == 1)))
            named = (self._originals.names(it, 1)[0] for it in crowd.tolist())
            sizes = np.array([it.width << 32 | it.height for it in named])
            found.append(crowd[nearest_pairs(marks, sizes, rows, _LIKELIEST)])
            crowd = crowd[~fitting] if fitting.sum() >= _CROWD or rounds == 1 else crowd[:0]
        return found

    def _marks(self, crowd: Indices, closely: bool) -> tuple[Singles, Mask]:
        """How each differs from the most ordinary of them, and whether it is on that one's form."""
        originals, looks = self._originals, keys(self._outlines[crowd])
        ordinary = crowd[np.abs(looks - np.median(looks, axis=0)).sum(axis=1).argmin()]
        read = originals.preview if closely else originals.thumbnail
        form = Form(read(ordinary), len(crowd), _SIDES[closely])
        marks, fitting = np.empty((len(crowd), form.width), np.float32), np.empty(len(crowd), bool)

        def fill(row: int) -> None:
            marks[row], fitting[row] = form.marks(read(crowd[row]))

        originals.each("Sorting look-alikes", fill, range(len(crowd)))
        return marks, fitting
