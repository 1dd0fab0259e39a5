"""Paper 2's probes, each from 0 to 1. They were made for tiles, and work on regions too."""

import numpy as np

from nearsight.engine.arrays import Array, Floats, Pixels
from nearsight.engine.kernels.compiled import kernel
from nearsight.engine.probes.paper import find_edges
from nearsight.engine.probes.probe import Probe
from nearsight.engine.segmentation.partition import Partition

_LUMA = np.array([299, 587, 114], np.int32)  # In thousandths, so that sums are exact.


def _luma(rgb: Pixels) -> Array:
    return np.asarray(np.einsum("yxc,c->yx", rgb, _LUMA))


def grey(parts: Partition) -> Floats:
    return parts.mean(_luma(parts.rgb)) / 255_000


def normalised(parts: Partition) -> Floats:
    """Each channel's sum over the sum of all three. Black counts as grey: a third each."""
    sums = np.rint(parts.mean(parts.rgb) * parts.areas[:, None])
    sums[~sums.any(axis=1)] = 1
    return np.asarray(sums / sums.sum(axis=1, keepdims=True))


@kernel
def _entropies(levels: Array, order: Array, areas: Floats) -> Floats:
    """`order` lists the pixels part by part."""
    out, counts = np.zeros((len(areas), 2)), np.zeros(256, np.int64)
    tally, start = np.zeros(int(areas.max()) + 1, np.int64), 0
    for part in range(len(areas)):
        pixels, most = order[start : start + int(areas[part])], 0
        start += len(pixels)
        for pixel in pixels:
            counts[levels[pixel]] += 1
        for pixel in pixels:
            count, counts[levels[pixel]] = counts[levels[pixel]], 0
            tally[count], most = tally[count] + 1, max(most, count)
        # Summed by count, so that histograms of one shape give one value, as ε = 0 needs.
        for count in range(1, most + 1):
            if tally[count]:
                p = count / len(pixels)
                out[part, 0] -= tally[count] * p * np.log2(p) / 8
                out[part, 1] += tally[count] * p * np.expm1(1 - p) / np.expm1(1.0)
                tally[count] = 0
    return out


def entropies(parts: Partition) -> Floats:
    """Of 256 grey levels: Shannon's −Σ p log₂ p over 8, and Pal's (Σ p e^(1−p) − 1) / (e − 1)."""
    levels = (_luma(parts.rgb).ravel() + 500) // 1000
    return _entropies(levels, np.argsort(parts.labels.ravel(), kind="stable"), parts.areas)


def edges(parts: Partition) -> Floats:
    """The share of pixels on a Canny edge, and those edges' mean steepness (0.5 with none)."""
    found, padded = find_edges(parts.lab[0], 1.0), np.pad(parts.lab[0], 1, mode="edge")
    across, down = padded[1:-1, 2:] - padded[1:-1, :-2], padded[2:, 1:-1] - padded[:-2, 1:-1]
    steepness = np.arctan2(np.abs(across), np.abs(down)) / (np.pi / 2)
    density, total = parts.mean(np.dstack([found, found * steepness])).T
    mean = np.divide(total, density, out=np.full_like(total, 0.5), where=density > 0)
    return np.column_stack([density, mean])


PROBES = [
    Probe("grey", "Mean grey level", grey),
    Probe("norm-r", "Red's share of the colour", normalised, 0),
    Probe("norm-g", "Green's share of the colour", normalised, 1),
    Probe("norm-b", "Blue's share of the colour", normalised, 2),
    Probe("shannon", "Shannon's entropy of the grey levels", entropies, 0),
    Probe("pal", "Pal's entropy of the grey levels", entropies, 1),
    Probe("edge-density", "Share of pixels on an edge", edges, 0),
    Probe("edge-orientation", "0 for horizontal edges, 1 for vertical ones", edges, 1),
]
