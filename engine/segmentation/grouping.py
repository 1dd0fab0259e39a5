"""From modes to regions: group neighbours with one mode, then merge regions that are too small."""

import numpy as np

from nearsight.engine.arrays import Floats, Indices, PartMap, Singles
from nearsight.engine.kernels.compiled import kernel, kernel_step

# Neighbours share a mode when theirs differ by this share of the bandwidth. More than this lets
# regions leak through soft edges.
SAME_MODE = 0.12
SMALLEST_REGION = 30  # Pixels at the working size.
# A faint region must be larger: its area times its squared contrast with the most similar
# neighbour must reach this. Noise and JPEG blocks then make no regions of their own.
FAINTEST_REGION = 10_000.0
# Shading changes L within an object, so a change of hue is better evidence of a boundary.
_CHROMA_WEIGHT = 4.0
_GROWTH = 1.5  # Of the size limit between rounds, so that the smallest regions merge first.
# Resizing leaves long slivers of blended colour along edges. A region is one when it has fewer
# pixels than this for each step of its outline.
_SLIVER = 0.7


@kernel_step
def _root(parent: Indices, node: int) -> int:
    while parent[node] != node:
        parent[node] = parent[parent[node]]
        node = parent[node]
    return node


@kernel
def _renumber(parent: Indices) -> tuple[Indices, int]:
    """Number the trees of a forest in order of their first node."""
    numbers, count = np.full(len(parent), -1), 0
    for node in range(len(parent)):
        root = _root(parent, node)
        if numbers[root] < 0:
            numbers[root], count = count, count + 1
        numbers[node] = numbers[root]
    return numbers, count


@kernel
def _link_modes(modes: Singles, bandwidth: Singles, width: int) -> tuple[Indices, Indices]:
    """Join side-by-side pixels with the same mode. Returns the forest and the other such pairs."""
    n = len(modes)
    parent, borders, count = np.arange(n), np.empty((2 * n, 2), np.int64), 0
    for a in range(n):
        for b in (a + 1 if (a + 1) % width else n, a + width):
            if b >= n:
                continue
            gap = 0.0
            for k in range(3):
                gap += (modes[a, k] - modes[b, k]) ** 2
            if gap <= (SAME_MODE * min(bandwidth[a], bandwidth[b])) ** 2:
                parent[_root(parent, b)] = _root(parent, a)
            else:
                borders[count, 0], borders[count, 1], count = a, b, count + 1
    return parent, borders[:count]


@kernel
def _contract(
    numbers: Indices, count: int, sums: Floats, borders: Indices
) -> tuple[Floats, Indices]:
    """Add up the colour sums and areas of merged regions, and drop the borders inside them."""
    merged, kept = np.zeros((count, 4)), 0
    for region in range(len(sums)):
        for k in range(4):
            merged[numbers[region], k] += sums[region, k]
    for border in range(len(borders)):
        a, b = numbers[borders[border, 0]], numbers[borders[border, 1]]
        borders[kept, 0], borders[kept, 1] = a, b
        kept += a != b
    return merged, borders[:kept]


@kernel
def _absorb_small(sums: Floats, borders: Indices, limit: float) -> Indices:
    """Join small, faint and sliver regions to their most similar neighbour.

    `limit` is the smallest area in this round, and the other thresholds grow with it.
    """
    n = len(sums)
    means, least, outline = np.empty((n, 3)), np.full(n, np.inf), np.zeros(n)
    parent, closest = np.arange(n), np.arange(n)
    for region in range(n):
        for k in range(3):
            means[region, k] = sums[region, k] / sums[region, 3]
    for border in range(len(borders)):
        a, b = borders[border, 0], borders[border, 1]
        chroma = (means[a, 1] - means[b, 1]) ** 2 + (means[a, 2] - means[b, 2]) ** 2
        gap = (means[a, 0] - means[b, 0]) ** 2 + _CHROMA_WEIGHT * chroma
        for one, other in ((a, b), (b, a)):
            outline[one] += 1
            if gap < least[one]:
                least[one], closest[one] = gap, other
    for region in range(n):
        area = sums[region, 3]
        faint = area * least[region] < FAINTEST_REGION * limit / SMALLEST_REGION
        if area < limit or faint or area < min(_SLIVER * outline[region], 16 * limit):
            parent[region] = _root(parent, closest[region])
    return parent


@kernel
def group_modes(modes: Singles, bandwidth: Singles) -> PartMap:
    """(h, w, 3) modes to (h, w) ids of connected regions, numbered from the top left."""
    height, width, _ = modes.shape
    colours, n = modes.reshape(-1, 3), height * width
    parent, borders = _link_modes(colours, bandwidth.reshape(-1), width)
    sums = np.empty((n, 4))
    for pixel in range(n):
        sums[pixel, 3] = 1.0
        for k in range(3):
            sums[pixel, k] = colours[pixel, k]
    labels, limit = np.empty(n, np.int32), 1.0
    for pixel in range(n):
        labels[pixel] = pixel
    while True:
        numbers, count = _renumber(parent)
        if count == len(sums) and limit == SMALLEST_REGION:
            return labels.reshape(height, width)
        for pixel in range(n):
            labels[pixel] = numbers[labels[pixel]]
        sums, borders = _contract(numbers, count, sums, borders)
        limit = min(limit * _GROWTH, SMALLEST_REGION)
        parent = _absorb_small(sums, borders, limit)
