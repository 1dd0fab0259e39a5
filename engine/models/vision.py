"""The vision transformer (Dosovitskiy et al., 2021): from a picture's patches to their tokens."""

from collections.abc import Iterable

import numpy as np
from PIL import Image

from nearsight.engine.arrays import Pixels, Singles
from nearsight.engine.models import rounding
from nearsight.engine.models.graph import Graph
from nearsight.engine.models.transformer import Affine, Layer, linear, norm, transform


def patches(picture: Pixels, count: int, side: int, resampling: Image.Resampling) -> Singles:
    """Squeeze a picture into `count` rows of square patches, shaped (patch, channel, pixel)."""
    square = np.asarray(Image.fromarray(picture).resize((count * side,) * 2, resampling))
    cut = square.reshape(count, side, count, side, 3).transpose(0, 2, 4, 1, 3)
    return np.ascontiguousarray(cut, np.float32).reshape(count**2, 3, side**2)


def encoder(embed: Affine, layers: Iterable[Layer], last: Affine, rounded: bool) -> Graph:
    """`embed` has a row of bias for each patch's place. If `rounded`, it uses 8-bit products."""
    graph = Graph(patches=(1, len(embed.bias), embed.weight.shape[1]))
    if not rounded:
        rows = linear(graph, "patches", embed)
        for layer in layers:
            rows = transform(graph, rows, layer)
        norm(graph, rows, last)
        return graph
    rows = linear(graph, "patches", rounding.writing(embed))
    for depth, layer in enumerate(layers):
        # The first perceptron reads faint detail. Rounded, it causes most of the whole error.
        products = rounding.ROUNDED if depth else rounding.ROUNDED._replace(widen=linear)
        rows = transform(graph, rows, rounding.turned(layer), products)
    unchanged = Affine(np.eye(len(last.bias), dtype=np.float32), np.zeros_like(last.bias))
    linear(graph, norm(graph, rows, rounding.plain(last)), rounding.reading(last, unchanged))
    return graph
