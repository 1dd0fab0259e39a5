"""One order from several examples, and from examples of what is not wanted."""

from typing import NamedTuple

import numpy as np

from nearsight.engine.arrays import Floats, Mask


class Push(NamedTuple):
    """How unwanted pictures move their look-alikes down."""

    # What is this many times farther from them than from the wanted ones is left alone. With no
    # such limit, whatever is far from both comes up.
    reach: float
    # With n wanted examples, the push has the power n / (n + caution): more of them mislead less.
    caution: float


# These helped most often on photos. An unwanted part was matched to the box, so the right results
# are near it too, and it must push more gently.
WHOLE_PUSH, PART_PUSH = Push(1.25, 2), Push(1.0, 6)
_SOFTNESS = 2.0
_HARDEST = 10.0  # A bound on the push, for the unwanted picture itself.
# Beside words: from how many standard deviations nearer than usual something unwanted pushes, and
# how hard. Unwanted words rule a thing out, while a picture only stands for its close look-alikes.
_BY_WORDS, _BY_A_PICTURE = (1.0, 0.8), (2.0, 0.2)


def _soft_minimum(distances: Floats) -> Floats:
    """Between the distance to the nearest example and the mean over all. 0 at any example."""
    if len(distances) == 1:
        return np.asarray(distances[0])
    with np.errstate(divide="ignore", over="ignore"):
        return np.asarray(np.mean(distances**-_SOFTNESS, axis=0) ** (-1 / _SOFTNESS))


def _standardised(values: Floats) -> Floats:
    centred = values - values.mean(axis=-1, keepdims=True)
    return np.asarray(centred / np.maximum(centred.std(axis=-1, keepdims=True), 1e-12))


def _of_pictures(like: Floats, unlike: Floats, push: Push) -> Floats:
    near = _soft_minimum(like)
    if len(unlike) == 0:
        return near
    far, power = _soft_minimum(unlike), len(like) / (len(like) + push.caution)
    pushed = np.clip(push.reach * near / np.maximum(far, 1e-12), 1, _HARDEST)
    return np.asarray(near ** (1 - power) * pushed**power)


def combine(distances: Floats, wanted: int, words: Mask, push: Push = WHOLE_PUSH) -> Floats:
    """A key for each candidate, lower first, from (examples, candidates) distances.

    The first `wanted` rows are the wanted examples, and `words` marks the rows of words. A
    candidate should be near any of the pictures, and fit all of the words. Distances to words
    have a scale of their own, so those are added in standard deviations over the candidates.
    """
    liked = np.arange(len(distances)) < wanted
    like, unlike = distances[liked & ~words], distances[~liked & ~words]
    if not words.any():
        return _of_pictures(like, unlike, push)
    scores = _standardised(distances)
    keys, pushing = scores[liked & words].sum(axis=0), ~liked
    if len(like):
        keys += _standardised(_of_pictures(like, unlike, push))
        pushing &= words
    start, weight = np.where(words[pushing, None], _BY_WORDS, _BY_A_PICTURE).T[..., None]
    return np.asarray(keys + (weight * (-start - scores[pushing])).max(axis=0, initial=0))
