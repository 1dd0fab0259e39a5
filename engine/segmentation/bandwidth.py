"""Each pixel's bandwidth: the distance to its k-th nearest neighbour in CIELAB (paper 1, §7)."""

import numpy as np

from nearsight.engine.arrays import Singles
from nearsight.engine.devices import kth_square

# k is this share of the pixels. Common colours get a narrow kernel and rare ones a wide one.
NEIGHBOUR_SHARE = 1 / 32
NARROWEST, WIDEST = 3.0, 20.0  # From about one just-noticeable difference.
_SAMPLE = 512
# Colours are rounded to this grid, so that each is looked up once. Its small whole numbers are
# exact in single precision, which makes the CPU and a GPU agree to the bit.
_GRID = 3.0


def bandwidths(lab: Singles) -> Singles:
    """(3, h, w) CIELAB planes to (h, w) bandwidths, from a fixed sample of the pixels."""
    cells = np.rint(lab.reshape(3, -1) / _GRID).astype(np.int32)
    codes = cells[0] << 16 | (cells[1] + 128) << 8 | (cells[2] + 128)
    distinct, inverse = np.unique(codes, return_inverse=True)
    colours = np.stack([distinct >> 16, distinct >> 8 & 255, distinct & 255], axis=1)
    # Steps of the golden ratio cover the picture evenly, and fall in step with no pattern.
    chosen = (np.arange(_SAMPLE) * 0.6180339887498949 % 1 * len(codes)).astype(np.int64)
    squares = kth_square(colours, colours[inverse[chosen]], round(_SAMPLE * NEIGHBOUR_SHARE))
    widths = np.clip(np.sqrt(squares) * _GRID, NARROWEST, WIDEST)
    return widths[inverse].reshape(lab.shape[1:]).astype(np.float32)
