"""How sure an average over queries is. Everything here is seeded."""

from collections.abc import Sequence

import numpy as np

from engine.arrays import Floats, Indices, Mask

_RESAMPLES, _MEMORY = 4999, 2_000_000


def interval(values: Floats) -> tuple[float, float]:
    """A 95% percentile bootstrap interval for the mean."""
    from scipy.stats import bootstrap

    if np.ptp(values) == 0:
        return float(values[0]), float(values[0])
    found = bootstrap(
        (values,), np.mean, n_resamples=_RESAMPLES, batch=_batch(values), method="percentile", rng=0
    )
    return float(found.confidence_interval.low), float(found.confidence_interval.high)


def paired_p_value(differences: Floats) -> float:
    """The two-sided chance of so large a mean difference if each one's sign were a coin's toss."""
    from scipy.stats import permutation_test

    if len(differences) < 2:
        return 1.0
    found = permutation_test(
        (differences,),
        np.mean,
        permutation_type="samples",
        n_resamples=_RESAMPLES,
        batch=_batch(differences),
        rng=0,
    )
    return float(found.pvalue)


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
    """True for a random half of each category, to choose a setting on; the rest report on it."""
    _, codes = np.unique(np.asarray(categories), return_inverse=True)
    shuffled = np.random.RandomState(0).permutation(len(codes))
    chosen = np.zeros(len(codes), np.bool_)
    chosen[shuffled[np.argsort(codes[shuffled], kind="stable")][::2]] = True
    return chosen
