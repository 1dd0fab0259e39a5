"""The box that stands best for some scattered parts of a picture."""

import numpy as np

from nearsight.engine.arrays import Floats

Place = tuple[float, float, float, float]  # X, Y, width and height, as shares of a picture's sides.


def enclose(cover: Floats) -> Place:
    """The rectangle with the highest intersection over union with a small map of values in [0, 1].

    Unlike a bounding box, it leaves out stray cells.
    """
    rows, columns = cover.shape
    sums = np.zeros((rows + 1, columns + 1))
    sums[1:, 1:] = cover.cumsum(axis=0).cumsum(axis=1)
    (tops, bottoms), (lefts, rights) = (np.triu_indices(side + 1, 1) for side in cover.shape)
    bands = sums[bottoms] - sums[tops]
    inside = bands[:, rights] - bands[:, lefts]
    union = np.outer(bottoms - tops, rights - lefts) + sums[-1, -1] - inside
    y, x = np.unravel_index(np.argmax(inside / union), inside.shape)
    place = lefts[x], tops[y], rights[x] - lefts[x], bottoms[y] - tops[y]
    left, top, width, height = np.divide(place, (columns, rows) * 2).tolist()
    return left, top, width, height
