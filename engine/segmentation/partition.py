"""A picture cut into parts, which is what probes look at."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from nearsight.engine.arrays import Array, Floats, PartMap, Pixels, Singles
from nearsight.engine.colour import to_lab
from nearsight.engine.kernels.compiled import kernel


@kernel
def _sums(planes: Singles, labels: PartMap, count: int, shift: int) -> Floats:
    sums = np.zeros((count, planes.shape[2]))
    for y in range(labels.shape[0]):
        for x in range(labels.shape[1]):
            part, v, u = np.uint32(labels[y, x]), np.uint32(y >> shift), np.uint32(x >> shift)
            for k in range(planes.shape[2]):
                sums[part, k] += planes[v, u, k]
    return sums


@dataclass(frozen=True, eq=False)
class Partition:
    """`labels` numbers the parts of `rgb` from 0. `picture` is the same view before resizing."""

    picture: Pixels
    rgb: Pixels
    labels: PartMap

    @cached_property
    def lab(self) -> Singles:
        """The (3, h, w) CIELAB planes."""
        return to_lab(self.rgb)

    @cached_property
    def areas(self) -> Floats:
        """Each part's number of pixels."""
        return np.bincount(self.labels.ravel()).astype(np.float64)

    def mean(self, values: Array, halvings: int = 0) -> Floats:
        """Average per-pixel values over each part: (h, w) gives (n, 1), (h, w, k) gives (n, k).

        `values` may be a map whose sides were halved, rounding up, `halvings` times.
        """
        planes = np.ascontiguousarray(np.atleast_3d(values), np.float32)
        if planes.shape[:2] != tuple(-(-side >> halvings) for side in self.labels.shape):
            raise ValueError(f"A map of {planes.shape} does not fit {self.labels.shape} pixels")
        return _sums(planes, self.labels, len(self.areas), halvings) / self.areas[:, None]
