"""DINOv2-small (Oquab et al., 2023), which describes a picture and each of its patches."""

from collections.abc import Iterator
from functools import cache, partial

import numpy as np
from PIL import Image

from nearsight.engine.arrays import Array, Pixels, Singles
from nearsight.engine.forks import ForkSafeLock
from nearsight.engine.models import vision
from nearsight.engine.models.download import Published
from nearsight.engine.models.graph import Graph
from nearsight.engine.models.network import Network
from nearsight.engine.models.transformer import Affine, Layer
from nearsight.engine.models.weights import TENSORS, Weights

# Stored signatures come from these, so another model needs other probe names or a new PIPELINE.
WEIGHTS = Weights(
    "facebook/dinov2-small",
    revision="ed25f3a31f01632728cabb09d1542f84ab7b0056",
    files=[
        Published(
            TENSORS, 88_249_960, "ae1e99fcefd534ed978cdeb8326f08030c96e28b7a81ffcbc98a857c84d14be1"
        )
    ],
    checksums={"": "3a697b872089933d345fd71087af86e85ff31886cf1e2654763dc1884ef2af27"},
    mark="embeddings.mask_token",
)
WIDTH, PATCHES_A_SIDE = 384, 16
_PATCH, _LAYERS, _TRAINED_A_SIDE = 14, 12, 37
# Of each channel, as the model was trained.
_MEAN = 255 * np.array([[0.485], [0.456], [0.406]], np.float32)
_DEVIATION = 255 * np.array([[0.229], [0.224], [0.225]], np.float32)

_choosing = ForkSafeLock()


def _layers(tensors: dict[str, Array]) -> Iterator[Layer]:
    def take(k: int, name: str) -> Affine:
        return Affine.named(tensors, f"encoder.layer.{k}.{name}")

    for k in range(_LAYERS):
        first, second = (tensors[f"encoder.layer.{k}.layer_scale{n}.lambda1"] for n in (1, 2))
        query, key, value = (
            take(k, f"attention.attention.{it}") for it in ("query", "key", "value")
        )
        attended = take(k, "attention.output.dense").times(first)
        perceptron = take(k, "norm2"), take(k, "mlp.fc1"), take(k, "mlp.fc2").times(second)
        yield Layer(take(k, "norm1"), query, key, value, attended, *perceptron, "none")


def _places(trained: Array, side: int) -> Array:
    """The position embeddings of the patches, on a smaller grid than the model was trained with."""
    from nearsight.engine.opencv import cv2

    planes = trained.T.reshape(WIDTH, _TRAINED_A_SIDE, _TRAINED_A_SIDE)
    resized = [cv2.resize(it, (side, side), interpolation=cv2.INTER_CUBIC) for it in planes]
    return np.reshape(resized, (WIDTH, -1)).T


def _build(side: int, rounded: bool) -> Graph:
    """The class token is embedded as one more patch, which is all zeros."""
    tensors = WEIGHTS.read()
    weight, bias = Affine.named(tensors, "embeddings.patch_embeddings.projection")
    trained = tensors["embeddings.position_embeddings"][0]
    first = tensors["embeddings.cls_token"][0] + trained[0]
    embed = Affine(weight.reshape(WIDTH, -1), np.vstack([first, bias + _places(trained[1:], side)]))
    return vision.encoder(embed, _layers(tensors), Affine.named(tensors, "layernorm"), rounded)


@cache
def _network(side: int, rounded: bool) -> Network:
    return Network(WEIGHTS, partial(_build, side), rounded)


def tokens(picture: Pixels, side: int = PATCHES_A_SIDE, rounded: bool = False) -> Singles:
    """The model's class token, then one for each patch of a grid of `side` rows, row by row.

    If it is `rounded`, a CPU with VNNI is over twice as quick, at a cosine of about 0.998.
    """
    cut = (vision.patches(picture, side, _PATCH, Image.Resampling.BICUBIC) - _MEAN) / _DEVIATION
    rows = np.concatenate([np.zeros_like(cut[:1]), cut]).reshape(1, side**2 + 1, -1)
    with _choosing:
        network = _network(side, rounded)
    return np.asarray(network(rows)[0])
