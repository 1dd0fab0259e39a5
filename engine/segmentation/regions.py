"""Adaptive mean shift segmentation (paper 1, §7)."""

import numpy as np
from PIL import Image

from nearsight.engine.arrays import Array, PartMap, Pixels, Singles
from nearsight.engine.segmentation.bandwidth import bandwidths
from nearsight.engine.segmentation.grouping import group_modes
from nearsight.engine.segmentation.meanshift import find_modes

# Every picture is cut at this area, 192×128 for a 3:2 photo, so that its resolution does not
# decide its regions.
WORKING_PIXELS = 24_576


def to_working_size(rgb: Pixels, share: float = 1.0) -> Pixels:
    """Resize a picture, or a part that takes up this `share` of one."""
    height, width, _ = rgb.shape
    scale = (share * WORKING_PIXELS / (height * width)) ** 0.5
    size = [min(max(round(side * scale), 1), WORKING_PIXELS) for side in (width, height)]
    return np.array(Image.fromarray(rgb).resize((size[0], size[1]), Image.Resampling.BICUBIC))


def find_regions(lab: Singles) -> PartMap:
    """Cut (3, h, w) CIELAB planes at the working size into regions, numbered from 0."""
    bandwidth = bandwidths(lab)
    return group_modes(find_modes(lab, bandwidth), bandwidth)


def stretch(labels: Array, height: int, width: int) -> Array:
    """A map at another size, each pixel taken from the one under its centre."""
    rows = (2 * np.arange(height) + 1) * labels.shape[0] // (2 * height)
    columns = (2 * np.arange(width) + 1) * labels.shape[1] // (2 * width)
    return np.asarray(labels[:, columns][rows])
