"""Tell whether two pictures are one picture, and which of them can stand for the other.

They are if one can be remade from the other, by trimming, resampling and compressing it.
"""

from dataclasses import dataclass

import numpy as np
from PIL import Image

from nearsight.engine.arrays import Floats
from nearsight.engine.copies.alignment import WHOLE, inverse, is_inside, line_up, smooth
from nearsight.engine.copies.borders import is_bordered
from nearsight.engine.copies.compression import Compression, Version
from nearsight.engine.copies.differences import excess
from nearsight.engine.copies.remaking import Remake, grey

_MOST_TRIMMED = 0.15  # From one edge, as a share of the side.
_MOST_STRETCHED = 2  # As when a wide photo is squeezed into a square.
_SMALLEST = 16  # A picture shrunk to less than this on its longer side could be of anything.
_BLANK = 3  # The most that the grey levels of an empty picture vary.
_SOFTER = 0.3  # A blur of this variance, in pixels, has cost detail.
# These two were chosen on 700 generated copies, made with four resamplers and nine compressions.
_NOTHING_NEW = 0.3  # The log of how far the error in an enlargement may exceed its compression's.
_CLEARLY = 0.03  # By so much, one order of events must be likelier than the other.
_UNEXPLAINED = 0.5  # Past this value of that log, two pictures may be two grainy shots.
_EVEN = 0.04  # The share by which the JPEGs of two such shots differ in size.
_SAME_SCALE = 0.002  # Of the area. It is less than one pixel's resizing of a small picture.
# A picture this much blurred is shrunk until it has this share of the other's fine detail.
_MUCH_SOFTER, _AS_DETAILED, _SHRINKINGS = 1.0, 0.7, (1, 2, 3, 4, 6)
# Thumbnails were themselves rounded, resampled and compressed: an edge may be off by so many
# pixels, and the differences so many times what is explained, if shrunk alike and if not.
_ROUGH_SLACK, _ROUGH_EXCESS = 3, (1.5, 3.5)


@dataclass(frozen=True)
class Match:
    """`covers` says of each picture whether it shows all that the other does.

    `source` is the one that the other was made from, if that shows. `misfit` is from 0 to 1,
    and 0 only if their pixels are equal.
    """

    covers: tuple[bool, bool]
    source: int | None
    misfit: float


def screen(first: Version, second: Version, same_size: bool) -> Floats | None:
    """The place of one thumbnail in another, or `None` if their originals cannot be copies.

    Originals of the `same_size` were shrunk alike, so their thumbnails must agree more closely.
    """
    place = line_up(first.image, second.image, WHOLE)
    if place is None or not _untrimmed(first.image, second.image, place, _ROUGH_SLACK):
        return None
    if is_bordered(first.image, place) or is_bordered(second.image, inverse(place)):
        return None
    remakes = sorted(_remakes(first, second, place, quick=True), key=lambda it: -it.blur)
    enough = _ROUGH_EXCESS[not (same_size and place is WHOLE)]
    for remake in remakes if remakes[1].blur > 0 else remakes[:1]:
        if excess(*remake.whole(), first.compression, True, enough) <= enough:
            return place
    return None


def match(first: Version, second: Version, guess: Floats | None = None) -> Match | None:
    """Compare two pictures at the detail of the coarser. `guess` is from `screen`."""
    a, b, steps = first.image, second.image, (first.compression.step, second.compression.step)
    if a == b:  # So a lossless one is what the lossy one decodes to.
        return Match((True, True), None if steps[0] == steps[1] else int(np.argmax(steps)), 0)
    settled = guess is WHOLE and a.size == b.size
    place = WHOLE if settled else line_up(a, b, WHOLE if guess is None else guess)
    if place is None or not _untrimmed(a, b, place, _ROUGH_SLACK) or not _comparable(a, b, place):
        return None
    remakes = _remakes(first, second, place)
    return _in_full(first, second, place, remakes) or _when_softened(first, second, place, remakes)


def _in_full(first: Version, second: Version, place: Floats, remakes: list[Remake]) -> Match | None:
    """The finer is remade into the coarser, and the other way if it may be an enlargement."""
    a, b, compressions = first.image, second.image, (first.compression, second.compression)
    if not (whole := _untrimmed(a, b, place)):
        return None
    rough, blurs = int(np.argmax([it.step for it in compressions])), [it.blur for it in remakes]
    surplus, doubt = zip(*map(_doubt, remakes, compressions[::-1]), strict=True)
    source = int(np.argmin(doubt)) if abs(doubt[0] - doubt[1]) > _CLEARLY else None

    def misfit(k: int) -> float:
        return excess(*remakes[k].whole(), compressions[rough], remakes[k].resampled)

    # So many pixels of the first go to one of the second.
    density = np.prod((place[2:] - place[:2]) * a.size / b.size)
    if abs(density - 1) > _SAME_SCALE:
        fine, coarse = (0, 1) if density > 1 else (1, 0)
        misfits = {fine: misfit(fine)}
        if surplus[coarse] < _NOTHING_NEW:
            misfits[coarse] = misfit(coarse)
        if source is None or blurs[coarse] < blurs[fine] - _SOFTER:
            source = fine
    elif max(blurs) > _SOFTER and min(blurs) < -_SOFTER:
        source = int(np.argmax(blurs))
        misfits = {source: misfit(source)}
    elif min(surplus) > _UNEXPLAINED and _equally_grainy(remakes[0]):
        return None
    else:
        misfits = dict.fromkeys((0, 1), misfit(1 - rough if all(whole) else whole.index(True)))
    one, other = (whole[k] and misfits.get(k, np.inf) <= 1 for k in (0, 1))
    return Match((one, other), source, min(misfits.values())) if one or other else None


def _when_softened(
    first: Version, second: Version, place: Floats, remakes: list[Remake]
) -> Match | None:
    """One may have been shrunk and enlarged again. They are then compared as small as it was."""
    sharp = int(np.argmax([it.blur for it in remakes]))
    if remakes[sharp].blur < _MUCH_SOFTER:
        return None
    pair = [first, second][:: -1 if sharp else 1]
    for factor in _SHRINKINGS:
        size = np.ceil(np.minimum(first.image.size, second.image.size) / factor).astype(int)
        a, b = (it.image.resize(size.tolist(), Image.Resampling.LANCZOS) for it in pair)
        if _fine_detail(b) > _AS_DETAILED * _fine_detail(a):
            break
    else:
        return None
    place = inverse(place) if sharp else place
    whole = _untrimmed(a, b, place)
    if factor == 1 or not whole or not whole[0] or size.max() < _SMALLEST:
        return None
    soft = Version(b, pair[1].compression.shrunk(factor))
    misfit = excess(*Remake(a, soft, place, True).whole(), soft.compression, True)
    return Match((not sharp, bool(sharp)), sharp, misfit) if misfit <= 1 else None


def _equally_grainy(remake: Remake) -> bool:
    """Whether they differ all over, yet make JPEGs of one size, as two shots of a still scene do.

    A copy that was once compressed harder has lost grain, and makes a smaller one.
    """
    fine = Compression.like_quality(90)
    made, wanted = (len(fine.encode(it)) for it in (remake.made, remake.wanted))
    all_over = np.median(np.abs(grey(remake.made) - grey(remake.wanted))) >= 1
    return bool(all_over and abs(made / wanted - 1) < _EVEN)


def _fine_detail(image: Image.Image) -> float:
    smoothed = smooth(grey(image), 0.7)
    return float((smoothed - smooth(smoothed)).std())


def _remakes(first: Version, second: Version, place: Floats, quick: bool = False) -> list[Remake]:
    """Of the second from the first, and of the first from the second."""
    return [
        Remake(first.image, second, place, quick),
        Remake(second.image, first, inverse(place), quick),
    ]


def _stretched(first: Image.Image, second: Image.Image, place: Floats, pixels: float = 1) -> bool:
    across, down = (place[2:] - place[:2]) * first.size / second.size
    return bool(abs(across / down - 1) > 2 * (pixels / np.minimum(first.size, second.size)).sum())


def _untrimmed(
    first: Image.Image, second: Image.Image, place: Floats, pixels: float = 1
) -> tuple[bool, bool] | None:
    """Whether each reaches the other's edges, to within some `pixels`. `None` if no trim fits.

    In two frames of a pan, each has an edge that the other lacks. And a trim with a stretch would
    turn any bar on a blank page into any other.
    """
    slack = np.tile(pixels / np.minimum(first.size, second.size), 2)
    whole = is_inside(place, slack), is_inside(inverse(place), slack)
    trim = np.abs((place if whole[0] else inverse(place)) - WHOLE).max()
    slight = any(whole) and trim <= _MOST_TRIMMED and not _stretched(first, second, place, pixels)
    return whole if all(whole) or slight else None


def _comparable(first: Image.Image, second: Image.Image, place: Floats) -> bool:
    """Whether it would mean anything to find that one can be remade from the other."""
    if first.size == second.size and place is WHOLE:
        return True
    if first.size == second.size:
        # On one canvas, a drawing that is a little larger, or farther along, is another drawing.
        moved = np.abs((place - WHOLE) * (first.size * 2)).max()
        pixels = grey(first)
        border = np.concatenate([*pixels[[0, -1]], *pixels.T[[0, -1]]])
        return bool(moved > _ROUGH_SLACK and np.ptp(border) > _BLANK)
    blank = [np.ptp(it.convert("L").getextrema()) <= _BLANK for it in (first, second)]
    if any(blank) and (_stretched(first, second, place) or not all(blank)):
        return False
    shapes = sorted(it.width / it.height for it in (first, second))
    large_enough = min(max(first.size), max(second.size)) >= _SMALLEST
    return large_enough and shapes[1] <= _MOST_STRETCHED * shapes[0]


def _doubt(remake: Remake, compression: Compression) -> tuple[float, float]:
    """The log of a remake's error over its target's compression's, and the doubt that it happened.

    In the true order of events, the two errors are equal. In the other, the target has detail that
    its supposed source lacks, or is too like it: it has kept that one's artefacts.
    """
    made, wanted = remake.made, grey(remake.wanted)
    # Moved off the grid of blocks, it loses as much as a picture that was never compressed.
    moved = Image.fromarray(np.pad(np.asarray(made), ((3, 0), (3, 0), (0, 0)), "edge"))
    error, loss = grey(made) - wanted, grey(compression.apply(moved)) - grey(moved)
    surplus = np.log((error.std() + 0.6) / (loss.std() + 0.6))
    smoothed = np.log((smooth(error).std() + 0.3) / (smooth(loss).std() + 0.3))
    if compression.assumed:
        return float(surplus), float(max(surplus, 0) + max(smoothed, 0) / 2)
    repeated = (grey(compression.apply(made)) - wanted).std()
    exactness = np.log((repeated + 0.6) / (min(error.std(), loss.std()) + 0.6))
    return float(surplus), float(abs(surplus) + abs(smoothed) + min(exactness, 0))
