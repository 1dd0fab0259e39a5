"""Paper 1's probes (§7.1): mean L, a and b, and texture away from edges."""

from dataclasses import dataclass

import numpy as np

from engine.arrays import Floats, Mask, Singles
from engine.segmentation.partition import Partition

# Canny's thresholds, on the Sobel gradient of L / 100, and its blur. Only strong edges count.
_EDGE_LOW, _EDGE_HIGH, _EDGE_BLUR = 0.3, 0.6, 1.0


@dataclass(frozen=True)
class TextureStages:
    """The maps of paper 1, Fig. 5 (b) to (e)."""

    range: Singles
    edges: Mask
    dilated: Mask
    texture: Singles


def _around(plane: Singles, extreme: np.ufunc) -> Singles:
    padded = np.pad(plane, 1, mode="edge")
    rows = extreme(extreme(padded[:-2], padded[1:-1]), padded[2:])
    return extreme(extreme(rows[:, :-2], rows[:, 1:-1]), rows[:, 2:])  # type: ignore[no-any-return]


def texture_stages(lightness: Singles) -> TextureStages:
    """The 3×3 range of L, less the dilated edges.

    An edge has the full value and the difference stops at 0, so it zeroes the range under it.
    """
    # These take longer to import than a whole search of a stored image takes.
    from scipy.ndimage import binary_dilation
    from skimage.feature import canny

    spread = _around(lightness, np.maximum) - _around(lightness, np.minimum)
    edges = canny(lightness / 100, _EDGE_BLUR, _EDGE_LOW, _EDGE_HIGH, mode="nearest")
    dilated = binary_dilation(edges)  # By default with the 3×3 diamond.
    return TextureStages(spread, edges, dilated, np.where(dilated, np.float32(0), spread))


def mean_colour(parts: Partition) -> Floats:
    return parts.mean(np.moveaxis(parts.lab, 0, -1))


def texture(parts: Partition) -> Floats:
    return parts.mean(texture_stages(parts.lab[0]).texture)
