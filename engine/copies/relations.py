"""Decide whether one picture is an edit of another, and name the edit."""

from typing import NamedTuple

import numpy as np

from nearsight.engine.arrays import Floats, Mask, Pixels
from nearsight.engine.copies.changes import Changes, in_pixels, refined
from nearsight.engine.keypoints.agreement import Overlay, size_of, warped_mask
from nearsight.engine.keypoints.alignment import Alignment
from nearsight.engine.keypoints.verification import is_printed
from nearsight.engine.opencv import cv2

BURST, FORM, ALMOST = "burst", "same form", "almost the same"

_ALIKE = 0.55  # The correlation at which a patch of detail agrees.
_AGREEING = 0.6  # The share of the detail that must.
_HELD, _SHARED = 0.8, 0.55  # The overlap's share of one of the two, or else of both.
_LEAST_OVERLAP, _LEAST_DETAIL = 1000, 300  # Pixels.
_LEFT_OVER = 0.04  # A smaller share outside the overlap may be an error of the alignment.
_SQUARE = 1.5  # Degrees from a right angle that count as none.
_ASKEW = 0.012  # Of the diagonal: how far perspective must move a corner.
_PLAIN, _MARKED = 0.12, 0.002  # Shares: of a border that has detail, and of what has changed.
_LUMA = 0.299, 0.587, 0.114
_CORNERS = np.array([(0, 0), (1, 0), (1, 1), (0, 1)], float)


class Relation(NamedTuple):
    """`names` say what was done to the first picture or, if it is `reversed`, to the second."""

    names: list[str]
    reversed: bool
    likeness: float


class _Clue(NamedTuple):
    name: str
    edited: int | None = None  # Which of the two it points to.


def relate(first: Pixels, second: Pixels, placement: Floats) -> Relation | None:
    """How two RGB pictures of some 400 pixels are related, given where one lies in the other."""
    pictures, homography = (first, second), in_pixels(placement, first, second)
    if (likeness := _likeness(pictures, homography)) < _AGREEING:
        return None
    changes = Changes.of(first, second, placement)
    if _mark_clues(changes):  # An alignment that is off by a pixel or two leaves marks as well.
        changes = Changes.of(first, second, refined(first, second, placement))
    inside = warped_mask(np.ones(second.shape[:2], bool), _back(homography), size_of(first))
    shape = _shape_clues(pictures, homography, (inside, changes.overlap))
    marks, tones = _mark_clues(changes), _tone_clues(changes)
    found = {it.name for it in [*shape, *marks]}
    slight = min(inside.mean(), changes.overlap.mean()) > _HELD and not found & {"rephotographed"}
    # Thumbnails cannot show one changed digit, and no two scans lie quite alike.
    doubtful = (marks or slight) and not found & {"mirrored", "turned"}
    if doubtful and all(is_printed(_grey(it)) for it in pictures):
        clues = [_Clue(FORM)]
    elif BURST in found or ("retouched" in found and not found & {"mirrored", "turned", "framed"}):
        clues = [_Clue(BURST)]
    elif "rephotographed" in found:  # That changes the tones too, and glare leaves marks.
        clues = shape
    else:
        clues = [*shape, *marks, *tones] or [_Clue(ALMOST)]
    edited = next((it.edited for it in clues if it.edited is not None), None)
    if edited is None:
        edited = int(_brightening(changes) > 0) if "brighter" in {it.name for it in clues} else 1
    darker = (_brightening(changes) > 0) != edited
    names = ["darker" if it.name == "brighter" and darker else it.name for it in clues]
    return Relation(names, edited == 0, likeness)


def _grey(picture: Pixels) -> Pixels:
    return np.asarray(cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY))


def _likeness(pictures: tuple[Pixels, Pixels], homography: Floats) -> float:
    """The share of their detail that agrees, or 0 if they overlap too little."""
    sizes = size_of(pictures[0]), size_of(pictures[1])
    if len(seen := Alignment(homography, (_CORNERS, _CORNERS), sizes, False, 0).outline()) < 3:
        return 0.0
    points = _moved(seen, _back(homography)), seen
    overlay = Overlay.of(
        _grey(pictures[0]), _grey(pictures[1]), Alignment(homography, points, sizes, False, 0)
    )
    if max(overlay.shares) < _HELD and min(overlay.shares) < _SHARED:
        return 0.0
    if np.count_nonzero(overlay.overlap) < _LEAST_OVERLAP:
        return 0.0
    correlation, (ours, theirs) = overlay.compare(blur=1.2, window=13)
    detailed = correlation[ours | theirs]
    return int(np.count_nonzero(detailed > _ALIKE)) / max(len(detailed), _LEAST_DETAIL)


def _back(homography: Floats) -> Floats:
    return np.linalg.inv(homography).astype(float)


def _moved(points: Floats, homography: Floats) -> Floats:
    return np.asarray(cv2.perspectiveTransform(points[None], homography)[0])


def _shape_clues(
    pictures: tuple[Pixels, Pixels], homography: Floats, inside: tuple[Mask, Mask]
) -> list[_Clue]:
    x, y, width, height = cv2.boundingRect(inside[0].view(np.uint8))
    before = (_CORNERS * (width, height) + (x, y)).astype(float)
    after = _moved(before, homography)
    across, down = (
        (after[1] - after[0] + after[2] - after[3]) / 2,
        (after[3] - after[0] + after[2] - after[1]) / 2,
    )
    mirrored = across[0] * down[1] < across[1] * down[0]
    degrees = np.degrees(np.arctan2(*down))  # Mirroring left and right leaves this as it is.
    quarters = round(degrees / 90)
    tilted = abs(degrees - 90 * quarters) > _SQUARE
    lengths = np.hypot(*across), np.hypot(*down)
    bent = np.hypot(*(after[0] - after[1] + after[2] - after[3])) / 2 / np.hypot(*lengths)
    sheared = abs(across @ down) / np.prod(lengths) / 2
    outside = [1 - it.mean() > _LEFT_OVER for it in inside]
    borders = [
        _border(it, within) if some else None
        for it, within, some in zip(pictures, inside, outside, strict=True)
    ]
    cut = [some and not border for some, border in zip(outside, borders, strict=True)]
    clues = [_Clue("mirrored")] * bool(mirrored)
    clues += [_Clue("turned")] * bool(quarters % 2 or (quarters and not mirrored))
    if all(cut) and not clues and min(it.mean() for it in inside) > _SHARED + 0.15:
        return [_Clue(BURST)]
    if max(bent, sheared) > _ASKEW:
        return [*clues, _Clue("rephotographed", int(inside[1].mean() < inside[0].mean()))]
    bordered = next((at for at in (1, 0) if borders[at]), None)
    if tilted:
        return [*clues, _Clue("tilted", bordered if bordered is not None else int(cut[0]))]
    if bordered is not None:
        clues.append(_Clue(str(borders[bordered]), bordered))
    if any(cut):
        clues.append(_Clue("cropped", int(cut[0])))
    stretched = abs(np.log(lengths[0] / width * height / lengths[1])) > 0.06
    return clues + [_Clue("stretched")] * bool(stretched)


def _border(picture: Pixels, inside: Mask) -> str | None:
    """What surrounds the shared part, if it is no part of a photo: flat but for straight edges."""
    outside = cv2.dilate(inside.view(np.uint8), np.ones((5, 5), np.uint8)) == 0
    grey = cv2.blur(_grey(picture), (2, 2))
    rough = cv2.morphologyEx(grey, cv2.MORPH_GRADIENT, np.ones((1, 7), np.uint8)) > 3
    rough &= cv2.morphologyEx(grey, cv2.MORPH_GRADIENT, np.ones((7, 1), np.uint8)) > 3
    if not outside.any() or rough[outside].mean() > _PLAIN:
        return None
    sides = sum(it.all() for it in (outside[0], outside[-1], outside[:, 0], outside[:, -1]))
    return "framed" if sides > 2 else "letterboxed"


def _mark_clues(changes: Changes) -> list[_Clue]:
    """Writing comes in wide, low lines, and its strokes are the sharpest things there."""
    changed = changes.changed
    if np.count_nonzero(changed) < max(_MARKED * np.count_nonzero(changes.overlap), 12):
        return []
    lines = cv2.morphologyEx(changed.view(np.uint8), cv2.MORPH_CLOSE, np.ones((5, 31), np.uint8))
    _, _, widths, heights, areas = cv2.connectedComponentsWithStats(lines)[2][1:].T
    if areas[widths > 2.5 * heights].sum() < 0.7 * areas.sum():
        return [_Clue("retouched")]
    edges = [
        np.abs(cv2.Laplacian(_grey(it), cv2.CV_16S))[lines > 0]
        for it in (changes.first, changes.second)
    ]
    return [_Clue("captioned", int(np.argmax([np.percentile(it, 95) for it in edges])))]


def _kept_colours(changes: Changes) -> tuple[Floats, Floats]:
    kept = (changes.overlap & ~changes.changed)[::3, ::3]
    first, second = (cv2.blur(it, (7, 7))[::3, ::3][kept] for it in (changes.first, changes.second))
    return first.astype(float), second.astype(float)


def _brightening(changes: Changes) -> float:
    """The logarithm of how many times as bright the second is."""
    first, second = ((it * _LUMA).sum(axis=1) + 20 for it in _kept_colours(changes))
    return float(np.log(np.median(second / first)))


def _tone_clues(changes: Changes) -> list[_Clue]:
    first, second = _kept_colours(changes)
    vivid = [np.ptp(it, axis=1).mean() for it in (first, second)]
    clues = []
    if min(vivid) < 1 and max(vivid) > 3:
        clues.append(_Clue("grey", int(np.argmin(vivid))))
    if abs(_brightening(changes)) > (0.2 if clues else 0.06):
        clues.append(_Clue("brighter"))
    recoloured = np.median(np.abs(first - second).max(axis=1)) > 8
    return clues or [_Clue("recoloured")] * bool(recoloured)
