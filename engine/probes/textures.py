"""Oriented texture and local patterns at four scales, averaged over each part."""

import numpy as np

from nearsight.engine.arrays import Floats, Singles
from nearsight.engine.kernels.compiled import kernel
from nearsight.engine.segmentation.partition import Partition

SCALES = 4
_CHANNELS = 14
_FAINT = 1.5  # A gradient of this many units of L a pixel counts half towards orientation.


@kernel
def _halved(planes: Singles) -> Singles:
    """Blur with the binomial weights 1, 3, 3, 1 and keep every other pixel."""
    _, height, width = planes.shape
    out = np.zeros((3, (height + 1) // 2, (width + 1) // 2), np.float32)
    for k in range(3):
        for y in range(out.shape[1]):
            for x in range(out.shape[2]):
                for dy in range(-1, 3):
                    v, across = min(max(2 * y + dy, 0), height - 1), 0.0
                    for dx in range(-1, 3):
                        across += planes[k, v, min(max(2 * x + dx, 0), width - 1)] * (
                            3 if 0 <= dx <= 1 else 1
                        )
                    out[k, y, x] += across * (3 if 0 <= dy <= 1 else 1) / 64
    return out


@kernel
def _channels(padded: Singles, from_middle: tuple[Floats, Floats]) -> Singles:
    """Per-pixel values, in the order that `textures` names them. `padded` has a 1-pixel margin."""
    height, width = padded.shape[1] - 2, padded.shape[2] - 2
    out, slopes = np.zeros((height, width, _CHANNELS), np.float32), np.empty((3, 2))
    for y in range(height):
        for x in range(width):
            for k in range(3):  # Scharr's gradient.
                falling = padded[k, y + 2, x + 2] - padded[k, y, x]
                rising = padded[k, y, x + 2] - padded[k, y + 2, x]
                slopes[k, 0] = (
                    3 * (falling + rising) + 10 * (padded[k, y + 1, x + 2] - padded[k, y + 1, x])
                ) / 32
                slopes[k, 1] = (
                    3 * (falling - rising) + 10 * (padded[k, y + 2, x + 1] - padded[k, y, x + 1])
                ) / 32
            around, brighter, darker = 0.0, 0, 0
            for dy in range(3):
                for dx in range(3):
                    step = padded[0, y + dy, x + dx] - padded[0, y + 1, x + 1]
                    around, brighter, darker = (
                        around + step / 8,
                        brighter + (step > 1),
                        darker + (step < -1),
                    )
            gx, gy = slopes[0, 0], slopes[0, 1]
            energy = gx * gx + gy * gy + 1e-6
            slope = np.sqrt(energy)
            edge, cos, sin = (
                slope / (slope + _FAINT),
                (gx * gx - gy * gy) / energy,
                2 * gx * gy / energy,
            )
            colour = slopes[1, 0] ** 2 + slopes[1, 1] ** 2 + slopes[2, 0] ** 2 + slopes[2, 1] ** 2
            out[y, x, 0], out[y, x, 1], out[y, x, 2] = edge, edge * cos, edge * sin
            out[y, x, 3] = edge * (cos * cos - sin * sin)
            out[y, x, 4] = edge * ((1 + cos) / 2) ** 8
            out[y, x, 5] = edge * sin * from_middle[1][x]
            out[y, x, 6] = edge * sin * from_middle[1][x] * from_middle[0][y]
            out[y, x, 7], out[y, x, 8], out[y, x, 9] = slope, np.sqrt(colour), abs(around)
            out[y, x, 10], out[y, x, 11], out[y, x, 12] = (
                around / (abs(around) + 1),
                brighter >= 7,
                darker >= 7,
            )
    for y in range(height):
        for x in range(width):
            cos = sin = 0.0
            for dy in range(-1, 2):
                for dx in range(-1, 2):
                    v, u = min(max(y + dy, 0), height - 1), min(max(x + dx, 0), width - 1)
                    cos, sin = cos + out[v, u, 1], sin + out[v, u, 2]
            out[y, x, 13] = np.sqrt(cos * cos + sin * sin) / 9
    return out


def offsets(length: int) -> Floats:
    """Each pixel's place along a side, from −0.5 to 0.5."""
    return (np.arange(length) + 0.5) / length - 0.5


def textures(parts: Partition) -> dict[str, Floats]:
    """Values by name. A name ends in its scale in pixels: 1, 2, 4 or 8."""
    values: dict[str, Floats] = {}
    planes = parts.lab
    for halvings in range(SCALES):
        planes = _halved(planes) if halvings else planes
        sides = np.tanh(8 * offsets(planes.shape[1])), np.tanh(8 * offsets(planes.shape[2]))
        channels = _channels(np.pad(planes, ((0, 0), (1, 1), (1, 1)), mode="edge"), sides)
        (
            edge,
            cos,
            _,
            square,
            vertical,
            slant,
            ring,
            slope,
            colour,
            spots,
            skew,
            dark,
            light,
            straight,
        ) = parts.mean(channels, halvings).T
        edge = edge + 0.1  # So that a flat part has no orientation.
        at_this_scale = {
            "contrast": np.log(slope + 0.5),
            "colour-contrast": np.log(colour + 0.3),
            "upright": cos / edge,
            "square": square / edge,
            "vertical": np.sqrt(vertical / edge),
            "straight": straight / edge,
            "slant": slant / edge,
            "ring": ring / edge,
            "grain": np.log((spots + 0.3) / (slope + 0.5)),
            "skew": skew,
            "dark-spots": np.sqrt(dark),
            "light-spots": np.sqrt(light),
        }
        values |= {f"{name}-{2**halvings}": value for name, value in at_this_scale.items()}
    return values
