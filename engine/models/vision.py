"""The vision transformer (Dosovitskiy et al., 2021): from a picture's patches to their tokens."""

from collections.abc import Iterable
from itertools import islice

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


def encoder(
    embed: Affine, layers: Iterable[Layer], last: Affine, rounded: bool, spared: int = 0
) -> Graph:
    """`embed` has a row of bias for each patch's place.

    If it is `rounded`, all but the first `spared` layers use 8-bit products.
    """
    graph, layers = Graph(patches=(1, len(embed.bias), embed.weight.shape[1])), iter(layers)
    rows = linear(graph, "patches", embed)
    for layer in islice(layers, spared if rounded else None):
        rows = transform(graph, rows, layer)
    if not rounded:
        norm(graph, rows, last)
        return graph
    unchanged = Affine(np.eye(len(last.bias), dtype=np.float32), np.zeros_like(last.bias))
    rows = linear(graph, rows, rounding.writing(unchanged))
    for layer in layers:
        rows = transform(graph, rows, rounding.turned(layer), rounding.ROUNDED)
    linear(graph, norm(graph, rows, rounding.plain(last)), rounding.reading(last, unchanged))
    return graph
