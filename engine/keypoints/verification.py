"""Decide whether an alignment shows the same thing in two pictures.

The limits were set on photos of covers, and on the drawn pictures of the `objects` benchmark.
"""

import numpy as np

from nearsight.engine.arrays import Mask, Pixels
from nearsight.engine.keypoints.agreement import Overlay, within_margins
from nearsight.engine.keypoints.alignment import Alignment
from nearsight.engine.opencv import cv2

FEW = "too few points agree"
REPEATED = "the points lie on a repeated pattern"
PART = "they share only a small part, such as a logo or a heading"
ASIDE = "what they share is at the edge of the query"
UNLIKE = "much of what lies between the points differs"
FILLED_IN = "they have one layout, but some of the writing differs"

LEAST_EVIDENCE = 4.0  # Chance seldom gives more.
_DISTINCT = 0.2  # Evidence for each inlier.
_ALIKE, _ALIKE_INK = 0.55, 0.65  # Correlations.
_MOST_STRAY_INK = 10  # Pixels. A word is about a hundred.
_GLARE = 25  # Grey levels above most of the picture.


def _share(part: Mask, whole: Mask) -> float:
    return np.count_nonzero(part & whole) / max(np.count_nonzero(whole), 1)


def is_printed(grey: Pixels) -> bool:
    """Whether its detail is ink on an even ground, as in a document, a screenshot or a drawing.

    Around a stroke, most pixels are at one end of the range. In a photo, about a fifth are.
    """
    near = np.ones((9, 9), np.uint8)
    lightest, darkest = cv2.dilate(grey, near), cv2.erode(grey, near)
    ranges = lightest - darkest
    busy = ranges > max(20, 0.3 * np.percentile(ranges[::3, ::3], 98))
    ground = max(_share(gap <= ranges // 8, busy) for gap in (lightest - grey, grey - darkest))
    return ground > (0.3 if _share(ranges <= 2, within_margins(grey)) > 0.3 else 0.5)


def _stray_ink(overlay: Overlay) -> int:
    """How many pixels have fine detail that the other picture lacks, and not because of glare."""
    likeness, (ours, theirs) = overlay.compare(blur=0.6, window=7)
    stray = (ours | theirs) & (likeness < _ALIKE_INK)
    for grey in overlay.greys:
        stray &= cv2.blur(grey, (13, 13)) < np.percentile(grey[overlay.overlap], 70) + _GLARE
    return int(np.count_nonzero(stray))


def offset(alignment: Alignment) -> float:
    """How far the query's middle is outside the inliers, as a share of its width and height."""
    hull = cv2.convexHull((alignment.points[0] / alignment.sizes[0]).astype(np.float32))
    return max(-cv2.pointPolygonTest(hull, (0.5, 0.5), True), 0.0)


def objection(alignment: Alignment | None, query: Pixels, other: Pixels) -> str | None:
    """Why two grey pictures do not count as showing one thing, or `None` if they do.

    They can have any size. Some 400 pixels across are enough, and take about 3 ms.
    """
    if alignment is None or alignment.evidence < LEAST_EVIDENCE:
        return FEW
    if alignment.evidence < _DISTINCT * alignment.inliers:
        return REPEATED
    overlay = Overlay.of(query, other, alignment)
    if max(overlay.shares) < 0.4 or np.count_nonzero(overlay.overlap) < 400:
        return PART
    likeness, (ours, theirs) = overlay.compare(blur=1.2, window=13)
    detailed, alike = ours | theirs, likeness > _ALIKE
    overall, spread = _share(alike, detailed), _share(overlay.matched, overlay.overlap)
    if _share(alike, detailed & overlay.matched) < 0.7:
        return UNLIKE
    # A logo can be all the detail that two skies have, so the rest must then be shaded alike.
    samples = [it[overlay.overlap][None, ::5].copy() for it in overlay.greys]
    shading = cv2.matchTemplate(samples[0], samples[1], cv2.TM_CCOEFF_NORMED).item()
    if not (overall >= 0.6 and (spread >= 0.15 or shading >= 0.8)) and not (
        overall >= 0.4 and spread >= 0.25
    ):
        return PART
    # A photo of one cover may well have the next at its side.
    if offset(alignment) > 0.05 and (max(overlay.shares) < 0.9 or overall < 0.8):
        return ASIDE
    if (is_printed(query) or is_printed(other)) and _stray_ink(overlay) > _MOST_STRAY_INK:
        return FILLED_IN
    return None
