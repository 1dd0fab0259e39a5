"""One order from several examples, and from examples of what is not wanted."""

import numpy as np

from nearsight.engine.arrays import Floats

_SOFTNESS = 2.0


def _soft_minimum(distances: Floats) -> Floats:
    """Between the distance to the nearest example and the mean over all. 0 at any example."""
    with np.errstate(divide="ignore", over="ignore"):
        return np.asarray(np.mean(distances**-_SOFTNESS, axis=0) ** (-1 / _SOFTNESS))


def combine(like: Floats, unlike: Floats, repulsion: float = 1.0) -> Floats:
    """A key for each candidate, lower first, from (examples, candidates) distances.

    The distance to the `unlike` examples counts to the power of `repulsion`.
    """
    near = like[0] if len(like) == 1 else _soft_minimum(like)
    if len(unlike) == 0:
        return near
    total = near + _soft_minimum(unlike) ** repulsion
    return np.divide(near, total, out=np.full_like(near, 0.5), where=total > 0)
