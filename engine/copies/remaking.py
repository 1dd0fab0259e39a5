"""Make one picture from another, the way that a program may have: trimmed, resampled, softened."""

from collections.abc import Callable
from functools import partial

import numpy as np
from PIL import Image
from scipy.optimize import lsq_linear

from nearsight.engine.arrays import Floats, Singles
from nearsight.engine.copies.alignment import smooth
from nearsight.engine.copies.compression import Version
from nearsight.engine.opencv import cv2

WidthHeight = tuple[int, int]
Bounds = tuple[float, float, float, float]
Resampler = Callable[[Image.Image, WidthHeight, Bounds], Image.Image]

_SAMPLE = 192  # Choices are made on a square of this side, where the detail is richest.
_BLOCK = 16  # The sample starts on JPEG's grid.
# A mix of these Gaussians stands for any kernel, from mild sharpening to a sixfold enlargement.
_BLURS, _WEIGHTS = np.array([0.7, 1.4, 2.8]), ([-1, -0.5, 0], 1.5)
_CLEARLY_BETTER, _EXACT = 0.8, 0.1  # Shares of the error that is left otherwise.
_GAMMA = 2.2
_LIGHT = ((np.arange(256) / 255) ** _GAMMA).tolist()


def _filtered(
    kind: Image.Resampling, image: Image.Image, size: WidthHeight, box: Bounds
) -> Image.Image:
    return image.resize(size, kind, box)


def _unfiltered(kind: int, image: Image.Image, size: WidthHeight, box: Bounds) -> Image.Image:
    """Interpolation with no averaging, as in OpenCV and on graphics cards. It drops thin lines."""
    scale = np.subtract(box[2:], box[:2]) / size
    matrix = np.column_stack([np.diag(scale), box[:2] + scale / 2 - 0.5])
    flags, border = kind | cv2.WARP_INVERSE_MAP, cv2.BORDER_REPLICATE
    return Image.fromarray(cv2.warpAffine(np.asarray(image), matrix, size, None, flags, border))


def _in_linear_light(
    kind: Image.Resampling, image: Image.Image, size: WidthHeight, box: Bounds
) -> Image.Image:
    """It makes dark strokes thinner, and light ones bolder."""
    bands = []
    for band in image.split():
        light = np.asarray(band.point(_LIGHT, "F").resize(size, kind, box))
        bands.append(Image.fromarray(cv2.convertScaleAbs(light.clip(0) ** (1 / _GAMMA), alpha=255)))
    return Image.merge(image.mode, bands)


_FILTERS = ("LANCZOS", "BICUBIC", "BILINEAR", "HAMMING", "BOX", "NEAREST")
_RESAMPLERS: list[Resampler] = [
    *(partial(_filtered, Image.Resampling[name]) for name in _FILTERS),
    *(partial(_unfiltered, kind) for kind in (cv2.INTER_LINEAR, cv2.INTER_CUBIC)),
    *(partial(_in_linear_light, Image.Resampling[name]) for name in ("LANCZOS", "BOX")),
]


def grey(image: Image.Image) -> Singles:
    return np.asarray(image.convert("L"), np.float32)


class Remake:
    """The likeliest way from `source` to a target, the `copy`, which lies at `place` in it.

    `made` and `wanted` are samples of the result and of the target. `blur` is how much softer the
    target is than a sharp resampling, as a variance in its pixels. If `quick`, only one
    resampler is tried.
    """

    def __init__(self, source: Image.Image, copy: Version, place: Floats, quick: bool) -> None:
        target = copy.image
        start = place[:2] * source.size
        self._scale = (place[2:] - place[:2]) * source.size / target.size
        low = np.maximum(np.ceil(-start / self._scale - 0.01), 0)
        high = np.minimum(np.floor((source.size - start) / self._scale + 0.01), target.size)
        self._source, self._start = source, start + low * self._scale
        self._target, self._shared = target, np.concatenate([low, high])
        # Whatever made a trimmed target saw nothing beyond its edges.
        edges = (start + self._scale * [low, high]).round(4)
        self._reach = np.clip([np.floor(edges[0]), np.ceil(edges[1])], 0, source.size)
        self.resampled = not np.allclose([*self._scale, *start], [1, 1, *start.round()], atol=1e-4)

        size = np.minimum(high - low, _SAMPLE).astype(int)
        corner = np.clip(_richest(target) - low - size / 2, 0, high - low - size)
        corner -= corner % _BLOCK
        self.wanted = target.crop((*low + corner, *low + corner + size))
        resamplers = _RESAMPLERS if self.resampled and not quick else _RESAMPLERS[:1]
        tries = [self._part(it, corner, self.wanted.size) for it in resamplers]
        greys, wanted = [grey(it) for it in tries], grey(self.wanted)
        gaps = np.array([smooth(it - wanted, 0.7).var() for it in greys])
        # Rough compression favours a soft resampler, unless repeating it gives the very pixels.
        saved = (grey(copy.compression.apply(it)) for it in tries)
        repeated = np.array([smooth(it - wanted, 0.7).var() for it in saved])
        exact = repeated.min() < _EXACT * gaps.min()
        best = int((repeated if exact else gaps).argmin())
        self._resampler = resamplers[best]
        self._kernel = None if exact else _softening(greys[best], wanted)
        self.made = self._softened(tries[best])
        self.blur = float(_blur_weights(greys[0], wanted)[0] @ _BLURS**2)

    def whole(self) -> tuple[Image.Image, Image.Image]:
        """The result and the target, as far as both reach."""
        wanted = _cropped(self._target, self._shared)
        return self._softened(self._part(self._resampler, np.zeros(2), wanted.size)), wanted

    def _part(self, resample: Resampler, corner: Floats, size: WidthHeight) -> Image.Image:
        box = np.clip(self._start + self._scale * [corner, corner + size], *self._reach)
        margin = np.array([[-4], [4]]) * np.maximum(self._scale, 1)
        around = np.clip(np.rint(box + margin), *self._reach)
        part = _cropped(self._source, around.ravel())  # Some resamplers work on all they get.
        return resample(part, size, tuple((box - around[0]).ravel().round(6).tolist()))

    def _softened(self, image: Image.Image) -> Image.Image:
        if self._kernel is None:
            return image
        return Image.fromarray(cv2.filter2D(np.asarray(image), -1, self._kernel))


def _cropped(image: Image.Image, box: Floats) -> Image.Image:
    return image if (box == (0, 0, *image.size)).all() else image.crop(tuple(box))


def _richest(image: Image.Image) -> Floats:
    """The centre of the sample with the most detail."""
    pixels = np.asarray(image.convert("L"))
    edges = cv2.morphologyEx(pixels, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8))
    cells = -(-4 * np.array(image.size) // _SAMPLE)
    detail = cv2.resize(edges, cells.tolist(), interpolation=cv2.INTER_AREA).astype(np.float32)
    return np.asarray((np.array(cv2.minMaxLoc(smooth(detail**2))[3]) + 0.5) * image.size / cells)


def _blur_weights(made: Singles, wanted: Singles) -> tuple[Floats, bool]:
    """How much of each Gaussian brings `made` nearest to `wanted`, and whether that is a gain."""
    before, gap = smooth(made), smooth(wanted - made)[::2, ::2].ravel()
    changes = np.column_stack([(smooth(before, it) - before)[::2, ::2].ravel() for it in _BLURS])
    weights = lsq_linear(changes, gap, _WEIGHTS, "bvls").x
    return weights, bool(np.std(gap - changes @ weights) < _CLEARLY_BETTER * np.std(gap))


def _softening(made: Singles, wanted: Singles) -> Singles | None:
    weights, helps = _blur_weights(made, wanted)
    point = np.pad(np.ones((1, 1), np.float32), 9)
    changes = np.dstack([smooth(point, it) - point for it in _BLURS])
    return (point + changes @ weights).astype(np.float32) if helps else None
