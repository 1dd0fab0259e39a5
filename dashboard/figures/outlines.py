"""Smooth outlines of a picture's parts, as SVG paths."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray
from skimage.measure import find_contours

from nearsight.engine.opencv import cv2

Points = NDArray[np.floating[Any]]
_COARSEST = 14  # Cells across. With fewer steps than that, the parts are just large.
_FINEST = 1 / 190  # Of the longer side: about one pixel of the map that regions are found on.
_TOLERANCE = 0.15  # Pixels that a path may stray from the true outline.


def softness(labels: NDArray[Any]) -> float:
    """The blur, in pixels, that rounds off a stretched map's steps yet keeps a lone cell."""
    steps = np.diff(np.flatnonzero(np.diff(labels).any(axis=0)))
    steps = np.r_[steps, np.diff(np.flatnonzero(np.diff(labels, axis=0).any(axis=1)))]
    cell = min(np.median(steps) if len(steps) else 0, min(labels.shape) / _COARSEST)
    return float(max(0.4 * cell, _FINEST * max(labels.shape)))


def outlines(mask: NDArray[np.bool_], blur: float) -> list[Points]:
    """The closed curves around a mask, holes included, as (x, y) with pixel corners at integers."""
    if not mask.any():
        return []
    soft = cv2.GaussianBlur(mask.astype(np.float32), (0, 0), blur)
    level = min(0.5, 0.6 * float(soft.max()))  # So that a thin part does not vanish.
    curves = (it[:, ::-1] - 0.5 for it in find_contours(np.pad(soft, 1), level))
    return [cv2.approxPolyDP(it.astype(np.float32), _TOLERANCE, True)[:, 0] for it in curves]


def path(curves: Iterable[Points]) -> str:
    """It is to be filled by the even-odd rule."""
    return "".join("M" + " ".join(f"{it:.1f}" for it in curve.ravel()) + "Z" for curve in curves)
