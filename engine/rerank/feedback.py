"""One order from several examples, and from examples of what is not wanted."""

import numpy as np

from nearsight.engine.arrays import Floats, Mask

_SOFTNESS = 2.0
# An unwanted picture leaves alone what is this many times farther from it than from the wanted
# ones. With no such limit, whatever is far from both comes up. 1.1 to 1.3 do about as well.
_REACH = 1.25
_HARDEST = 10.0  # A bound on the push, for the unwanted picture itself.
# Words push what is more than a standard deviation nearer to them than usual, and so do pictures
# if only words are wanted. These weights gained most on COCO's objects.
_WORDS_PUSH, _PICTURES_PUSH = 0.8, 0.2


def _soft_minimum(distances: Floats) -> Floats:
    """Between the distance to the nearest example and the mean over all. 0 at any example."""
    if len(distances) == 1:
        return np.asarray(distances[0])
    with np.errstate(divide="ignore", over="ignore"):
        return np.asarray(np.mean(distances**-_SOFTNESS, axis=0) ** (-1 / _SOFTNESS))


def _standardised(values: Floats) -> Floats:
    centred = values - values.mean(axis=-1, keepdims=True)
    return np.asarray(centred / np.maximum(centred.std(axis=-1, keepdims=True), 1e-12))


def _of_pictures(like: Floats, unlike: Floats) -> Floats:
    """The more wanted examples there are, the less a push can mislead, so the harder it is."""
    near = _soft_minimum(like)
    if len(unlike) == 0:
        return near
    far, share = _soft_minimum(unlike), len(like) / (len(like) + 2)
    push = np.clip(_REACH * near / np.maximum(far, 1e-12), 1, _HARDEST)
    return np.asarray(near ** (1 - share) * push**share)


def combine(distances: Floats, wanted: int, words: Mask) -> Floats:
    """A key for each candidate, lower first, from (examples, candidates) distances.

    The first `wanted` rows are the wanted examples, and `words` marks the rows of words. A
    candidate should be near any of the pictures, and fit all of the words. Distances to words
    have a scale of their own, so those are added in standard deviations over the candidates.
    """
    liked = np.arange(len(distances)) < wanted
    like, unlike = distances[liked & ~words], distances[~liked & ~words]
    if not words.any():
        return _of_pictures(like, unlike)
    scores = _standardised(distances)
    keys, pushes = scores[liked & words].sum(axis=0), np.where(words, _WORDS_PUSH, _PICTURES_PUSH)
    if len(like):
        keys += _standardised(_of_pictures(like, unlike))
        pushes[~words] = 0
    penalties = pushes[wanted:, None] * np.maximum(-1 - scores[wanted:], 0)
    return np.asarray(keys + penalties.max(axis=0, initial=0))
