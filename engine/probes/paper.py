"""Paper 1's probes (§7.1): mean L, a and b, and texture away from edges."""

from dataclasses import dataclass

import numpy as np

from nearsight.engine.arrays import Floats, Mask, Singles
from nearsight.engine.probes.probe import Probe, ProbeSet
from nearsight.engine.segmentation.partition import Partition

# Canny's blur. So wide a one finds the outlines of things, and leaves fine texture in place.
_OUTLINE_BLUR = 3.0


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
    return np.asarray(extreme(extreme(rows[:, :-2], rows[:, 1:-1]), rows[:, 2:]))


def find_edges(lightness: Singles, blur: float) -> Mask:
    from skimage.feature import canny  # Slower to import than a search of a stored image takes.

    edges: Mask = canny(lightness / 100, blur, mode="nearest")
    return edges


def texture_stages(lightness: Singles) -> TextureStages:
    """The 3×3 range of L, less the dilated edges.

    An edge has the full value and the difference stops at 0, so it zeroes the range under it.
    """
    from scipy.ndimage import binary_dilation

    spread = _around(lightness, np.maximum) - _around(lightness, np.minimum)
    edges = find_edges(lightness, _OUTLINE_BLUR)
    dilated = binary_dilation(edges)  # By default with the 3×3 diamond.
    return TextureStages(spread, edges, dilated, np.where(dilated, np.float32(0), spread))


def mean_colour(parts: Partition) -> Floats:
    return parts.mean(np.moveaxis(parts.lab, 0, -1))


def texture(parts: Partition) -> Floats:
    return parts.mean(texture_stages(parts.lab[0]).texture)


# Each scale is near the probe's standard deviation over the regions of ordinary photos, with L
# counting less, since it changes with the light.
_TOLERANCE = 0.35
PROBES = [
    Probe("l", "Mean CIELAB lightness", mean_colour, 0, 30.0, _TOLERANCE),
    Probe("a", "Mean CIELAB a, from green to red", mean_colour, 1, 15.0, _TOLERANCE),
    Probe("b", "Mean CIELAB b, from blue to yellow", mean_colour, 2, 15.0, _TOLERANCE),
    Probe("texture", "Mean 3×3 range of lightness, away from edges", texture, 0, 7.0, _TOLERANCE),
]
PAPER = ProbeSet(
    "paper",
    "Colour and one texture value, as in the paper.",
    {probe.name: probe.scale for probe in PROBES},
    epsilon=2 * _TOLERANCE,
    size_weight=1.5,
)
