"""The transformer (Vaswani et al., 2017) that every model here is, with each norm before its step."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from nearsight.engine.arrays import Array, Singles
from nearsight.engine.models.graph import Graph

HEAD_WIDTH = 64
_EPSILON = 1e-6

Gelu = Literal["none", "tanh"]  # ONNX's names for how it is approximated.


class Affine(NamedTuple):
    """A matrix with a row for each output, or a norm's factors; and what is added afterwards."""

    weight: Array
    bias: Array

    def times(self, factors: Array) -> "Affine":
        """The same with each output scaled."""
        return Affine(self.weight * factors[:, None], self.bias * factors)


@dataclass(frozen=True)
class Layer:
    attention_norm: Affine
    query: Affine
    key: Affine
    value: Affine
    attended: Affine
    perceptron_norm: Affine
    widen: Affine
    narrow: Affine


def linear(graph: Graph, rows: str, by: Affine) -> str:
    return graph("Add", graph("MatMul", rows, graph("Transpose", by.weight)), by.bias)


def norm(graph: Graph, rows: str, by: Affine) -> str:
    return graph("LayerNormalization", rows, *by, epsilon=_EPSILON)


def perceptron(graph: Graph, rows: str, widen: Affine, narrow: Affine, gelu: Gelu) -> str:
    return linear(graph, graph("Gelu", linear(graph, rows, widen), approximate=gelu), narrow)


def attention(graph: Graph, query: str, key: str, value: str) -> str:
    def heads(rows: str, order: list[int]) -> str:
        return graph("Transpose", graph("Reshape", rows, [0, 0, -1, HEAD_WIDTH]), perm=order)

    scores = graph("MatMul", heads(query, [0, 2, 1, 3]), heads(key, [0, 2, 3, 1]))
    shares = graph("Softmax", graph("Mul", scores, HEAD_WIDTH**-0.5), axis=-1)
    mixed = graph("MatMul", shares, heads(value, [0, 2, 1, 3]))
    return graph("Reshape", graph("Transpose", mixed, perm=[0, 2, 1, 3]), [0, 0, -1])


def encode(graph: Graph, rows: str, layers: Iterable[Layer], last: Affine, gelu: Gelu) -> str:
    """Pass tokens, shaped (1, count, width), through the layers and the `last` norm."""
    for layer in layers:
        normal = norm(graph, rows, layer.attention_norm)
        asked = [linear(graph, normal, it) for it in (layer.query, layer.key, layer.value)]
        rows = graph("Add", rows, linear(graph, attention(graph, *asked), layer.attended))
        normal = norm(graph, rows, layer.perceptron_norm)
        rows = graph("Add", rows, perceptron(graph, normal, layer.widen, layer.narrow, gelu))
    return norm(graph, rows, last)


def patches(pixels: Array, side: int) -> Singles:
    """A square picture's patches of `side` pixels, row by row, each flattened channel by channel."""
    count = len(pixels) // side
    cut = pixels.reshape(count, side, count, side, 3).transpose(0, 2, 4, 1, 3)
    return np.ascontiguousarray(cut, np.float32).reshape(1, count * count, -1)
