"""Decide whether an alignment shows the same thing in two pictures.

The limits were set on photos of covers, and on the drawn pictures of the `objects` benchmark.
"""

from typing import NamedTuple

import numpy as np

from nearsight.engine.arrays import Mask, Pixels
from nearsight.engine.keypoints.agreement import Overlay, detail, within_margins
from nearsight.engine.keypoints.alignment import Alignment
from nearsight.engine.keypoints.detection import to_grey
from nearsight.engine.opencv import cv2

FEW = "too few points agree"
REPEATED = "the points lie on a repeated pattern"
PART = "they share only a small part, such as a logo or a heading"
ASIDE = "what they share is at the edge of the query"
UNLIKE = "much of what lies between the points differs"
FILLED_IN = "they have one layout, but some of the writing differs"

LEAST_EVIDENCE = 4.0  # Chance seldom gives more.
_DISTINCT = 0.7  # Evidence for each inlier. Letters and patterns give less.
_REPEAT = 0.3  # How far a peak of correlation stands above its surroundings.
_LEAST_OVERLAP, _FEWEST_PIXELS = 0.4, 400  # The first is a share of either picture.
_CENTRAL = 0.05
_UNRELATED, _ALIKE, _ALIKE_INK = 0.3, 0.55, 0.75  # Correlations.
_MOST_STRAY_INK = 20  # Pixels. A word on a page is over a hundred.
_GLARE = 25  # Grey levels above most of the picture.


def _share(part: Mask, whole: Mask) -> float:
    return int(np.count_nonzero(part & whole)) / max(int(np.count_nonzero(whole)), 1)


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


def _repeats(grey: Pixels) -> bool:
    """Whether the picture's middle is found again at some distance, as text's is not."""
    values = detail(to_grey(grey, 40_000), 1.0)
    top, left = (round(0.3 * it) for it in values.shape)
    middle = values[top : len(values) - top, left : values.shape[1] - left]
    likeness = cv2.matchTemplate(values, middle, cv2.TM_CCOEFF_NORMED)
    # Ruled lines are found again too, but all along a ridge.
    ring = cv2.circle(np.zeros((7, 7), np.uint8), (3, 3), 3, [1], lineType=cv2.LINE_4)
    peaks = likeness - cv2.dilate(likeness, ring).clip(min=0)
    return bool(cv2.circle(peaks, (left, top), 4, [0], -1).max() > _REPEAT)


def _stray_ink(overlay: Overlay) -> int:
    """How many pixels have fine detail that the other picture lacks, and not because of glare."""
    likeness, (ours, theirs) = overlay.compare(blur=0.8, window=9)
    inner = cv2.erode(overlay.overlap.view(np.uint8), np.ones((13, 13), np.uint8), borderValue=[0])
    stray = (ours | theirs) & (likeness < _ALIKE_INK) & (inner > 0)
    for grey in overlay.greys:
        stray &= cv2.blur(grey, (13, 13)) < np.percentile(grey[overlay.overlap], 70) + _GLARE
    return int(np.count_nonzero(stray))


def offset(alignment: Alignment) -> float:
    """How far the query's middle is outside the inliers, as a share of its width and height."""
    hull = cv2.convexHull((alignment.points[0] / alignment.sizes[0]).astype(np.float32))
    return max(-cv2.pointPolygonTest(hull, (0.5, 0.5), True), 0.0)


class _Shares(NamedTuple):
    overall: float  # Of the detail in the overlap, how much agrees.
    inside: float  # The same within the inliers' hull.
    conflict: float  # Of that hull or of the middle, how much has other detail in each picture.

    @classmethod
    def of(cls, overlay: Overlay, blur: float, window: int) -> "_Shares":
        likeness, (ours, theirs) = overlay.compare(blur, window)
        detailed, alike = ours | theirs, likeness > _ALIKE
        clashing = ours & theirs & (likeness < _UNRELATED)
        middle = clashing[tuple(slice(it // 3, it - it // 3) for it in clashing.shape)]
        conflict = max(_share(clashing, overlay.matched), float(middle.mean()) / 2)
        return cls(_share(alike, detailed), _share(alike, detailed & overlay.matched), conflict)


def _shaded_alike(overlay: Overlay) -> bool:
    ours, theirs = (it[overlay.overlap][None, ::5].copy() for it in overlay.greys)
    return bool(cv2.matchTemplate(ours, theirs, cv2.TM_CCOEFF_NORMED).item() >= 0.8)


def _as_flat(overlay: Overlay, central: bool) -> str | None:
    """The objection to one flat thing, which fills the overlap or lies before other scenery."""
    overall, inside, conflict = _Shares.of(overlay, blur=1.2, window=13)
    spread = _share(overlay.matched, overlay.overlap)
    # A logo can be all the detail that two skies have.
    fills = overall >= 0.6 and (spread >= 0.15 or _shaded_alike(overlay))
    if not fills and (overall < 0.4 or spread < 0.25):
        return PART if inside >= 0.7 else UNLIKE
    if inside < 0.7 or conflict > 0.15:
        return UNLIKE
    # A photo of one cover may well have the next at its side.
    return None if central or (max(overlay.shares) >= 0.9 and overall >= 0.8) else ASIDE


def _fits_as_solid(overlay: Overlay) -> bool:
    """Bending also helps unrelated pictures a little, so more is asked."""
    overall, inside, conflict = _Shares.of(overlay.bent(), blur=1.5, window=17)
    spread = _share(overlay.matched, overlay.overlap)
    fills = overall >= 0.6 and (spread >= 0.15 or _shaded_alike(overlay))
    return fills and inside >= 0.85 and conflict <= 0.1


def objection(alignment: Alignment | None, query: Pixels, other: Pixels) -> str | None:
    """Why two grey pictures do not count as showing one thing, or `None` if they do.

    They can have any size. Some 400 pixels across are enough, and take a few milliseconds.
    """
    if alignment is None or alignment.evidence < LEAST_EVIDENCE:
        return FEW
    if alignment.evidence < _DISTINCT * alignment.inliers and (_repeats(query) or _repeats(other)):
        return REPEATED
    overlay = Overlay.of(query, other, alignment)
    if max(overlay.shares) < _LEAST_OVERLAP or np.count_nonzero(overlay.overlap) < _FEWEST_PIXELS:
        return PART
    central, printed = offset(alignment) <= _CENTRAL, is_printed(query) or is_printed(other)
    if found := _as_flat(overlay, central):
        solid = central and not printed and alignment.evidence >= 2 * LEAST_EVIDENCE
        return None if solid and _fits_as_solid(overlay) else found
    return FILLED_IN if printed and _stray_ink(overlay) > _MOST_STRAY_INK else None
