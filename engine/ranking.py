"""Score signatures against a query, skipping only those that a bound rules out, and rank them."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import NamedTuple, Protocol

import numpy as np

from nearsight.engine.arrays import Array, Floats, Indices
from nearsight.engine.batch import Batch
from nearsight.engine.shortlist.sketches import sketch_gaps

_MARGIN = 1e-9  # Keeps a bound valid after rounding.
_GROWTH = 3  # Each round multiplies the number measured by this, and then lowers the cutoff.


class Measured(NamedTuple):
    """A row for each query and a column for each candidate."""

    distances: Floats
    errors: Floats
    gaps: Floats  # Between sketches. They break ties, such as tNM's at 1.

    @classmethod
    def join(cls, pieces: Sequence["Measured"]) -> "Measured":
        return cls(*map(np.hstack, zip(*pieces, strict=True)))

    def at(self, columns: Array) -> "Measured":
        return Measured(*(values[:, columns] for values in self))


class Scorer(Protocol):
    """One query, ready to be measured against images. It can be sent to a cluster."""

    def distances(self, batch: Batch, chosen: Indices, cutoff: float) -> Floats:
        """(len(chosen), 2): distances and their errors. One past the cutoff may be infinite."""

    def gaps(self, sketches: Floats) -> Floats:
        """What breaks ties between the images with these sketches."""


class WholeScorer:
    """Measures a whole picture, which is the one signature in `query`."""

    def __init__(self, query: Batch) -> None:
        self._query, [self._sketch] = query, query.sketches(np.arange(1))

    def distances(self, batch: Batch, chosen: Indices, cutoff: float) -> Floats:
        if cutoff == np.inf or not batch.settings.method.above_emd:
            return batch.distances(self._query[0], chosen, cutoff)
        # Moving weight costs at least the distance between the centroids (Rubner's bound).
        hopeful = sketch_gaps(batch.centroids[chosen], self._query.centroids[0]) <= cutoff
        found = np.full((len(chosen), 2), (np.inf, 0.0))
        found[hopeful] = batch.distances(self._query[0], chosen[hopeful], cutoff)
        return found

    def gaps(self, sketches: Floats) -> Floats:
        return sketch_gaps(sketches, self._sketch)


# Loads some candidates, and hands each piece of them to a function, on all cores.
Each = Callable[[Indices, Callable[[Batch, Indices], Measured]], Iterable[Measured]]


def score(
    scorers: Sequence[Scorer], batch: Batch, chosen: Indices, cutoff: float = np.inf
) -> Measured:
    """Measure the chosen members of a batch against each query."""
    found = np.zeros((3, len(scorers), len(chosen)))
    for row, scorer in enumerate(scorers):
        found[:2, row] = scorer.distances(batch, chosen, cutoff).T
        if (kept := found[0, row] <= cutoff).any():
            found[2, row, kept] = scorer.gaps(batch.sketches(chosen[kept]))
    return Measured(*found)


def score_top(scorer: Scorer, each: Each, candidates: Indices, top: int) -> Measured:
    """Score for one query. A distance that cannot be in the `top` is infinite.

    It is quickest when the likeliest `candidates` come first, so that the cutoff falls early.
    """
    scored, best, cutoff, start, stop = [], np.empty(0), np.inf, 0, top
    while start < len(candidates):
        work = partial(score, [scorer], cutoff=cutoff)
        scored.append(Measured.join(list(each(candidates[start:stop], work))))
        best = np.sort(np.concatenate([best, scored[-1].distances[0]]))[:top]
        cutoff = float(best[-1]) * (1 + _MARGIN) + _MARGIN
        start, stop = stop, _GROWTH * stop
    scores = Measured.join(scored)
    scores.distances[scores.distances > cutoff] = np.inf
    return scores


def rank(keys: Floats, gaps: Floats, contents: Array) -> Indices:
    """Order candidates by key, then by sketch, then by a hash of their content: never by name."""
    return np.lexsort((contents, gaps, keys))
