"""sRGB to CIELAB under D65, by table look-up. It agrees with scikit-image to within 0.02."""

import numpy as np

from nearsight.engine.arrays import Pixels, Singles
from nearsight.engine.kernels.compiled import kernel

_STEPS = 4096
_LEVELS = np.arange(256) / 255
_LINEAR = np.where(_LEVELS > 0.04045, ((_LEVELS + 0.055) / 1.055) ** 2.4, _LEVELS / 12.92)
_TO_XYZ = np.array(
    [[0.412453, 0.357580, 0.180423], [0.212671, 0.715160, 0.072169], [0.019334, 0.119193, 0.950227]]
)
# Each row is divided by its white, so that greys have a = b = 0.
_TO_STEPS = _TO_XYZ / _TO_XYZ.sum(axis=1, keepdims=True) * _STEPS
_GRID = np.arange(_STEPS + 2) / _STEPS
_CURVE = np.where(_GRID > (6 / 29) ** 3, np.cbrt(_GRID), _GRID * 841 / 108 + 4 / 29)


@kernel
def to_lab(rgb: Pixels) -> Singles:
    """(h, w, 3) bytes to the three planes L, a and b, shaped (3, h, w)."""
    height, width, _ = rgb.shape
    lab, curved = np.empty((3, height, width), np.float32), np.empty(3)
    for y in range(height):
        for x in range(width):
            r, g, b = _LINEAR[rgb[y, x, 0]], _LINEAR[rgb[y, x, 1]], _LINEAR[rgb[y, x, 2]]
            for k in range(3):
                steps = _TO_STEPS[k, 0] * r + _TO_STEPS[k, 1] * g + _TO_STEPS[k, 2] * b
                low = np.uint32(steps)
                curved[k] = _CURVE[low] + (steps - low) * (_CURVE[low + 1] - _CURVE[low])
            lab[0, y, x] = 116 * curved[1] - 16
            lab[1, y, x] = 500 * (curved[0] - curved[1])
            lab[2, y, x] = 200 * (curved[1] - curved[2])
    return lab
