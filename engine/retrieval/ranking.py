"""Score signatures against a query, skipping only those that a bound rules out, and rank them."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from engine.arrays import Array, Floats, Indices
from engine.measures.batch import Batch
from engine.retrieval.sketches import sketch_gaps

_MARGIN = 1e-9  # Keeps a bound valid after rounding.


class Scores(NamedTuple):
    """One value for each candidate. A distance is infinite if a bound ruled its candidate out."""

    distances: Floats
    errors: Floats
    gaps: Floats  # Between sketches. They break ties, such as tNM's at 1.

    @classmethod
    def join(cls, pieces: Sequence["Scores"]) -> "Scores":
        return cls(*map(np.concatenate, zip(*pieces, strict=True)))


def cutoff_for(distances: Floats, top: int) -> float:
    """The distance past which nothing can join the `top` of those found so far."""
    if len(distances) < top:
        return np.inf
    return float(np.partition(distances, top - 1)[top - 1]) * (1 + _MARGIN) + _MARGIN


def score(query: Batch, pieces: Iterable[tuple[Batch, Indices]], top: int | None = None) -> Scores:
    """Score the chosen signatures of each batch. With `top`, only that many nearest are sure."""
    scored, best, width = [], np.empty(0), query.probe_count
    for batch, chosen in pieces:
        sketches, found = batch.sketches[chosen], np.zeros((len(chosen), 2))
        if top is None or not query.settings.method.above_emd:
            found = batch.distances_on_all_cores(query[0], chosen)
        else:
            # Moving weight costs at least the distance between the centroids (Rubner's bound).
            bounds = sketch_gaps(sketches[:, :width], query.sketches[0, :width])
            found[:, 0], waiting, step = np.inf, np.argsort(bounds), top
            while True:
                cutoff = cutoff_for(best, top)
                now, waiting, step = waiting[:step], waiting[step:], 2 * step
                now = now[bounds[now] <= cutoff]
                if len(now) == 0:
                    break
                found[now] = batch.distances_on_all_cores(query[0], chosen[now], cutoff)
                best = np.sort(np.concatenate([best, found[now, 0]]))[:top]
        scored.append(Scores(found[:, 0], found[:, 1], sketch_gaps(sketches, query.sketches[0])))
    return Scores.join(scored)


def rank(keys: Floats, gaps: Floats, contents: Array) -> Indices:
    """Order candidates by key, then by sketch, then by a hash of their content: never by name."""
    return np.lexsort((contents, gaps, keys))
