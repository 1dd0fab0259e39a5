"""Tell an edited picture from a different one that has been put at its name.

Colours and tones may change freely, so only the pattern of edges in the two thumbnails counts. The
new one is turned, flipped, scaled and shifted over the old one until that pattern fits. Pages of
text are held to more, since two invoices may differ in one digit.
"""

from collections.abc import Iterator

import numpy as np

from nearsight.engine.arrays import Pixels, Singles
from nearsight.engine.opencv import cv2

_LARGEST_SIDE, _SMALLEST_SIDE = 96, 32
_SCALES = np.geomspace(1, 0.5, 24)  # A crop keeps at least half of the width or of the height.
_TILTS = (0, 3, -3, 6, -6)  # Degrees by which it may have been straightened.
_MARGIN = 0.06  # Left off the inner picture, so that it can be shifted even at full size.
_GRAIN = 2.0  # In grey levels. Fainter detail is not brought up, as compression changes it.
# The correlation that a fit needs. A crop has many more chances to fit by luck. Of neighbouring
# pictures in six public sets, hardly any reach these, and nearly all generated edits do.
_WHOLE, _CROPPED = 0.65, 0.8
# A page is mostly flat, with many separate marks. No mark may change by much of its depth.
_PAPER_SHARE, _PAPER_TONES = 0.65, 6
# One with panels or shadows is flat only within patches. So is much of a photo.
_PATCH, _PATCHES_SHARE = 31, 0.8
_FEWEST_MARKS, _MARK_DEPTH, _CHANGED_MARK = 6, 60, 0.2


def shows_the_same(before: Pixels, after: Pixels) -> bool:
    """Whether one thumbnail is the other with new tones, a new size, a crop or a small addition."""
    a, b = (it.astype(np.float32) for it in (before, after))
    greys = a.mean(axis=2), b.mean(axis=2)
    if is_page(before):
        return any(_is_same_page(greys[0], it) for it in _turns(greys[1]))
    return any(it > _WHOLE for pair in ((a, b), greys) for it in _whole_fits(*pair)) or any(
        it > _CROPPED
        for tilted in (_tilted(b, degrees) for degrees in _TILTS)
        for pair in ((a, tilted), (tilted, a))
        for it in _cropped_fits(*pair)
    )


def _turns(picture: Singles) -> Iterator[Singles]:
    return (
        np.rot90(it, quarters) for it in (picture, picture.swapaxes(0, 1)) for quarters in range(4)
    )


def _tilted(picture: Singles, degrees: float) -> Singles:
    height, width = picture.shape[:2]
    turn = cv2.getRotationMatrix2D((width / 2, height / 2), degrees, 1)
    tilted = cv2.warpAffine(picture, turn, (width, height), borderMode=cv2.BORDER_REFLECT)
    return np.asarray(tilted, np.float32)


def _resized(picture: Singles, height: int, width: int) -> Singles:
    small = cv2.resize(picture, (int(width), int(height)), interpolation=cv2.INTER_AREA)
    return np.asarray(small, np.float32)


def _blurred(picture: Singles, sigma: float) -> Singles:
    return np.asarray(cv2.GaussianBlur(picture, (0, 0), sigma), np.float32)


def is_page(thumbnail: Pixels) -> bool:
    """Whether it is like a scan or a screenshot, whose layout many others share."""
    grey = thumbnail.mean(axis=2)
    whole, patches = np.median(grey), cv2.medianBlur(grey.astype(np.uint8), _PATCH)
    return _is_marked(grey - whole, _PAPER_SHARE) or _is_marked(grey - patches, _PATCHES_SHARE)


def _is_marked(from_paper: Singles, flat_share: float) -> bool:
    apart = np.abs(from_paper)
    marks, _ = cv2.connectedComponents((apart > _MARK_DEPTH).astype(np.uint8))
    return bool(np.mean(apart < _PAPER_TONES) > flat_share and marks > _FEWEST_MARKS)


def _is_same_page(a: Singles, b: Singles) -> bool:
    shape = np.minimum(a.shape, b.shape)
    a, b = (_blurred(_resized(it, *shape), 0.7) for it in (a, b))
    tones = np.vander(b.ravel() / 255, 4)  # A smooth curve, as brightness or contrast would give.
    left = a.ravel() - tones @ np.linalg.lstsq(tones, a.ravel())[0]
    return bool(np.abs(left).max() < _CHANGED_MARK * np.ptp(a))


def _side(a: Singles, b: Singles) -> int:
    """At their own size, small pictures would be compared by their compression's blocks."""
    half = min(max(it.shape[:2]) for it in (a, b)) // 2
    return int(np.clip(half, _SMALLEST_SIDE, _LARGEST_SIDE))


def _whole_fits(a: Singles, b: Singles) -> Iterator[float]:
    side = _side(a, b)
    a, b = (_edges(it, side, side) for it in (a, b))
    return (abs(_fit(a, turned)) for turned in _turns(b))  # A negative is an edit too.


def _cropped_fits(outer: Singles, inner: Singles) -> Iterator[float]:
    side = _side(outer, inner)
    size = np.array(outer.shape[:2]) * side / max(outer.shape[:2])
    largest = np.array(inner.shape[:2]) * min(size / inner.shape[:2])
    edges = _edges(outer, *np.ceil(size).astype(int))
    for scale in _SCALES:
        height, width = np.round(largest * scale).astype(int)
        if min(height, width) >= max(side // 4, _SMALLEST_SIDE // 2):
            top, left = round(height * _MARGIN), round(width * _MARGIN)
            yield _fit(edges, _edges(inner, height, width)[top:-top, left:-left])


def _edges(picture: Singles, height: int, width: int) -> Singles:
    """Detail with its contrast evened out, so that no one strong edge or caption decides."""
    small = _resized(picture, height, width)
    detail = _blurred(small, 0.8) - _blurred(small, 2)
    detail = np.atleast_3d(detail)
    contrast = np.sqrt(_blurred(np.einsum("yxc,yxc->yx", detail, detail) / detail.shape[2], 4))
    return np.asarray(detail / (contrast[..., None] + _GRAIN), np.float32)


def _fit(edges: Singles, part: Singles) -> float:
    """The highest correlation at any shift. A blank picture fits nothing."""
    if min(edges.std(), part.std()) < 0.02:
        return 0.0
    return float(cv2.matchTemplate(edges, np.ascontiguousarray(part), cv2.TM_CCOEFF_NORMED).max())
