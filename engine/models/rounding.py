"""Run a transformer's products on 8-bit integers, with no calibration on sample pictures.

A few channels of a token are far larger than the rest, and rounding to their scale wipes the rest
out. So the tokens are kept in a turned basis, where every channel has a share of each (Ashkboos et
al., 2024, QuaRot). The turn is folded into the weights, and costs nothing while the model runs.
"""

import numpy as np

from nearsight.engine.arrays import Array
from nearsight.engine.models.graph import Graph
from nearsight.engine.models.transformer import Affine, Layer, Products

_DEVIATIONS = 4  # A turned, normalized token is close to Gaussian. This clips 1 value in 16,000.
_GELU_FLOOR = 0.17  # It never falls further below 0.
# The code for 0 after a GELU, which leaves a tenth of them for what is negative. Most values are 0
# there, so it must be exact: a small error in each would add up to ruin the late layers.
_GELU_ZERO = 24


def turn(rows: Array) -> Array:
    """A fixed orthogonal mixing of the last axis, which is its own inverse.

    It keeps each row's mean and length, so it makes no difference to a layer norm.
    """
    from scipy import fft

    signs = np.random.RandomState(0).choice(np.array([-1, 1], np.float32), rows.shape[-1])
    signs[0] = 1
    return np.asarray(fft.idct(fft.dct(rows, norm="ortho") * signs, norm="ortho"))


def writing(by: Affine) -> Affine:
    """The same matrix, giving turned tokens."""
    return Affine(turn(by.weight.T).T, turn(by.bias))


def reading(norm: Affine, by: Affine) -> Affine:
    """The norm's factors and then the matrix, as one matrix that takes turned tokens."""
    shifted = by.bias + np.einsum("ok,k->o", by.weight, norm.bias)
    return Affine(turn(by.weight * norm.weight), shifted)


def plain(norm: Affine) -> Affine:
    """What is left of a norm after `reading`."""
    return Affine(np.ones_like(norm.weight), np.zeros_like(norm.bias))


def turned(layer: Layer) -> Layer:
    """The same layer, for turned tokens."""
    first, second = layer.attention_norm, layer.perceptron_norm
    query, key, value = (reading(first, it) for it in (layer.query, layer.key, layer.value))
    attention = plain(first), query, key, value, writing(layer.attended)
    perceptron = plain(second), reading(second, layer.widen), writing(layer.narrow)
    return Layer(*attention, *perceptron, layer.gelu)


def product(graph: Graph, rows: str, weight: Array, step: float, zero: int) -> str:
    """Rows are rounded to bytes `step` apart, and each output's weights to a scale of its own."""
    steps = np.maximum(np.abs(weight).max(axis=1), np.finfo(np.float32).eps) / 127
    codes = np.rint(weight.T / steps).astype(np.int8)
    rows = graph("QuantizeLinear", rows, step, np.uint8(zero))
    return graph(
        "MatMul",
        graph("DequantizeLinear", rows, step, np.uint8(zero)),
        graph("DequantizeLinear", codes, steps, np.zeros(len(steps), np.int8), axis=1),
    )


def _after_norm(graph: Graph, rows: str, by: Affine) -> str:
    return graph("Add", product(graph, rows, by.weight, _DEVIATIONS / 128, 128), by.bias)


def _scaled(graph: Graph, rows: str, by: Affine, peaks: str, zero: int) -> str:
    """Each token is rounded on the scale of its own peak, as some are 100 times the rest."""
    found = product(graph, graph("Div", rows, peaks), by.weight, 1 / (255 - zero), zero)
    return graph("Add", graph("Mul", found, peaks), by.bias)


def _after_attention(graph: Graph, rows: str, by: Affine) -> str:
    peaks = graph("Max", graph("ReduceMax", graph("Abs", rows), [-1]), np.finfo(np.float32).eps)
    return _scaled(graph, rows, by, peaks, 128)


def _after_gelu(graph: Graph, rows: str, by: Affine) -> str:
    least = _GELU_FLOOR / _GELU_ZERO * (255 - _GELU_ZERO)
    peaks = graph("Max", graph("ReduceMax", rows, [-1]), least)
    return _scaled(graph, rows, by, peaks, _GELU_ZERO)


ROUNDED = Products(_after_norm, _after_attention, _after_norm, _after_gelu)  # For a turned layer.
