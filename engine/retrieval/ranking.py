"""Score signatures against a query, skipping only those that a bound rules out, and rank them."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from engine.arrays import Array, Floats, Indices
from engine.measures.batch import Batch
from engine.retrieval.sketches import sketch_gaps

_MARGIN = 1e-9  # Keeps a bound valid after rounding.
_GROWTH = 3  # Each round measures this many times as many, and then lowers the cutoff.


class Scores(NamedTuple):
    """A column for each candidate. A distance is infinite if a bound ruled its candidate out."""

    distances: Floats
    errors: Floats
    gaps: Floats  # Between sketches. They break ties, such as tNM's at 1.

    @classmethod
    def join(cls, pieces: Sequence["Scores"]) -> "Scores":
        return cls(*map(np.hstack, zip(*pieces, strict=True)))


def cutoff_for(distances: Floats, top: int) -> float:
    """The distance past which nothing can join the `top` of those found so far."""
    if len(distances) < top:
        return np.inf
    return float(np.partition(distances, top - 1)[top - 1]) * (1 + _MARGIN) + _MARGIN


def gaps_to(query: Batch, row: int, batch: Batch, chosen: Indices) -> Floats:
    """How far the sketch of one of the `query` signatures is from each chosen one's."""
    return sketch_gaps(batch.sketches(chosen), query.sketches(np.array([row]))[0])


def score_all(queries: Batch, pieces: Iterable[tuple[Batch, Indices]]) -> Scores:
    """Score the chosen signatures of each batch. Each of the results has a row for each query."""
    scored = []
    for batch, chosen in pieces:
        rows = range(len(queries))
        found = np.array([batch.distances_on_all_cores(queries[row], chosen) for row in rows])
        gaps = [gaps_to(queries, row, batch, chosen) for row in rows]
        scored.append(Scores(found[..., 0], found[..., 1], np.array(gaps)))
    return Scores.join(scored)


def score_top(query: Batch, pieces: Iterable[tuple[Batch, Indices]], top: int) -> Scores:
    """The same for one query, except that a distance which cannot be in the `top` is infinite.

    Near centroids go first, so that the cutoff falls early and a measure's own bounds bite.
    """
    scored, best, above_emd = [], np.empty(0), query.settings.method.above_emd
    for batch, chosen in pieces:
        found, gaps = np.full((len(chosen), 2), [np.inf, 0]), np.zeros(len(chosen))
        apart = sketch_gaps(batch.centroids[chosen], query.centroids[0])
        waiting, step = np.argsort(apart), top
        while True:
            cutoff = cutoff_for(best, top)
            now, waiting, step = waiting[:step], waiting[step:], _GROWTH * step
            if above_emd:  # Moving weight costs at least the centroids' distance (Rubner's bound).
                now = now[apart[now] <= cutoff]
            if len(now) == 0:
                break
            found[now] = batch.distances_on_all_cores(query[0], chosen[now], cutoff)
            best = np.sort(np.concatenate([best, found[now, 0]]))[:top]
        kept = found[:, 0] <= cutoff
        found[~kept, 0], gaps[kept] = np.inf, gaps_to(query, 0, batch, chosen[kept])
        scored.append(Scores(found[None, :, 0], found[None, :, 1], gaps[None]))
    return Scores.join(scored)


def rank(keys: Floats, gaps: Floats, contents: Array) -> Indices:
    """Order candidates by key, then by sketch, then by a hash of their content: never by name."""
    return np.lexsort((contents, gaps, keys))
