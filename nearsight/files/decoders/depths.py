"""From samples of any depth to 8 bits. Few files say which of their values is white."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from nearsight.errors import NearsightError

Levels = tuple[float, float]  # The values that stand for black and for white.

# Sensors leave the top bits of a 16-bit file unused. 14 bits is not listed: such a picture is
# visible as it is, and could as well be a dark 16-bit one.
_WHITES = (2**8 - 1, 2**10 - 1, 2**12 - 1, 2**16 - 1)
# Sharpening and resampling push floats a little outside 0 to 1.
_OVERSHOOT = 0.25
# Floats that peak below this would be nearly black on a scale of 255.
_DIMMEST_BYTE = 16
_PIXELS_PER_FAULT = 500  # A sensor has fewer hot or dead pixels than one in this many.
_STRIP_SAMPLES = 1 << 20  # Working in strips avoids full-size copies.


def image_from_array(array: NDArray[Any], levels: Levels | None = None) -> Image.Image:
    """Make an 8-bit image of a grey or RGB array, with or without alpha.

    Without `levels`, the colours' scale is found from their values.
    """
    channels = array.shape[2] if array.ndim == 3 else 1
    if array.ndim not in (2, 3) or channels > 4 or not array.size or array.dtype.kind not in "buif":
        raise NearsightError(
            "A picture must be an array of numbers shaped (height, width), (height, width, 3) or "
            f"(height, width, 4), not {array.dtype} shaped {array.shape}."
        )
    array = np.atleast_3d(array)
    if array.dtype != np.uint8 or levels:
        colour, alpha = np.split(array, [3 if channels > 2 else 1], axis=2)
        array = to_bytes(colour, levels or levels_of(colour))
        if alpha.size:  # It has a scale of its own: 12-bit colour comes with 16-bit alpha.
            array = np.dstack([array, to_bytes(alpha, levels_of(alpha))])
    return Image.fromarray(array[..., 0] if channels == 1 else array)


def levels_of(values: NDArray[Any]) -> Levels:
    """The black and the white of the scale that the values fit, or else their own extremes."""
    if values.dtype == bool:
        return 0, 1
    floating, (low, high) = values.dtype.kind == "f", _extremes(values)
    sound_low, sound_high = sound_extremes(values)
    if floating and sound_low >= -_OVERSHOOT and sound_high <= 1 + _OVERSHOOT:
        return 0, 1
    if sound_low < 0 or sound_high > _WHITES[-1] or (floating and sound_high < _DIMMEST_BYTE):
        return (low, high) if high - low < 2 * (sound_high - sound_low) else (sound_low, sound_high)
    white = next(white for white in _WHITES if int(sound_high) <= white)
    return 0, white if floating else min(white, np.iinfo(values.dtype).max)


def sound_extremes(values: NDArray[Any]) -> Levels:
    """The lowest and the highest value, and 0, but for a sensor's faults: few, and each alone."""
    low = high = 0.0
    for strip in _strips(values):
        # The lesser of two neighbours is high only if both are.
        high = max(high, float(np.minimum(strip[:, 1:], strip[:, :-1]).max(initial=0)))
        low = min(low, float(np.maximum(strip[:, 1:], strip[:, :-1]).min(initial=0)))
    lone = [strip[(strip > high) | (strip < low)] for strip in _strips(values)]
    beyond = np.sort(np.concatenate(lone))
    faults = values.size // _PIXELS_PER_FAULT
    if len(beyond) > faults:
        low, high = min(low, float(beyond[faults])), max(high, float(beyond[-1 - faults]))
    return (low, high) if low < high else _extremes(values)


def to_bytes(values: NDArray[Any], levels: Levels) -> NDArray[np.uint8]:
    black, white = levels
    result, rows = np.empty(values.shape, np.uint8), _rows(values)
    for top in range(0, len(values), rows):
        with np.errstate(all="ignore"):
            scaled = (values[top : top + rows].astype(np.float32) - black) * (255 / (white - black))
        result[top : top + rows] = np.rint(np.nan_to_num(scaled).clip(0, 255))
    return result


def _extremes(values: NDArray[Any]) -> Levels:
    ends = [end for strip in _strips(values) for end in (float(strip.min()), float(strip.max()))]
    return min(0, *ends), max(0, *ends)


def _strips(values: NDArray[Any]) -> Iterator[NDArray[Any]]:
    """Some rows at a time, with 0 for what is not a finite number."""
    for top in range(0, len(values), rows := _rows(values)):
        strip = values[top : top + rows]
        yield np.where(np.isfinite(strip), strip, 0) if values.dtype.kind == "f" else strip


def _rows(values: NDArray[Any]) -> int:
    return max(_STRIP_SAMPLES // int(values[0].size), 1)
