"""Spectra: fixed-length sketches that follow tNM, which looks no farther than ε.

A spectrum samples the Fourier transform of a signature's points at fixed random frequencies. The
product of two is then about how much of each signature lies within ε of the other: these are
Rahimi and Recht's random features. Crowded points are in many classes, so they count for more.
"""

from functools import cache

import numpy as np

from nearsight.engine.arrays import Indices, Singles
from nearsight.engine.kernels.compiled import kernel_rough
from nearsight.engine.kernels.points import Stack, member
from nearsight.engine.tolerance.bits import popcount
from nearsight.engine.tolerance.graph import tolerance_graph

_FREQUENCIES = 256
# Both are in units of ε. Widths from 0.55 to 1 and weights up to 0.3 recall about as much.
_WIDTH, _CENTROID_WEIGHT = 0.7, 0.15


@cache
def _frequencies(width: int) -> Singles:
    """(width, _FREQUENCIES), in turns. They are normal, and at right angles in groups."""
    random = np.random.RandomState(0)  # The one generator whose stream NumPy never changes.
    shape, groups = (width, min(width, _FREQUENCIES)), _FREQUENCIES // width + 1
    ways = np.hstack([np.linalg.qr(random.normal(size=shape))[0] for _ in range(groups)])
    lengths = np.sqrt(random.chisquare(width, _FREQUENCIES)) / (2 * np.pi * _WIDTH)
    return np.ascontiguousarray(ways[:, :_FREQUENCIES] * lengths, np.float32)


@kernel_rough
def _add_waves(turns: Singles, weight: np.float32, sums: Singles) -> None:
    """Add each phase's sine and cosine. Parabolas are near enough to them, and they vectorise."""
    half, quarter = np.float32(0.5), np.float32(0.25)
    sines, cosines = sums[:_FREQUENCIES], sums[_FREQUENCIES:]
    for f in range(_FREQUENCIES):
        phase = turns[f] - np.floor(turns[f]) - half
        shifted = quarter - abs(phase)
        sines[f] += weight * phase * (half - abs(phase))
        cosines[f] += weight * shifted * (half - abs(shifted))


@kernel_rough
def _spectra(stack: Stack, chosen: Indices, epsilon: float, frequencies: Singles) -> Singles:
    width, waves = len(frequencies), 2 * _FREQUENCIES
    out = np.zeros((len(chosen), waves + width), np.float32)
    turns = np.empty(_FREQUENCIES, np.float32)
    for index in range(len(out)):
        x, spectrum = member(stack, chosen[index]), out[index]
        graph = tolerance_graph(np.ascontiguousarray(x.rows[:, :width]), epsilon)
        for i in range(len(graph)):
            crowd = 1
            for word in graph[i]:
                crowd += popcount(word)
            for f in range(_FREQUENCIES):
                turns[f] = 0
            for k in range(width):
                value, along = np.float32(x.rows[i, k] / epsilon), frequencies[k]
                spectrum[waves + k] += _CENTROID_WEIGHT * x.mass[i] * value
                for f in range(_FREQUENCIES):
                    turns[f] += value * along[f]
            _add_waves(turns, np.float32(x.mass[i] * np.sqrt(crowd)), spectrum)
        length = 1e-30
        for f in range(waves):
            length += spectrum[f] ** 2
        for f in range(waves):
            spectrum[f] /= np.sqrt(length)
    return out


def spectra_of(stack: Stack, chosen: Indices, width: int, epsilon: float) -> Singles:
    """The chosen signatures' spectra at a positive ε, from their first `width` features."""
    return np.asarray(_spectra(stack, chosen, epsilon, _frequencies(width)))
