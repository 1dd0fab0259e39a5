"""Choose what shows through a picture's transparent parts."""

import numpy as np
from PIL import Image

WHITE = 255
DARK = 64  # Not black, so that a drawing's black parts show too.
_LIGHT = 200  # A colour with no channel below this hardly shows on white.
_SAMPLE_SIDE = 1024
_LEAST_CLEAR = 0.05  # Less than this is the rounded corners of a picture, not a drawing's ground.
_LEAST_LIGHT = 0.25  # Less than this is the pale fringe of a dark cut-out.


def backdrop(image: Image.Image) -> int:
    """The grey to put behind an image: white, unless most of its outline would vanish on white."""
    if not image.has_transparency_data or image.mode.startswith("I"):
        return WHITE
    size = min(image.width, _SAMPLE_SIDE), min(image.height, _SAMPLE_SIDE)
    sample = image.resize(size, Image.Resampling.NEAREST).convert("RGBA")
    red, green, blue, alpha = map(np.asarray, sample.split())
    ink = int(alpha.sum())
    if ink > (1 - _LEAST_CLEAR) * 255 * alpha.size:
        return WHITE
    light = np.minimum(np.minimum(red, green), blue) >= _LIGHT
    if alpha[light].sum() <= _LEAST_LIGHT * ink:
        return WHITE
    lead = 0  # Of the light outline over the rest. An edge has the colour of its more opaque side.
    for opacity, is_light in ((alpha, light), (alpha.T, light.T)):
        step = np.diff(opacity.astype(np.int16))
        vote = np.where(np.where(step > 0, is_light[:, 1:], is_light[:, :-1]), 1, -1)
        lead += int((vote * np.abs(step)).sum())
    return DARK if lead > 0 else WHITE


def unmultiplied(image: Image.Image) -> Image.Image:
    """The true colours of an image that holds them multiplied by its alpha."""
    multiplied = Image.frombytes(image.mode.replace("A", "a"), image.size, image.tobytes())
    return multiplied.convert(image.mode)
