"""Tell a picture that was given a frame or bars from one of which another is a trimmed copy."""

import numpy as np
from PIL import Image

from nearsight.engine.arrays import Floats, Singles

_RINGING = 2  # Pixels on either side of an edge, which resampling and compression disturb.
_EVEN, _STEP = 6, 10  # Grey levels: within a line of the border, and from it to the picture.
_STEPPING = 0.3  # The share of an edge at which the picture must be unlike its border.


def is_bordered(outer: Image.Image, place: Floats) -> bool:
    """Whether plain bars on two opposite sides end just where the other picture's `place` begins.

    A page's margins are plain too, but they go on past the line at which they were trimmed.
    """
    grey = np.asarray(outer.convert("L"), np.float32)
    left, top, right, bottom = place
    sides = (grey, top, 1 - bottom), (grey.T, left, 1 - right)
    return any(_is_bar(rows, one) and _is_bar(rows[::-1], other) for rows, one, other in sides)


def _is_bar(rows: Singles, share: float) -> bool:
    edge, ends = round(share * len(rows)), round(0.16 * rows.shape[1])  # A frame has sides there.
    if not _RINGING < edge < len(rows) - _RINGING:
        return False
    middle = rows[:, ends : rows.shape[1] - ends]
    bar = middle[: edge - _RINGING]
    uneven = np.abs(bar - np.median(bar, axis=1, keepdims=True)) > _EVEN
    stepping = np.abs(middle[edge + _RINGING - 1] - np.median(bar[-1])) > _STEP
    return bool(uneven.mean() < 0.05 and stepping.mean() > _STEPPING)
