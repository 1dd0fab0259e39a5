"""Square tiles (paper 2, §3.1). Those on the right and bottom edges may be smaller."""

import numpy as np

from nearsight.engine.arrays import PartMap
from nearsight.errors import NearsightError

MOST_TILES = 100_000


def find_tiles(height: int, width: int, side: int) -> PartMap:
    """Each pixel's tile, numbered row by row."""
    if -(-height // side) * -(-width // side) > MOST_TILES:
        raise NearsightError(f"A picture can have at most {MOST_TILES:,} tiles; use larger ones.")
    rows, columns = (np.arange(length, dtype=np.int32) // side for length in (height, width))
    labels: PartMap = rows[:, None] * (columns[-1] + 1) + columns
    return labels
