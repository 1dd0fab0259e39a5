"""Lay one picture over another, allow for their tones, and see what still differs."""

from dataclasses import dataclass

import numpy as np

from nearsight.engine.arrays import Array, Floats, Mask, Pixels, Singles
from nearsight.engine.keypoints.agreement import size_of, warped, warped_mask
from nearsight.engine.opencv import cv2

_LEVELS = 26  # Differences of fewer levels are put down to compression.
_TIMES_THE_USUAL = 5
_SAMPLES = 3000
_NEAR = np.ones((3, 3), np.uint8)


def in_pixels(placement: Floats, first: Array, second: Array) -> Floats:
    """A homography between two unit squares, for pictures of these sizes."""
    return np.asarray(np.diag([*size_of(second), 1]) @ placement / [*size_of(first), 1])


def in_shares(homography: Floats, first: tuple[int, int], second: tuple[int, int]) -> Floats:
    """The reverse of `in_pixels`, given the two frames' widths and heights."""
    return np.asarray(homography * [*first, 1] / np.array([*second, 1])[:, None])


@dataclass(frozen=True, eq=False)
class Changes:
    """Two pictures in the frame of the second, each with no more detail than the other has.

    Attributes:
        first: Its pixels, moved onto the second's.
        second: The second's.
        overlap: Where both have some.
        changed: Where they differ, whatever was done to their tones.
    """

    first: Pixels
    second: Pixels
    overlap: Mask
    changed: Mask

    @classmethod
    def of(cls, first: Pixels, second: Pixels, placement: Floats) -> "Changes":
        """`placement` takes the unit square of the first to that of the second."""
        homography = in_pixels(placement, first, second)
        overlap = warped_mask(np.ones(first.shape[:2], bool), homography, size_of(second))
        scale = magnification(homography, overlap)
        first, second = _shrunk(first, scale), _softened(second, scale)
        moved = warped(first, in_pixels(placement, first, second), size_of(second))
        inner = cv2.erode(overlap.view(np.uint8), _NEAR, iterations=3, borderValue=[0]) > 0
        return cls(moved, second, overlap, _changed(moved, second, inner))


def refined(first: Pixels, second: Pixels, placement: Floats) -> Floats:
    """A placement that was found on thumbnails, made good to a pixel of these larger pictures."""
    whole = np.ones(first.shape[:2], bool)
    homography = in_pixels(placement, first, second)
    overlap = warped_mask(whole, homography, size_of(second))
    first = _shrunk(first, magnification(homography, overlap))
    moved = warped(first, in_pixels(placement, first, second), size_of(second))
    greys = [cv2.cvtColor(it, cv2.COLOR_RGB2GRAY) for it in (second, moved)]
    start, until = (
        np.eye(3, dtype=np.float32),
        (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 12, 1e-4),
    )
    try:
        _, back = cv2.findTransformECC(
            greys[0], greys[1], start, cv2.MOTION_HOMOGRAPHY, until, overlap.view(np.uint8), 5
        )
    except cv2.error:  # It does not converge.
        return placement
    return np.asarray(
        in_shares(np.linalg.inv(back).astype(float), size_of(second), size_of(second)) @ placement
    )


def magnification(homography: Floats, overlap: Mask) -> float:
    """How many times as long things are after it, in the middle of the `overlap` there."""
    moments = cv2.moments(overlap.view(np.uint8))
    middle = np.array([moments["m10"], moments["m01"], moments["m00"]]) + 1e-9
    back = np.linalg.inv(homography)
    depth = back[2] @ middle / middle[2]
    return float(np.sqrt(abs(depth**3 / np.linalg.det(back))))


def _shrunk(picture: Pixels, scale: float) -> Pixels:
    size = [max(round(side * min(scale, 1)), 1) for side in size_of(picture)]
    return np.asarray(cv2.resize(picture, size, interpolation=cv2.INTER_AREA))


def _softened(picture: Pixels, scale: float) -> Pixels:
    return np.asarray(cv2.resize(_shrunk(picture, 1 / scale), size_of(picture)))


def _changed(first: Pixels, second: Pixels, inner: Mask) -> Mask:
    """Grey loses colours and brightening loses highlights, so tones are matched both ways."""
    if np.count_nonzero(inner) < 100:
        return np.zeros_like(inner)
    a, b = (np.asarray(cv2.GaussianBlur(it, (0, 0), 0.7), np.uint8) for it in (first, second))
    gaps = min(_gaps(a, b, inner), _gaps(b, a, inner), key=lambda it: it[inner].mean())
    limit = max(_LEVELS, _TIMES_THE_USUAL * np.percentile(gaps[inner][::5], 75))
    marked = ((gaps > limit) & inner).view(np.uint8)
    return np.asarray((cv2.boxFilter(marked, -1, (5, 5), normalize=False) >= 3) & (marked > 0))


def _gaps(source: Pixels, target: Pixels, inner: Mask) -> Pixels:
    """By how many levels each lies outside what the other has within a pixel."""
    made = _retoned(source, target, inner)
    gaps = [
        cv2.max(
            cv2.subtract(one, cv2.dilate(other, _NEAR)), cv2.subtract(cv2.erode(other, _NEAR), one)
        )
        for one, other in ((made, target), (target, made))
    ]
    red, green, blue = cv2.split(cv2.max(*gaps))
    return np.asarray(np.maximum(np.maximum(red, green), blue))


def _retoned(source: Pixels, target: Pixels, inner: Mask) -> Pixels:
    """The source after the curves, mixing of colours and uneven light that fit the target best."""
    terms = _terms(source)
    chosen = np.flatnonzero(inner)
    chosen = chosen[:: len(chosen) // _SAMPLES + 1]
    known, wanted = terms[:, chosen].astype(float), target.reshape(-1, 3)[chosen].astype(float)
    weights = np.ones(len(chosen))
    for _ in range(4):  # What has changed gets less and less say.
        weighted = known * weights
        square = np.einsum("an,bn->ab", weighted, known) + 1e-3 * np.eye(len(known))
        fit = np.linalg.solve(square, np.einsum("an,nc->ac", weighted, wanted))
        misses = np.abs(np.einsum("an,ac->nc", known, fit) - wanted).max(axis=1)
        weights = 1 / (1 + (misses / (np.median(misses) + 1)) ** 2)
    made = cv2.gemm(terms, fit.astype(np.float32), 1, np.empty(0), 0, flags=cv2.GEMM_1_T)
    return np.asarray(made.clip(0, 255).astype(np.uint8).reshape(target.shape))


def _terms(picture: Pixels) -> Singles:
    height, width, _ = picture.shape
    colours = np.ascontiguousarray(picture.reshape(-1, 3).T, np.float32) / 255
    y, x = np.indices((height, width), np.float32).reshape(2, -1) / max(height, width)
    grey = colours.mean(axis=0)
    light = [x * grey, y * grey, x * y * grey, np.ones_like(x)]
    return np.vstack([colours, colours**2, colours**2 * colours, *light])
