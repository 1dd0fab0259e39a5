"""SigLIP 2 (Tschannen et al., 2025), which puts pictures, their regions and words in one space."""

from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any

import numpy as np
from PIL import Image

from nearsight.engine.arrays import Array, Pixels, Singles
from nearsight.engine.models import transformer
from nearsight.engine.models.graph import Graph
from nearsight.engine.models.runtime import Network
from nearsight.engine.models.transformer import HEAD_WIDTH, Affine, Layer

WIDTH, PATCHES_A_SIDE, TEXT_TOKENS = 768, 14, 64
_PATCH, _PATCHES, _LAYERS, _HEADS = 16, PATCHES_A_SIDE**2, 12, WIDTH // HEAD_WIDTH
_PARTS = (
    *("layer_norm1", "self_attn.q_proj", "self_attn.k_proj", "self_attn.v_proj"),
    *("self_attn.out_proj", "layer_norm2", "mlp.fc1", "mlp.fc2"),
)


def _file(name: str) -> Any:
    from huggingface_hub import try_to_load_from_cache

    revision = "75de2d55ec2d0b4efc50b3e9ad70dba96a7b2fa2"
    return try_to_load_from_cache("google/siglip2-base-patch16-224", name, revision=revision)


def _tensor(name: str, rows: Sequence[int] | None = None) -> Array:
    from safetensors import safe_open

    with safe_open(_file("model.safetensors"), "np") as file:
        if rows is None:
            return np.asarray(file.get_tensor(name))
        return np.vstack([file.get_slice(name)[row : row + 1] for row in rows])


def _affine(name: str) -> Affine:
    return Affine(_tensor(f"{name}.weight"), _tensor(f"{name}.bias"))


def _layers(side: str) -> Iterator[Layer]:
    for k in range(_LAYERS):
        yield Layer(*(_affine(f"{side}.encoder.layers.{k}.{part}") for part in _PARTS))


@Network
def _vision() -> Graph:
    graph = Graph(patches=(1, _PATCHES, 3 * _PATCH**2))
    weight, bias = _affine("vision_model.embeddings.patch_embedding")
    places = _tensor("vision_model.embeddings.position_embedding.weight")
    rows = transformer.linear(graph, "patches", Affine(weight.reshape(WIDTH, -1), bias + places))
    last = _affine("vision_model.post_layernorm")
    transformer.encode(graph, rows, _layers("vision_model"), last, "tanh")
    return graph


@Network
def _head() -> Graph:
    """Attention with one fixed query, so tokens are mixed first and only the mixtures projected."""
    graph, head = Graph(tokens=(_PATCHES, WIDTH), log_shares=(None, _PATCHES)), "vision_model.head"
    query, key, value = _tensor(f"{head}.attention.in_proj_weight").reshape(3, _HEADS, -1, WIDTH)
    query_bias, _, value_bias = _tensor(f"{head}.attention.in_proj_bias").reshape(3, _HEADS, -1)
    asked = np.einsum("hkw,w->hk", query, _tensor(f"{head}.probe").ravel()) + query_bias
    sought = np.einsum("hk,hkw->hw", asked, key) * HEAD_WIDTH**-0.5
    scores = graph("Unsqueeze", graph("Gemm", sought, "tokens", transB=1), [1])
    shares = graph("Softmax", graph("Add", scores, "log_shares"), axis=-1)
    values = graph("MatMul", graph("MatMul", shares, "tokens"), value.transpose(0, 2, 1))
    joined = graph("Reshape", graph("Transpose", values, perm=[1, 0, 2]), [-1, WIDTH])
    joined = graph("Add", joined, value_bias.ravel())
    rows = transformer.linear(graph, joined, _affine(f"{head}.attention.out_proj"))
    normal = transformer.norm(graph, rows, _affine(f"{head}.layernorm"))
    widen, narrow = _affine(f"{head}.mlp.fc1"), _affine(f"{head}.mlp.fc2")
    graph("Add", rows, transformer.perceptron(graph, normal, widen, narrow, "tanh"))
    return graph


@Network
def _text() -> Graph:
    graph = Graph(embedded=(1, TEXT_TOKENS, WIDTH))
    rows = graph("Add", "embedded", _tensor("text_model.embeddings.position_embedding.weight"))
    last = _affine("text_model.final_layer_norm")
    rows = transformer.encode(graph, rows, _layers("text_model"), last, "tanh")
    transformer.linear(graph, graph("Gather", rows, -1, axis=1), _affine("text_model.head"))
    return graph


@cache
def _tokenizer() -> Any:
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_file(_file("tokenizer.json"))
    tokenizer.enable_truncation(TEXT_TOKENS)
    return tokenizer


def _unit(rows: Singles) -> Singles:
    return np.asarray(rows / np.linalg.norm(rows, axis=-1, keepdims=True))


def tokens(picture: Pixels) -> Singles:
    """One token for each patch, row by row, of the picture squeezed into a square."""
    side = _PATCH * PATCHES_A_SIDE
    square = np.asarray(Image.fromarray(picture).resize((side, side), Image.Resampling.BILINEAR))
    return np.asarray(_vision(transformer.patches(square, _PATCH) / 127.5 - 1)[0])


def pool(found: Array, masks: Array | None = None) -> Singles:
    """A unit vector for each row of `masks`, which says how much each of the `tokens` counts.

    Without masks there is one row, for the whole picture: the vector that the model publishes.
    """
    shares = np.ones((1, _PATCHES)) if masks is None else masks.reshape(-1, _PATCHES)
    log_shares = np.log(shares, out=np.full(shares.shape, -1e30), where=shares > 0, dtype=float)
    return _unit(_head(found.astype(np.float32), log_shares.astype(np.float32)))


def words(texts: Sequence[str]) -> Singles:
    """A unit vector for each text, to be compared with those of `pool`."""
    table = "text_model.embeddings.token_embedding.weight"
    found = [_text(_tensor(table, _tokenizer().encode(it.lower()).ids)[None]) for it in texts]
    return _unit(np.vstack(found))
