"""How sure an average over queries is. Everything here is seeded."""

from collections.abc import Sequence

import numpy as np

from nearsight.engine.arrays import Floats, Indices, Mask

_RESAMPLES, _MEMORY = 4999, 2_000_000
_ROUNDING = 1e-9


def interval(values: Floats) -> tuple[float, float]:
    """A 95% percentile bootstrap interval for the mean."""
    from scipy.stats import bootstrap

    if np.ptp(values) == 0:
        return float(values[0]), float(values[0])
    found = bootstrap(
        (values,), np.mean, n_resamples=_RESAMPLES, batch=_batch(values), method="percentile", rng=0
    )
    return float(found.confidence_interval.low), float(found.confidence_interval.high)


def leader_p_values(scores: Floats) -> Floats:
    """Two-sided p-values of the first row against each other. Columns are the same queries.

    Each query's differences get their sign from a coin's toss, and a lead is held against the
    largest that *any* two rows then show (Westfall and Young's max-T). So the values stay valid
    however many rows there are, and though the leader was picked by these very scores.
    """
    from scipy.spatial.distance import cdist
    from scipy.stats import permutation_test

    if scores.shape[1] < 2:
        return np.ones(len(scores) - 1)
    scores = scores[:, np.lexsort(scores)]  # The queries' order must not matter.
    scores = scores - scores[0]
    spreads = np.maximum(cdist(scores, scores), _ROUNDING)

    def leads(sums: Floats, row: int) -> Floats:
        return np.asarray(np.abs(sums[..., row + 1 :] - sums[..., [row]]) / spreads[row, row + 1 :])

    def largest(signs: Floats, axis: int) -> Floats:
        sums = np.moveaxis(signs, axis, -1) @ scores.T
        return np.asarray(np.max([leads(sums, row).max(-1) for row in range(len(scores) - 1)], 0))

    signs = np.ones(scores.shape[1])
    chance = permutation_test(
        (signs,),
        largest,
        permutation_type="samples",
        n_resamples=_RESAMPLES,
        batch=_batch(signs),
        rng=0,
    ).null_distribution
    as_large = (chance[:, None] >= leads(scores.sum(axis=1), 0) - _ROUNDING).sum(axis=0)
    sampled = len(chance) == _RESAMPLES  # Then the signs that were seen count as one more toss.
    return np.asarray((as_large + sampled) / (len(chance) + sampled))


def _batch(values: Floats) -> int:
    return max(1, _MEMORY // len(values))


def draw_evenly(categories: Sequence[object], count: int) -> Indices:
    """`count` places in `categories`, taken from each category in turn until it runs out."""
    _, codes = np.unique(np.asarray(categories), return_inverse=True)
    random = np.random.RandomState(0)
    shuffled = random.permutation(len(codes))
    grouped = shuffled[np.argsort(codes[shuffled], kind="stable")]
    turns = np.arange(len(codes)) - np.searchsorted(codes[grouped], codes[grouped])
    precedence = random.permutation(codes.max() + 1)[codes[grouped]]
    return np.sort(grouped[np.lexsort((precedence, turns))[:count]])


def split_in_half(categories: Sequence[object]) -> Mask:
    """True for a random half of each category, so that each can choose a setting for the other."""
    _, codes = np.unique(np.asarray(categories), return_inverse=True)
    shuffled = np.random.RandomState(0).permutation(len(codes))
    chosen = np.zeros(len(codes), np.bool_)
    chosen[shuffled[np.argsort(codes[shuffled], kind="stable")][::2]] = True
    return chosen
