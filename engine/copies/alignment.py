"""Find where one picture lies in another, to a small fraction of a pixel.

A *place* is the left, top, right and bottom of the second picture, as shares of the first's sides.
"""

import numpy as np
from PIL import Image

from nearsight.engine.arrays import Array, Floats, Singles
from nearsight.engine.opencv import cv2

WHOLE: Floats = np.array([0.0, 0.0, 1.0, 1.0])

_COARSEST, _FINEST = 20, 1200  # The longer side at the first and the last level of the search.
_STEPS, _SETTLED = 10, 0.03  # A level ends after so many steps, or a step of so many pixels.
_IN_PLACE = 0.2  # Pictures that differ by less than a shift of so many pixels need no search.
# Up to this side, a copy differs by less than a shift of so many pixels, plus so many grey levels.
_ROUGH, _OUT_OF_PLACE, _GRAIN = 100, 0.6, 2.5
_ASTRAY = 0.3  # No edge is followed farther than this.
_RIGID = 2000  # The cost of stretching by a pixel. It holds the shape of a page with one word.
_BORDER = 1  # Resamplers disagree on what lies beyond an edge.
_HANDICAPS = (1, 1.1, 1.3)  # A freer place always fits a little better, so that alone is no sign.


def inverse(place: Floats) -> Floats:
    """Where the first picture lies in the second."""
    return np.asarray((WHOLE - np.tile(place[:2], 2)) / np.tile(place[2:] - place[:2], 2))


def is_inside(place: Floats, slack: float | Floats = 0) -> bool:
    """Whether the second picture reaches past no edge of the first by more than `slack`."""
    return bool(((WHOLE - place) * [1, 1, -1, -1] <= slack).all())


def smooth(plane: Array, sigma: float = 1.0) -> Singles:
    return np.asarray(cv2.GaussianBlur(np.asarray(plane, np.float32), (0, 0), sigma))


def line_up(first: Image.Image, second: Image.Image, guess: Floats) -> Floats | None:
    """The place of `second` in `first`, which is `WHOLE` unless another fits clearly better.

    It is `None` if they plainly show different things.
    This is Lucas and Kanade's method, from coarse to fine, with a scale and a shift on each axis.
    """
    size = np.minimum(first.size, second.size)
    size = np.ceil(size * min(1, _FINEST / size.max())).astype(int)
    if size.min() < 12:
        return WHOLE
    levels = [[it.convert("L").resize(size.tolist()) for it in (first, second)]]
    a, b = (smooth(np.asarray(it)) for it in levels[0])
    if np.square(a - b).mean() <= _IN_PLACE**2 * min(_shift_costs(a)):
        return WHOLE
    while size.max() >= 2 * _COARSEST and size.min() >= 24:
        size = -(-size // 2)
        levels.append([it.resize(size.tolist()) for it in levels[-1]])
    place, proportions = guess, np.divide(first.size, second.size)
    for level in reversed(levels):
        a, b = (smooth(np.asarray(it)) for it in level)
        place = min(place, guess, WHOLE, key=lambda it: _mismatch(a, b, it))
        place = _refine(a, b, place, proportions)
        if max(a.shape) <= _ROUGH and _unrelated(a, b, place):
            return None
    # A trim is made in whole pixels. The simpler places come first.
    sides = np.tile([first.size, second.size], 2)
    rounded = np.rint(np.array([place, inverse(place)]) * sides) / sides
    places = [WHOLE, rounded[0] if is_inside(rounded[0]) else inverse(rounded[1]), place]
    mismatches = np.multiply([_mismatch(a, b, it) for it in places], _HANDICAPS)
    return places[int(mismatches.argmin())]


def _shift_costs(plane: Singles) -> list[float]:
    """The mismatch that a shift of one pixel makes, along each axis."""
    return [float(np.square(np.diff(plane, axis=axis)).mean()) for axis in (0, 1)]


def shared(a: Singles, b: Singles, place: Floats) -> tuple[Singles, tuple[slice, slice]]:
    """What `a` shows of `b`, on the pixels of `b`, and which pixels those are."""
    scale = (place[2:] - place[:2]) * a.shape[::-1] / b.shape[::-1]
    shift = place[:2] * a.shape[::-1] + scale / 2 - 0.5
    low = np.ceil(np.maximum(-shift / scale, 0)).astype(int) + _BORDER
    high = np.minimum((a.shape[::-1] - shift) / scale, b.shape[::-1]).astype(int) - _BORDER
    moved = cv2.warpAffine(
        a,
        np.column_stack([np.diag(scale), shift + low * scale]),
        (high - low).tolist(),
        flags=cv2.INTER_CUBIC | cv2.WARP_INVERSE_MAP,
        borderMode=cv2.BORDER_REPLICATE,
    )
    return np.asarray(moved), (slice(low[1], high[1]), slice(low[0], high[0]))


def _mismatch(a: Singles, b: Singles, place: Floats) -> float:
    moved, window = shared(a, b, place)
    return float(np.square(b[window] - moved).mean()) + 0.01


def _unrelated(a: Singles, b: Singles, place: Floats) -> bool:
    """Tone is left out of it, since shrinking in linear light makes print paler."""
    moved, window = shared(a, b, place)
    (first, both), (_, second) = np.cov(moved.ravel(), b[window].ravel())
    unexplained = second - both**2 / (first + 0.01)
    return bool(unexplained > _OUT_OF_PLACE**2 * max(_shift_costs(a)) + _GRAIN**2)


def _refine(a: Singles, b: Singles, place: Floats, proportions: Floats) -> Floats:
    """Gauss-Newton steps. A slope is a gradient times a ramp along one axis, so sums are cheap."""
    sides = np.tile(b.shape[::-1], 2)
    stretch = np.array([-1, 1, 1, -1]) * sides.min() / np.repeat(sides[:2], 2)
    for _ in range(_STEPS):
        moved, (rows, columns) = shared(a, b, place)
        error, mean = b[rows, columns] - moved, b[rows, columns] + moved
        dx, dy = (cv2.Sobel(mean, -1, k, 1 - k, ksize=1, scale=0.25) for k in (1, 0))
        x, y = ((np.arange(n)[it] + 0.5) / n for it, n in ((columns, sides[0]), (rows, sides[1])))
        across, down = np.array([1 - x, x], np.float32), np.array([1 - y, y], np.float32)
        mixed = across @ (dx * dy).T @ down.T
        normal = np.block(
            [
                [across * (dx * dx).sum(axis=0) @ across.T, mixed],
                [mixed.T, down * (dy * dy).sum(axis=1) @ down.T],
            ]
        ).astype(float)
        pull = np.concatenate([across @ (dx * error).sum(axis=0), down @ (dy * error).sum(axis=1)])
        # Where nothing holds an edge, as along stripes, it stays where it is.
        normal += (1 + 1e-6 * normal.trace()) * np.eye(4) + _RIGID * np.outer(stretch, stretch)
        across_scale, down_scale = (place[2:] - place[:2]) * proportions
        pull = pull - _RIGID * stretch * np.log(across_scale / down_scale) * sides.min()
        step = np.linalg.solve(normal, pull)[[0, 2, 1, 3]]
        further = place + step / sides * np.tile(place[2:] - place[:2], 2)
        if np.abs(further - WHOLE).max() > _ASTRAY:
            break
        place = further
        if np.abs(step).max() < _SETTLED:
            break
    return place
