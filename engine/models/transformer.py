"""The transformer (Vaswani et al., 2017) that every model here is: each step follows its norm."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from nearsight.engine.arrays import Array
from nearsight.engine.models.graph import Graph

HEAD_WIDTH = 64
_EPSILON = 1e-6

Gelu = Literal["none", "tanh"]  # ONNX's names for how it is approximated.


class Affine(NamedTuple):
    """A matrix with a row for each output, or a norm's factors; and what is added afterwards."""

    weight: Array
    bias: Array

    @classmethod
    def named(cls, tensors: dict[str, Array], name: str) -> "Affine":
        """Take it out of `tensors`, so that its memory is freed once it has been converted."""
        return cls(tensors.pop(f"{name}.weight"), tensors.pop(f"{name}.bias"))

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
    gelu: Gelu


def linear(graph: Graph, rows: str, by: Affine) -> str:
    return graph("Add", graph("MatMul", rows, graph("Transpose", by.weight)), by.bias)


Product = Callable[[Graph, str, Affine], str]


class Products(NamedTuple):
    """How each of a layer's matrices is applied. `rounding` has quicker ways than `linear`."""

    ask: Product = linear
    attended: Product = linear
    widen: Product = linear
    narrow: Product = linear


EXACT = Products()


def norm(graph: Graph, rows: str, by: Affine) -> str:
    return graph("LayerNormalization", rows, *by, epsilon=_EPSILON)


def _attention(graph: Graph, query: str, key: str, value: str) -> str:
    def heads(rows: str, order: list[int]) -> str:
        return graph("Transpose", graph("Reshape", rows, [0, 0, -1, HEAD_WIDTH]), perm=order)

    scores = graph("MatMul", heads(query, [0, 2, 1, 3]), heads(key, [0, 2, 3, 1]))
    shares = graph("Softmax", graph("Mul", scores, np.float32(HEAD_WIDTH**-0.5)), axis=-1)
    mixed = graph("MatMul", shares, heads(value, [0, 2, 1, 3]))
    return graph("Reshape", graph("Transpose", mixed, perm=[0, 2, 1, 3]), [0, 0, -1])


def transform(graph: Graph, rows: str, layer: Layer, products: Products = EXACT) -> str:
    """Pass tokens, shaped (1, count, width), through one layer."""
    normal = norm(graph, rows, layer.attention_norm)
    asked = [products.ask(graph, normal, it) for it in (layer.query, layer.key, layer.value)]
    rows = graph("Add", rows, products.attended(graph, _attention(graph, *asked), layer.attended))
    wide = products.widen(graph, norm(graph, rows, layer.perceptron_norm), layer.widen)
    wide = graph("Gelu", wide, approximate=layer.gelu)
    return graph("Add", rows, products.narrow(graph, wide, layer.narrow))
