"""Tell whether two pictures are one picture, resized, recompressed or slightly cropped.

Signatures find the candidates. They cannot tell a copy from a similar shot, so small versions of
the two pictures are then lined up and compared pixel by pixel.
"""

import numpy as np
from PIL import Image

from nearsight.engine.arrays import Floats, Pixels, Singles
from nearsight.engine.colour import to_lab
from nearsight.engine.kernels.compiled import kernel, kernel_step

# Candidates are found by colour, place and coarse texture, which survive any resizing.
PROBES = "l,a,b,height,off-centre,whole-contrast-8,near-upright-8"
OUTLINE, SIDE = 16, 64
_MOST_CROPPED = 0.2  # The most that one edge may move, as a share of the side.
_BLOCK = 8
# About 1.5 times what 99% of generated copies show. The first two are in CIELAB units.
_COLOUR_SHIFT, _NOISE = 2.5, 0.7
_UNEXPLAINED, _UNEXPLAINED_IN_A_BLOCK = 0.11, 0.4
# Twice what the worst of 500 generated copies shows. It rules out nearly all other neighbours.
_UNEXPLAINED_IN_OUTLINE, _GREY_NOISE = 0.15, 8.0


def outline(rgb: Pixels) -> Pixels:
    """A blurred grey version, so small that a whole collection's can be kept at hand."""
    return np.asarray(Image.fromarray(rgb).convert("L").resize((OUTLINE, OUTLINE)))


def miniature(rgb: Pixels) -> Singles:
    """(3, SIDE, SIDE): L, a and b."""
    return to_lab(np.array(Image.fromarray(rgb).resize((SIDE, SIDE), Image.Resampling.BICUBIC)))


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
def _mismatch(a: Singles, b: Singles, cuts: Floats, samples: int) -> float:
    total = 0.0
    for v in range(samples):
        for u in range(samples):
            p, q = _pair(a, b, cuts, (v + 0.5) / samples, (u + 0.5) / samples)
            total += (p - q) ** 2
    return total / samples**2


@kernel
def _line_up(
    a: Singles, b: Singles, cuts: Floats, samples: int, step: float, finest: float
) -> float:
    """Move one edge at a time while that helps, then halve the step. Returns the mismatch."""
    best = _mismatch(a, b, cuts, samples)
    while step >= finest:
        moved = False
        for move in range(8):
            edge, before = move // 2, cuts[move // 2]
            cuts[edge] += step if move % 2 else -step
            tried = _mismatch(a, b, cuts, samples) if abs(cuts[edge]) <= _MOST_CROPPED else np.inf
            if tried < best:
                best, moved = tried, True
            else:
                cuts[edge] = before
        step = step if moved else step / 2
    return best


@kernel
def rough_cuts(outlines: Singles) -> tuple[Floats, bool]:
    """Line up two outlines. Returns the cuts, and whether the pictures may be copies."""
    a, b, cuts = outlines[0], outlines[1], np.zeros(4)
    mismatch = _line_up(a, b, cuts, 14, 0.04, 0.01)
    return cuts, mismatch <= _UNEXPLAINED_IN_OUTLINE * (a.var() + b.var() + _GREY_NOISE**2)


@kernel
def _overlaps(a: Singles, b: Singles, cuts: Floats) -> Floats:
    """(2, 3, SIDE, SIDE): what both pictures show, lined up."""
    out = np.empty((2, 3, SIDE, SIDE))
    _line_up(a[0], b[0], cuts, 27, 0.008, 0.002)
    for k in range(3):
        for v in range(SIDE):
            for u in range(SIDE):
                out[0, k, v, u], out[1, k, v, u] = _pair(
                    a[k], b[k], cuts, (v + 0.5) / SIDE, (u + 0.5) / SIDE
                )
    return out


def differences(a: Singles, b: Singles, cuts: Floats) -> tuple[float, float, float]:
    """The mean colour shift, then the share of detail that differs: overall, and where most."""
    blocks = _overlaps(a, b, cuts).reshape(2, 3, SIDE // _BLOCK, _BLOCK, SIDE // _BLOCK, _BLOCK)
    means = blocks.mean(axis=(3, 5), keepdims=True)
    shift = np.sqrt(((means[0] - means[1]) ** 2).sum(axis=0)).mean()
    detail = blocks[:, 0] - means[:, 0]
    differing = ((detail[0] - detail[1]) ** 2).mean(axis=(1, 3))
    present = (detail**2).mean(axis=(2, 4)).sum(axis=0) + _NOISE**2
    worst = (differing / (present + 0.25 * present.mean())).max()
    return float(shift), float(differing.sum() / present.sum()), float(worst)


def are_copies(a: Singles, b: Singles, cuts: Floats) -> bool:
    """Judge two miniatures, starting from their `rough_cuts`."""
    shift, overall, worst = differences(a, b, cuts)
    return shift <= _COLOUR_SHIFT and overall <= _UNEXPLAINED and worst <= _UNEXPLAINED_IN_A_BLOCK
