"""Find the pictures that share the most keypoints with a query, in an inverted file of FAISS.

A point is filed under a visual word, with a 64-bit signature of where in that word's cell it lies
(Hamming embedding: Jégou, Douze and Schmid, 2008). Votes count together only if they agree on how
the picture is turned and scaled.
"""

from collections.abc import Sequence
from itertools import product
from typing import Any, NamedTuple

import faiss
import numpy as np

from nearsight.engine.arrays import Array, Floats, Indices, Mask, Pixels, Singles
from nearsight.engine.devices import one_thread
from nearsight.engine.keypoints.points import HALF, POSE_STEPS, ROW, Keypoints, descriptors_of
from nearsight.engine.keypoints.vocabulary import CENTRES, SIGNATURE_BITS, vocabulary
from nearsight.engine.threads import spread

PROBED = 6  # Words for each query point.
_RADII = 21, 15  # How many bits two signatures may differ by, among 1,000 and 100,000 pictures.
_MOST_BALLOTS = 60_000  # Beyond about so many, only the nearest are counted.
_SOFTNESS, _UNCROWDED = 20.0, 0.5
_AT_A_TIME = 1024  # So many descriptors' distances to the centres stay in the processor's cache.
_STEP = 16  # A bin of poses is 45° by 4/3 of an octave, and overlaps its neighbours by half.
_BINS = 64


def _to_centres(descriptors: Singles) -> list[Singles]:
    """For each half, the squared distances to its centres."""
    halves = (np.ascontiguousarray(descriptors[:, it : it + HALF]) for it in (0, HALF))
    return list(map(faiss.pairwise_distances, halves, vocabulary().centres))


def _signatures(descriptors: Singles, words: Indices) -> Pixels:
    tables = vocabulary()
    centres = np.hstack([tables.centres[0][words // CENTRES], tables.centres[1][words % CENTRES]])
    # The sign of each dot product, by Pythagoras: NumPy's own product would start BLAS's threads.
    rests = descriptors - centres
    level = np.einsum("pd,pd->p", rests, rests)[:, None] + np.square(tables.planes).sum(axis=1)
    return np.packbits(faiss.pairwise_distances(rests, tables.planes) < level, axis=1)


class Probes(NamedTuple):
    """A query as it is looked up: a row for each likely word of each point, mirrored or not."""

    rows: Array  # The points, and then their mirror images.
    words: Indices
    signatures: Pixels

    @classmethod
    def of(cls, query: Keypoints) -> "Probes":
        rows = np.concatenate([query.rows, query.mirrored.rows])
        descriptors = descriptors_of(rows)
        with one_thread():
            # Each centre's number goes in the low bits of its distance, which settles ties.
            first, second = (
                np.sort(it.astype(np.int32) * CENTRES + np.arange(CENTRES, dtype=np.int32))[:, :4]
                for it in _to_centres(descriptors)
            )
            sums = (first // CENTRES)[:, :, None] + (second // CENTRES)[:, None]
            pairs = (first % CENTRES * CENTRES)[:, :, None] + (second % CENTRES)[:, None]
            keys = (sums.astype(np.int64) * CENTRES**2 + pairs).reshape(len(rows), 16)
            words = (np.sort(keys)[:, :PROBED].ravel() % CENTRES**2).astype(np.int64)
            return cls(rows, words, _signatures(np.repeat(descriptors, PROBED, axis=0), words))


class Ballots(NamedTuple):
    """Matches of a query's probes with the points of pictures."""

    probes: Indices
    pictures: Indices
    bits: Indices  # The distance between the signatures.
    poses: Indices  # Of the picture's point: its size times `POSE_STEPS`, plus its angle.

    def at(self, chosen: Indices | Mask) -> "Ballots":
        return Ballots(*(it[chosen] for it in self))

    @classmethod
    def join(cls, parts: Sequence["Ballots"]) -> "Ballots":
        return cls(*map(np.concatenate, zip(*parts, strict=True)))


class VotingIndex:
    """The keypoints of some pictures, which are known by their numbers. It never changes.

    A search finds the same matches however the pictures are shared out among indexes.
    """

    def __init__(self, index: Any, content: Pixels | None = None) -> None:
        self._index, self._content = index, content  # FAISS only borrows that memory.

    @classmethod
    def of(cls, pictures: Sequence[Keypoints]) -> "VotingIndex":
        unused = faiss.IndexBinaryFlat(SIGNATURE_BITS)  # The vocabulary does a quantiser's work.
        index = faiss.IndexBinaryIVF(unused, SIGNATURE_BITS, CENTRES**2)
        index.is_trained = True
        rows = np.concatenate([it.rows.view(np.uint8) for it in pictures]).view(ROW)
        numbers = np.repeat(np.arange(len(pictures)), list(map(len, pictures)))
        ids = (numbers * POSE_STEPS + rows["size"]) * POSE_STEPS + rows["angle"]
        pieces = np.array_split(rows, len(rows) // _AT_A_TIME + 1)
        words, signatures = map(np.concatenate, zip(*spread(_filed, pieces), strict=True))
        order = np.argsort(words.astype(np.uint16), kind="stable")  # FAISS adds runs faster.
        signatures, words, ids = signatures[order], words[order], ids[order]
        with one_thread():
            index.add_core(len(ids), *map(faiss.swig_ptr, (signatures, ids, words)))
        return cls(index)

    @classmethod
    def from_bytes(cls, data: memoryview) -> "VotingIndex":
        """It is searched where it lies, so `data` can be a mapped file."""
        content = np.frombuffer(data, np.uint8)
        reader = faiss.ZeroCopyIOReader(faiss.swig_ptr(content), len(content))
        return cls(faiss.read_index_binary(reader), content)

    def to_bytes(self) -> memoryview:
        return memoryview(faiss.serialize_index_binary(self._index))

    def search(self, probes: Probes, pictures: int) -> Ballots:
        """The more `pictures` there are in all, the nearer a match must be."""
        radius = round(np.interp(np.log10(pictures), (3, 5), _RADII))
        with one_thread():
            limits, bits, ids = self._index.range_search_preassigned(
                probes.signatures, radius + 1, probes.words[:, None], None
            )
        asked = np.repeat(np.arange(len(probes.words)), np.diff(limits.astype(np.int64)))
        numbers, poses = np.divmod(ids, POSE_STEPS**2)
        return Ballots(asked, numbers, bits.astype(np.int64), poses)


def _filed(rows: Array) -> tuple[Indices, Pixels]:
    descriptors = descriptors_of(rows)
    with one_thread():
        first, second = (it.argmin(axis=1) for it in _to_centres(descriptors))
        return (words := first * CENTRES + second), _signatures(descriptors, words)


class Votes(NamedTuple):
    """For each picture that got any: the most votes that agree on its pose."""

    pictures: Indices
    scores: Floats
    mirrored: Mask


def count_votes(probes: Probes, ballots: Ballots) -> Votes:
    """A query point votes once for a picture, and less the more pictures it suits."""
    crowding = np.bincount(ballots.bits).cumsum()
    ballots = ballots.at(ballots.bits <= np.searchsorted(crowding, _MOST_BALLOTS))
    # Sorting one packed number is much faster than sorting by several.
    pairs = ballots.pictures * len(probes.rows) + ballots.probes // PROBED
    packed = np.sort((pairs * SIGNATURE_BITS + ballots.bits) * POSE_STEPS**2 + ballots.poses)
    packed = packed[np.diff(packed // (SIGNATURE_BITS * POSE_STEPS**2), prepend=-1) > 0]
    shape = len(probes.rows), SIGNATURE_BITS, POSE_STEPS, POSE_STEPS
    pictures, points, bits, sizes, angles = np.unravel_index(packed, (2**24, *shape))
    nearness = np.exp(-((bits / _SOFTNESS) ** 2))
    weights = nearness**2 / np.sqrt(np.bincount(points, nearness)[points] + _UNCROWDED)
    weights = np.rint(weights * 2**20)  # Whole numbers add up alike in any order.
    sides = pictures * 2 + (points >= len(probes.rows) // 2)  # Odd if it is mirrored.
    turns = (angles - probes.rows["angle"][points]) % POSE_STEPS
    growths = sizes - probes.rows["size"][points] + POSE_STEPS
    # A bin spans two steps along each axis, so a vote falls in four.
    chosen = [
        (sides * _BINS + (turns // _STEP + turn) % (POSE_STEPS // _STEP)) * _BINS
        + (growths // _STEP + growth)
        for turn, growth in product((0, 1), repeat=2)
    ]
    bins, places = np.unique(np.concatenate(chosen), return_inverse=True)
    scores, halves = np.bincount(places, np.tile(weights, 4)) / 2**20, bins // _BINS**2
    firsts = np.flatnonzero(np.diff(halves // 2, prepend=-1))
    best = np.maximum.reduceat(scores, firsts)
    upright = np.maximum.reduceat(scores * (halves % 2 == 0), firsts)
    return Votes(halves[firsts] // 2, best, best > upright)
