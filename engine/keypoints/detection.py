"""Find a picture's keypoints: SIFT (Lowe, 2004) with square roots of its histograms."""

import math

import numpy as np

from nearsight.engine.arrays import Array, Floats, Indices, Pixels, Singles
from nearsight.engine.keypoints.points import LONGEST_SIDE, Keypoints
from nearsight.engine.keypoints.vocabulary import vocabulary
from nearsight.engine.opencv import cv2

# SIFT doubles a picture before it starts. Twice these pixels matched no more views of an object.
STORED_PIXELS, STORED_POINTS = 56_000, 384
QUERY_PIXELS, QUERY_POINTS = 90_000, 800

_CONTRAST, _BLUR = 0.01, 1.3  # Below OpenCV's, so that a small or plain picture has enough points.
_MOST_GAIN = 4.0
_SPARE = 1.3  # So many times the wanted number are described, to choose from.
_CELLS = 6  # Along each side of the grid over which the points are spread.


def to_grey(picture: Pixels, most_pixels: int) -> Pixels:
    """RGB or grey pixels as grey ones, shrunk if there are too many."""
    grey = cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY) if picture.ndim == 3 else picture
    scale = min(math.sqrt(most_pixels / grey.size), LONGEST_SIDE / max(grey.shape))
    if scale >= 1:
        return np.asarray(grey)
    size = [max(round(side * scale), 1) for side in grey.shape[::-1]]
    return np.asarray(cv2.resize(grey, size, interpolation=cv2.INTER_AREA))


def root_sift(grey: Pixels, most: int) -> tuple[Floats, Singles]:
    """Rows of (x, y, size, angle, strength), and their descriptors of length 1."""
    darkest, lightest = int(grey.min()), int(grey.max())
    gain = min(255 / max(lightest - darkest, 1), _MOST_GAIN)
    stretched = cv2.convertScaleAbs(grey, alpha=gain, beta=-gain * darkest)
    sift = cv2.SIFT.create(most, contrastThreshold=_CONTRAST, sigma=_BLUR)
    points, counts = sift.detectAndCompute(stretched, None)
    if not points:
        return np.empty((0, 5)), np.empty((0, 128), np.float32)
    found = np.array([(*it.pt, it.size, math.radians(it.angle), it.response) for it in points])
    found[:, :2] += 0.25  # A pixel's centre is at 0.5, and SIFT's doubling has added 0.25.
    return found, np.sqrt(counts / np.maximum(counts.sum(axis=1, keepdims=True), 1))


def _best(found: Array, size: tuple[int, int], most: int) -> Indices:
    """Strong and large points first, but each counts for less the more its cell has already."""
    worth = found[:, 4] * np.sqrt(found[:, 2])
    cells = (found[:, :2] * _CELLS // size) @ (1, _CELLS)
    order = np.lexsort((*found.T[:4], -worth, cells))
    before = np.arange(len(order)) - np.searchsorted(cells[order], cells[order])
    return order[np.argsort(-worth[order] / np.sqrt(before + 2), kind="stable")[:most]]


def find_keypoints(
    picture: Pixels, most_pixels: int = STORED_PIXELS, most_points: int = STORED_POINTS
) -> Keypoints:
    """The keypoints of an RGB or grey picture, the best first. A blank picture has none.

    More pixels find finer detail, and take longer in proportion. More points find smaller parts.
    """
    grey, tables = to_grey(picture, most_pixels), vocabulary()
    size = grey.shape[1], grey.shape[0]
    found, descriptors = root_sift(grey, round(_SPARE * most_points))
    kept = _best(found, size, most_points)
    short = np.einsum("pd,ad->pa", descriptors[kept] - tables.mean, tables.axes)
    return Keypoints.of(found[kept, :2], found[kept, 2], found[kept, 3], short, size)
