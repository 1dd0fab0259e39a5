"""Mean shift with a flat kernel, in image space and CIELAB together."""

import numpy as np
from numpy import int32

from nearsight.engine.arrays import Array, Singles
from nearsight.engine.kernels.compiled import kernel, kernel_step

RADIUS = 3  # The spatial window is 7×7 pixels at the working size.
_COLUMNS = 8  # One more than the window has, so that a row of it is one vector of 32-bit numbers.
MOST_STEPS = 8
# Colours are whole quarters of a CIELAB unit, so sums are exact in any order on any processor.
UNIT = 4
_OUTSIDE = 10_000  # The colour of the margin, which no kernel reaches.
_SETTLED = 2  # A step in colour of less than this, squared and in those quarters, is the last.


@kernel
def _padded(lab: Singles) -> Array:
    _, height, width = lab.shape
    planes = np.full((3, height + 2 * RADIUS, width + _COLUMNS - 1), _OUTSIDE, np.int32)
    for k in range(3):
        for y in range(height):
            for x in range(width):
                planes[k, y + RADIUS, x + RADIUS] = np.rint(lab[k, y, x] * UNIT)
    return planes


@kernel_step
def _window(
    planes: Array, y: int, x: int, colour: tuple[int, int, int], reach: int
) -> tuple[int32, ...]:
    """Count the pixels within `reach`, and sum their offsets in y, x, L, a and b.

    The casts stop Numba from widening each sum to 64 bits, which would not vectorise.
    """
    light, a, b = colour
    count = ys = xs = ls = reds = yellows = int32(0)
    for dx in range(-RADIUS, _COLUMNS - RADIUS):
        for dy in range(-RADIUS, RADIUS + 1):
            v, u = np.uint64(y + dy), np.uint64(x + dx)
            p, q, r = planes[0, v, u] - light, planes[1, v, u] - a, planes[2, v, u] - b
            inside = int32((int32(p * p + q * q + r * r) <= int32(reach)) & (int32(dx) <= RADIUS))
            count, ls = int32(count + inside), int32(ls + (-inside & p))
            ys, xs = int32(ys + (-inside & dy)), int32(xs + (-inside & dx))
            reds, yellows = int32(reds + (-inside & q)), int32(yellows + (-inside & r))
    return count, ys, xs, ls, reds, yellows


@kernel_step
def _climb(planes: Array, y: int, x: int, reach: int) -> tuple[int, int, int]:
    """Follow one pixel to its mode, and return the mode's colour."""
    light, a, b = planes[0, y, x], planes[1, y, x], planes[2, y, x]
    for _ in range(MOST_STEPS):
        count, sum_y, sum_x, sum_light, sum_a, sum_b = _window(planes, y, x, (light, a, b), reach)
        if count == 0:
            break
        p, q, r = round(sum_light / count), round(sum_a / count), round(sum_b / count)
        dy, dx = round(sum_y / count), round(sum_x / count)
        light, a, b, y, x = light + p, a + q, b + r, y + dy, x + dx
        if dy == 0 and dx == 0 and p * p + q * q + r * r <= _SETTLED:
            break
    return light, a, b


@kernel
def find_modes(lab: Singles, bandwidth: Singles) -> Singles:
    """The colour of the mode that each pixel climbs to, (h, w, 3), under its own bandwidth."""
    _, height, width = lab.shape
    planes, modes = _padded(lab), np.empty((height, width, 3), np.float32)
    for y in range(height):
        for x in range(width):
            reach = int((bandwidth[y, x] * UNIT) ** 2)
            light, a, b = _climb(planes, y + RADIUS, x + RADIUS, reach)
            modes[y, x, 0], modes[y, x, 1], modes[y, x, 2] = light / UNIT, a / UNIT, b / UNIT
    return modes
