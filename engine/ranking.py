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


class Scorer(Protocol):
    def __call__(self, batch: Batch, chosen: Indices, cutoff: float) -> Measured:
        """Measure the chosen members. A distance past the cutoff may be left infinite."""


# Loads some candidates, and hands each piece of them to a function, on all cores.
Each = Callable[[Indices, Callable[[Batch, Indices], Measured]], Iterable[Measured]]


def score(queries: Batch, batch: Batch, chosen: Indices, cutoff: float = np.inf) -> Measured:
    """The `Scorer` of whole images, once it is given its `queries`."""
    found = np.zeros((3, len(queries), len(chosen)))
    for row, sketch in enumerate(queries.sketches(np.arange(len(queries)))):
        distances, errors, gaps = found[:, row]
        distances[:], hopeful = np.inf, np.arange(len(chosen))
        if queries.settings.method.above_emd:
            # Moving weight costs at least the distance between the centroids (Rubner's bound).
            bounds = sketch_gaps(batch.centroids[chosen], queries.centroids[row])
            hopeful = hopeful[bounds <= cutoff]
        measured = batch.distances(queries[row], chosen[hopeful], cutoff)
        distances[hopeful], errors[hopeful] = measured.T
        if (kept := distances <= cutoff).any():
            gaps[kept] = sketch_gaps(batch.sketches(chosen[kept]), sketch)
    return Measured(*found)


def score_top(scorer: Scorer, each: Each, candidates: Indices, top: int) -> Measured:
    """Score for one query. A distance that cannot be in the `top` is infinite.

    It is quickest when the likeliest `candidates` come first, so that the cutoff falls early.
    """
    scored, best, cutoff, start, stop = [], np.empty(0), np.inf, 0, top
    while start < len(candidates):
        work = partial(scorer, cutoff=cutoff)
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
