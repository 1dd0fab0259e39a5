"""Lay two aligned pictures over each other, and see where their detail agrees.

Keypoints show that two pictures share something. Only the pixels between them show whether that is
the thing itself, or a logo, a toolbar or a printed form.
"""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from nearsight.engine.arrays import Array, Floats, Mask, Pixels, Singles
from nearsight.engine.keypoints.alignment import Alignment, Size
from nearsight.engine.opencv import cv2

_FAINTEST, _FAINT_SHARE = (
    1.2,
    0.25,
)  # Detail is fainter than neither: grey levels, and of the usual.
_FLOW = 144, 144  # Optical flow is found at this size, so it cannot make up fine detail.
_PLAIN = 12  # The rows or columns of a margin stay within so many grey levels.


def size_of(picture: Array) -> Size:
    return picture.shape[1], picture.shape[0]


def warped(picture: Array, homography: Floats, size: Size) -> Array:
    """A picture as an `Alignment`'s homography places it in a frame. Its edges are drawn out."""
    return cv2.warpPerspective(picture, _centred(homography), size, borderMode=cv2.BORDER_REPLICATE)


def warped_mask(mask: Mask, homography: Floats, size: Size) -> Mask:
    flags = cv2.INTER_NEAREST
    return cv2.warpPerspective(mask.view(np.uint8), _centred(homography), size, flags=flags) > 0


def _centred(homography: Floats) -> Floats:
    """For OpenCV, which has (0, 0) at the centre of the first pixel."""
    to_corner = np.array([(1, 0, 0.5), (0, 1, 0.5), (0, 0, 1)])
    return np.asarray(np.linalg.inv(to_corner) @ homography @ to_corner)


def within_margins(grey: Pixels) -> Mask:
    """All but the plain bars on opposite sides, as around a cover that was padded to a square."""
    inside, spans = np.zeros(grey.shape, bool), []
    for axis in 1, 0:
        busy = np.ptp(grey, axis=axis) > _PLAIN
        margin = int(min(busy.argmax(), busy[::-1].argmax()))
        spans.append(slice(margin, len(busy) - margin))
    inside[tuple(spans)] = True
    return inside


class Comparison(NamedTuple):
    """For each pixel of the overlap, about its neighbourhood."""

    likeness: Singles  # The correlation of the two pictures' detail.
    detailed: tuple[Mask, Mask]


@dataclass(frozen=True, eq=False)
class Overlay:
    """Two grey pictures in one frame, at the size of the one that shows the thing smaller.

    Attributes:
        greys: The query's pixels, and the other's.
        overlap: Where both have some, margins aside.
        matched: The convex hull of the inliers.
        shares: How much of the query, and of the other, the overlap is.
    """

    greys: tuple[Pixels, Pixels]
    overlap: Mask
    matched: Mask
    shares: tuple[float, float]

    @classmethod
    def of(cls, query: Pixels, other: Pixels, alignment: Alignment) -> "Overlay":
        alignment = alignment.resized(size_of(query), size_of(other))
        if alignment.scale <= 1:
            return cls._in_second(query, other, alignment)
        found = cls._in_second(other, query, alignment.reversed())
        return cls(found.greys[::-1], found.overlap, found.matched, found.shares[::-1])

    @classmethod
    def _in_second(cls, first: Pixels, second: Pixels, alignment: Alignment) -> "Overlay":
        shrunk = [max(round(it * alignment.scale), 1) for it in size_of(first)]
        first = np.asarray(cv2.resize(first, shrunk, interpolation=cv2.INTER_AREA))
        alignment = alignment.resized(size_of(first), size_of(second))
        ours, theirs, homography = (
            within_margins(first),
            within_margins(second),
            alignment.homography,
        )
        overlap = warped_mask(ours, homography, size_of(second)) & theirs
        back = warped_mask(overlap, np.linalg.inv(homography).astype(float), size_of(first))
        shares = float(back.sum() / ours.sum()), float(overlap.sum() / theirs.sum())
        hull = cv2.convexHull(alignment.points[1].astype(np.int32))
        matched = (cv2.fillConvexPoly(np.zeros_like(second), hull, [1]) > 0) & overlap
        x, y, width, height = cv2.boundingRect(overlap.view(np.uint8))
        part = np.s_[y : y + max(height, 1), x : x + max(width, 1)]
        greys = warped(first, homography, size_of(second))[part], second[part]
        return cls(greys, overlap[part], matched[part], shares)

    def bent(self) -> "Overlay":
        """With the query's pixels moved a little each, as the parts of a solid thing move."""
        ours, theirs = (
            _evened(cv2.resize(it, _FLOW, interpolation=cv2.INTER_AREA)) for it in self.greys
        )
        finder, size = (
            cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_FAST),
            size_of(self.overlap),
        )
        finder.setFinestScale(0)
        flow = cv2.resize(finder.calc(theirs, ours, np.zeros((*_FLOW, 2), np.float32)), size)
        places = np.indices(self.overlap.shape, np.float32)[::-1]
        x, y = (np.asarray(places[at] + flow[..., at] * size[at] / _FLOW[at]) for at in (0, 1))
        moved = cv2.remap(self.greys[0], x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
        return replace(self, greys=(np.asarray(moved), self.greys[1]))

    def compare(self, blur: float, window: int) -> Comparison:
        """Detail is what a `blur` of so many pixels keeps and one three times as wide does not."""
        inner = cv2.erode(self.overlap.view(np.uint8), np.ones((5, 5), np.uint8), borderValue=[0])
        a, b = (detail(it, blur) * inner for it in self.greys)
        aa, bb, ab = (cv2.blur(it, (window, window)) for it in (a * a, b * b, a * b))
        strengths = np.sqrt(np.maximum(aa, 1e-4)), np.sqrt(np.maximum(bb, 1e-4))
        ours, theirs = (self._detailed(it) & (inner > 0) for it in strengths)
        return Comparison(ab / (strengths[0] * strengths[1]), (ours, theirs))

    def _detailed(self, strengths: Singles) -> Mask:
        usual = float(np.percentile(strengths[self.overlap][::7], 90))
        return np.asarray(strengths > max(_FAINTEST, _FAINT_SHARE * usual))


def _evened(grey: Array) -> Pixels:
    """Of middling brightness and contrast, as optical flow takes the light to be the same."""
    mean, spread = (float(it[0, 0]) for it in cv2.meanStdDev(grey))
    gain = 50 / max(spread, 1)
    return np.asarray(cv2.addWeighted(grey, gain, grey, 0, 128 - gain * mean))


def detail(grey: Pixels, blur: float) -> Singles:
    values = grey.astype(np.float32)
    fine, coarse = (cv2.GaussianBlur(values, (0, 0), it) for it in (blur, 3 * blur))
    return np.asarray(fine - coarse)
