"""Mean shift with a flat kernel, in image space and CIELAB together."""

import numpy as np

from engine.arrays import Array, Singles
from engine.compiled import kernel, kernel_step

RADIUS = 3  # The spatial window is 7×7 pixels at the working size.
MOST_STEPS = 8
# Colours are whole quarters of a CIELAB unit, so sums are exact in any order on any processor.
UNIT = 4
_OUTSIDE = 10_000  # The colour of the margin, which no kernel reaches.
_SETTLED = 2  # A step in colour of less than this, squared and in those quarters, is the last.


@kernel
def _padded(lab: Singles) -> Array:
    _, height, width = lab.shape
    planes = np.full((3, height + 2 * RADIUS, width + 2 * RADIUS), _OUTSIDE, np.int32)
    for k in range(3):
        for y in range(height):
            for x in range(width):
                planes[k, y + RADIUS, x + RADIUS] = np.rint(lab[k, y, x] * UNIT)
    return planes


@kernel_step
def _climb(planes: Array, y: int, x: int, reach: int) -> tuple[int, int, int]:
    """Follow one pixel to its mode, and return the mode's colour."""
    light, a, b = planes[0, y, x], planes[1, y, x], planes[2, y, x]
    for _ in range(MOST_STEPS):
        count = sum_y = sum_x = sum_light = sum_a = sum_b = 0
        for dy in range(-RADIUS, RADIUS + 1):
            for dx in range(-RADIUS, RADIUS + 1):
                v, u = np.uint64(y + dy), np.uint64(x + dx)
                p, q, r = planes[0, v, u] - light, planes[1, v, u] - a, planes[2, v, u] - b
                inside = p * p + q * q + r * r <= reach
                count, sum_y, sum_x = count + inside, sum_y + inside * dy, sum_x + inside * dx
                sum_light, sum_a, sum_b = (
                    sum_light + inside * p,
                    sum_a + inside * q,
                    sum_b + inside * r,
                )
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
