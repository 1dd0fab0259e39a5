"""Tell whether resampling and compression explain all that differs between lined-up pictures.

Both leave errors that follow the local contrast, and are alike wherever the contrast is alike.
An edit stands out in one place, and an average would hide it. So each small cell has two limits:
the most that compression and resampling could do there, and a multiple of what they did to the
other cells of that contrast. What compression does is found by repeating it.
"""

from collections.abc import Iterator

import numpy as np
from PIL import Image

from nearsight.engine.arrays import Array, Singles
from nearsight.engine.copies.compression import Compression
from nearsight.engine.opencv import cv2

_CELL, _LEVELS = 4, 4  # Each level halves the sides, so that wide faint changes show too.
_RINGING = 13  # An edge disturbs pixels this far apart, through JPEG's blocks of 8.
_LEAST = 0.01  # So that 0 is left to mean equal pixels.
_ROUNDING = 2.0  # To 8 bits, in each conversion of colour and here.
# The tables go by level, for lightness and then colour. Files hold colour at half size, so it has
# no first level. This is the share of the contrast by which two resamplers differ, once smoothed.
_OF_CONTRAST = np.array([[0.1, 0.07, 0.05, 0.04], [0, 0.3, 0.15, 0.1]], np.float32)
_UNEVEN = 0.3  # So much of that is allowed however exact the other cells are.
# What JPEG at quality 55 leaves in texture. Any copy may have been through that before.
_EARLIER, _TEXTURE = np.array([[6, 3, 2, 1], [0, 6, 3, 2]], np.float32), 30
_TIMES_REPEATED = 1.5  # Another encoder's error, for that of the one here.
_REPRODUCED = 0.05  # If repeating leaves this share of the differing samples, it is that encoder.
_EDGE_CELLS = 5  # A resampler's kernel and a block of JPEG reach this far in.
_TIMES_USUAL, _USUAL, _FEWEST = 2.5, 0.75, 30  # Of the upper quartile, among at least 30 cells.
_TONE = 0.5, 1.1  # The mean error at the last level, where noise has cancelled and a tint has not.


def excess(
    made: Image.Image,
    wanted: Image.Image,
    compression: Compression,
    resampled: bool,
    enough: float = 1,
) -> float:
    """The worst difference of two RGB pictures, as a multiple of what is explained.

    The search ends once that is above `enough`.
    """
    worst, altered = _LEAST, resampled or bool(compression.tables)
    pictures = [
        cv2.cvtColor(np.asarray(it), cv2.COLOR_RGB2YCrCb)
        for it in (made, compression.apply(made), wanted)
    ]
    before, after = (np.count_nonzero(it != pictures[2]) for it in pictures[:2])
    if reproduced := after < _REPRODUCED * before:
        pictures[:2] = pictures[1::-1]
    for colour, level, (a, compressed, b) in _planes(pictures):
        gaps, loss = cv2.absdiff(a, b), cv2.absdiff(a, compressed)
        # The lower contrast, since a mark that only one has must not excuse itself.
        peaks, contrast = _peaks(gaps), np.minimum(_contrast(a), _contrast(b))
        repeated = _TIMES_REPEATED * _peaks(loss, 3 * _CELL)
        if reproduced:  # Only a few coefficients are rounded the other way, mostly at the edges.
            edge = max(_EDGE_CELLS >> level, 1)
            repeated[edge:-edge, edge:-edge] /= 3
        of_contrast = _OF_CONTRAST[colour, level] * altered * contrast
        earlier = _EARLIER[colour, level] * altered * np.minimum(0.3 + contrast / _TEXTURE, 1)
        most = np.maximum(repeated, earlier) + of_contrast
        likely = np.maximum(repeated, _TIMES_USUAL * _usual(peaks, contrast))
        limits = _ROUNDING + np.minimum(most, likely + _UNEVEN * of_contrast)
        worst = max(worst, float((peaks / limits).max()))
        if level == _LEVELS - 1:
            tone = _TONE[altered] + _TIMES_REPEATED * cv2.mean(loss)[0] * (not reproduced)
            worst = max(worst, cv2.mean(gaps)[0] / tone)
        if worst > enough:
            break
    return worst


def _planes(pictures: list[Array]) -> Iterator[tuple[int, int, list[Array]]]:
    """Whether it is colour, the level, and that plane of each picture, smoothed."""
    for channel in range(3):
        planes = [cv2.extractChannel(it, channel) for it in pictures]
        for level in range(_LEVELS):
            if level or not channel:
                yield min(channel, 1), level, [cv2.GaussianBlur(it, (0, 0), 1) for it in planes]
            size = [-(-side // 2) for side in planes[0].shape[::-1]]
            planes = [cv2.resize(it, size, interpolation=cv2.INTER_AREA) for it in planes]


def _peaks(plane: Array, side: int = _CELL) -> Singles:
    """The highest value in a square about each cell."""
    before = (side - _CELL) // 2
    highest = cv2.dilate(plane, np.ones((side, side), np.uint8), anchor=(before, before))
    return np.asarray(highest[::_CELL, ::_CELL], np.float32)


def _contrast(plane: Array) -> Singles:
    reach = np.ones((_RINGING, _RINGING), np.uint8)
    return _peaks(cv2.morphologyEx(plane, cv2.MORPH_GRADIENT, reach))


def _usual(peaks: Singles, contrast: Singles) -> Singles:
    """For each cell, the usual peak in its octave of contrast. With too few there, infinity."""
    octaves = np.log2(contrast / 4 + 1).astype(np.uint8)
    usual, level = np.full(octaves.max() + 1, np.inf, np.float32), 0.0
    for octave in range(len(usual)):
        if len(alike := peaks[octaves == octave]) >= _FEWEST:
            usual[octave] = level = max(level, float(np.quantile(alike, _USUAL)))
    return np.asarray(usual[octaves])
