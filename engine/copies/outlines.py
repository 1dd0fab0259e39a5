"""Outlines: grey versions so small that those of a whole collection fit in memory."""

import numpy as np
from PIL import Image

from nearsight.engine.arrays import Floats, Indices, Pixels, Singles
from nearsight.engine.kernels.compiled import kernel, kernel_step

OUTLINE = 16
_MOST_TRIMMED = 0.2  # The most that one edge may move, as a share of the side.
_SAMPLES, _FIRST_STEP, _LAST_STEP = 14, 0.04, 0.005
# Twice what the worst of 500 generated copies shows. It rules out nearly all other neighbours.
_UNEXPLAINED, _GREY_NOISE = 0.15, 8.0


def outline(picture: Image.Image) -> Pixels:
    return np.asarray(picture.convert("L").resize((OUTLINE, OUTLINE)))


@kernel_step
def _at(plane: Singles, y: float, x: float) -> float:
    """Bilinear interpolation, with y and x as shares of the side."""
    side = len(plane)
    y, x = min(max(y * side - 0.5, 0), side - 1.001), min(max(x * side - 0.5, 0), side - 1.001)
    v, u = int(y), int(x)
    above, below = plane[np.uint64(v)], plane[np.uint64(v + 1)]
    left, right = np.uint64(u), np.uint64(u + 1)
    upper = above[left] + (x - u) * (above[right] - above[left])
    lower = below[left] + (x - u) * (below[right] - below[left])
    return float(upper + (y - v) * (lower - upper))


@kernel_step
def _within(share: float, before: float, after: float) -> float:
    """The point at `share` of what is left of a side after its positive cuts."""
    return max(before, 0) + share * (1 - max(before, 0) - max(after, 0))


@kernel_step
def _pair(a: Singles, b: Singles, cuts: Floats, y: float, x: float) -> tuple[float, float]:
    """Both values at a point of the overlap. A positive cut is from `a`, a negative from `b`."""
    top, bottom, left, right = cuts[0], cuts[1], cuts[2], cuts[3]
    return (
        _at(a, _within(y, top, bottom), _within(x, left, right)),
        _at(b, _within(y, -top, -bottom), _within(x, -left, -right)),
    )


@kernel
def _mismatch(a: Singles, b: Singles, cuts: Floats) -> float:
    total = 0.0
    for v in range(_SAMPLES):
        for u in range(_SAMPLES):
            p, q = _pair(a, b, cuts, (v + 0.5) / _SAMPLES, (u + 0.5) / _SAMPLES)
            total += (p - q) ** 2
    return total / _SAMPLES**2


@kernel
def _line_up(a: Singles, b: Singles, cuts: Floats) -> float:
    """Move one edge at a time while that helps, then halve the step. Returns the mismatch."""
    best, step = _mismatch(a, b, cuts), _FIRST_STEP
    while step >= _LAST_STEP:
        moved = False
        for move in range(8):
            edge, before = move // 2, cuts[move // 2]
            cuts[edge] += step if move % 2 else -step
            tried = _mismatch(a, b, cuts) if abs(cuts[edge]) <= _MOST_TRIMMED else np.inf
            if tried < best:
                best, moved = tried, True
            else:
                cuts[edge] = before
        step = step if moved else step / 2
    return best


@kernel
def mismatches(outlines: Pixels, pairs: Indices) -> Floats:
    """How far each pair differs once it is lined up. Above 1, they cannot be copies."""
    found = np.empty(len(pairs))
    for k in range(len(pairs)):
        a, b = outlines[pairs[k, 0]].astype(np.float32), outlines[pairs[k, 1]].astype(np.float32)
        allowed = _UNEXPLAINED * (a.var() + b.var() + _GREY_NOISE**2)
        found[k] = _line_up(a, b, np.zeros(4)) / allowed
    return found


def keys(outlines: Pixels) -> Singles:
    """What neighbours are found by. It is coarse enough for a trim to change it little."""
    halved = outlines.reshape(-1, OUTLINE // 2, 2, OUTLINE // 2, 2).mean((2, 4), np.float32)
    return np.asarray(halved.reshape(len(outlines), -1))
