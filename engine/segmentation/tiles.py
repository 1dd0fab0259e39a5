"""Square tiles (paper 2, §3.1). Those on the right and bottom edges may be smaller."""

import numpy as np

from engine.arrays import Labels


def find_tiles(height: int, width: int, side: int) -> Labels:
    """Each pixel's tile, numbered row by row."""
    rows, columns = (np.arange(length, dtype=np.int32) // side for length in (height, width))
    labels: Labels = rows[:, None] * (columns[-1] + 1) + columns
    return labels
