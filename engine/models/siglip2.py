"""SigLIP 2 (Tschannen et al., 2025), which puts pictures, their regions and words in one space."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any

import numpy as np
from PIL import Image

from nearsight.engine.arrays import Array, Pixels, Singles
from nearsight.engine.models import vision
from nearsight.engine.models.download import Published
from nearsight.engine.models.graph import Graph
from nearsight.engine.models.network import Network
from nearsight.engine.models.transformer import HEAD_WIDTH, Affine, Layer, linear, norm, transform
from nearsight.engine.models.weights import TENSORS, Weights
from nearsight.errors import NearsightError

_VISION = "vision_model.embeddings.", "vision_model.encoder.", "vision_model.post_layernorm."
_HEAD = "vision_model.head."
_TEXT = tuple(f"text_model.{it}" for it in ("embeddings.position", "encoder", "final", "head"))
_TABLE = "text_model.embeddings.token_embedding.weight"  # Half of the file.
_TOKENIZER = Published(
    "tokenizer.model", 4_241_003, "61a7b147390c64585d6c3543dd6fc636906c9af3865a5548f27f31aee1d4c8e2"
)
# Stored signatures come from these, so another model needs other probe names or a new PIPELINE.
WEIGHTS = Weights(
    "google/siglip2-base-patch16-224",
    revision="75de2d55ec2d0b4efc50b3e9ad70dba96a7b2fa2",
    files=[
        _TOKENIZER,
        Published(
            TENSORS,
            1_500_800_904,
            "612923381c76ec5a9bed335d1c48827e3f2e506ac31b044b63b2031fadee6a0b",
        ),
    ],
    checksums={
        _VISION: "2314b1f600a2c8708ce91b02920e2b8432a133b7b10fe64b217e052e69a816e4",
        _HEAD: "4c3d630e93627eb8b5ef832c329ad84320b9b14bfe3b6509ec78865ec3ef4be0",
        _TEXT: "0bc0068dcbf13d6ba4e408d3df66e3c09ebf454c6377f4022fdbf780785e4569",
    },
    mark=_TABLE,
)
WIDTH, PATCHES_A_SIDE, TEXT_TOKENS = 768, 14, 64
_PATCH, _PATCHES, _LAYERS, _HEADS = 16, PATCHES_A_SIDE**2, 12, WIDTH // HEAD_WIDTH
_VOCABULARY, _PADDING, _END = 256_000, 0, 1
_LONGEST_TEXT = 10_000  # Characters. More cannot fit, and is refused without being read.
# Pasted text brings soft hyphens, zero-width spaces, marks of direction and byte order marks.
_INVISIBLE = re.compile("[\u00ad\u200b\u200e\u200f\u202a-\u202e\u2060\ufeff]")
_UNDECODED = re.compile("[\ud800-\udfff]")


def _layers(tensors: dict[str, Array], side: str) -> Iterator[Layer]:
    def take(k: int, name: str) -> Affine:
        return Affine.named(tensors, f"{side}.encoder.layers.{k}.{name}")

    for k in range(_LAYERS):
        query, key, value, out = (take(k, f"self_attn.{it}_proj") for it in ("q", "k", "v", "out"))
        perceptron = take(k, "layer_norm2"), take(k, "mlp.fc1"), take(k, "mlp.fc2")
        yield Layer(take(k, "layer_norm1"), query, key, value, out, *perceptron, "tanh")


def _build_vision(rounded: bool) -> Graph:
    tensors = WEIGHTS.read(_VISION)
    weight, bias = Affine.named(tensors, "vision_model.embeddings.patch_embedding")
    places = tensors["vision_model.embeddings.position_embedding.weight"]
    embed = Affine(weight.reshape(WIDTH, -1), bias + places)
    last = Affine.named(tensors, "vision_model.post_layernorm")
    # The first layer reads faint detail. Rounded, it would cause more error than all the rest.
    return vision.encoder(embed, _layers(tensors, "vision_model"), last, rounded, spared=1)


def _build_head(_rounded: bool) -> Graph:
    """Attention with one fixed query, so tokens are mixed first and only the mixtures projected."""
    tensors = {name.removeprefix(_HEAD): it for name, it in WEIGHTS.read(_HEAD).items()}
    graph = Graph(tokens=(_PATCHES, WIDTH), log_shares=(None, _PATCHES))
    query, key, value = tensors["attention.in_proj_weight"].reshape(3, _HEADS, -1, WIDTH)
    query_bias, _, value_bias = tensors["attention.in_proj_bias"].reshape(3, _HEADS, -1)
    asked = np.einsum("hkw,w->hk", query, tensors["probe"].ravel()) + query_bias
    sought = np.einsum("hk,hkw->hw", asked, key) * HEAD_WIDTH**-0.5
    scores = graph("Unsqueeze", graph("Gemm", sought, "tokens", transB=1), [1])
    shares = graph("Softmax", graph("Add", scores, "log_shares"), axis=-1)
    values = graph("MatMul", graph("MatMul", shares, "tokens"), value.transpose(0, 2, 1))
    joined = graph("Reshape", graph("Transpose", values, perm=[1, 0, 2]), [-1, WIDTH])
    joined = graph("Add", joined, value_bias.ravel())
    rows = linear(graph, joined, Affine.named(tensors, "attention.out_proj"))
    normal = norm(graph, rows, Affine.named(tensors, "layernorm"))
    wide = graph(
        "Gelu", linear(graph, normal, Affine.named(tensors, "mlp.fc1")), approximate="tanh"
    )
    graph("Add", rows, linear(graph, wide, Affine.named(tensors, "mlp.fc2")))
    return graph


def _build_text(_rounded: bool) -> Graph:
    tensors, graph = WEIGHTS.read(_TEXT), Graph(embedded=(1, TEXT_TOKENS, WIDTH))
    rows = graph("Add", "embedded", tensors["text_model.embeddings.position_embedding.weight"])
    for layer in _layers(tensors, "text_model"):
        rows = transform(graph, rows, layer)
    rows = norm(graph, rows, Affine.named(tensors, "text_model.final_layer_norm"))
    linear(graph, graph("Gather", rows, -1, axis=1), Affine.named(tensors, "text_model.head"))
    return graph


_vision = {rounded: Network(WEIGHTS, _build_vision, rounded) for rounded in (False, True)}
_head, _text = Network(WEIGHTS, _build_head), Network(WEIGHTS, _build_text)


@cache
def _tokenizer() -> Any:
    from sentencepiece import SentencePieceProcessor

    return SentencePieceProcessor(model_proto=WEIGHTS.content(_TOKENIZER))


def _unit(rows: Singles) -> Singles:
    return np.asarray(rows / np.linalg.norm(rows, axis=-1, keepdims=True))


def tokens(picture: Pixels, rounded: bool = True) -> Singles:
    """One token for each patch, row by row, of the picture squeezed into a square.

    If it is `rounded`, a CPU with VNNI is three times as quick, at a cosine of about 0.999.
    """
    cut = vision.patches(picture, PATCHES_A_SIDE, _PATCH, Image.Resampling.BILINEAR)
    return np.asarray(_vision[rounded](cut.reshape(1, _PATCHES, -1) / 127.5 - 1)[0])


def pool(found: Array, masks: Array | None = None) -> Singles:
    """A unit vector for each row of `masks`, which says how much each of the `tokens` counts.

    Without masks there is one row, for the whole picture: the vector that the model publishes.
    """
    shares = np.ones((1, _PATCHES)) if masks is None else masks.reshape(-1, _PATCHES)
    log_shares = np.log(shares, out=np.full(shares.shape, -1e30), where=shares > 0, dtype=float)
    return _unit(_head(found, log_shares))


def spell(text: str) -> list[int]:
    """The numbers of a text's tokens. The model was trained on lower case, padded to one length."""
    too_long = NearsightError(
        f"That is too many words: the model reads {TEXT_TOKENS - 1} tokens, which is about 50 "
        "words of English. Use fewer."
    )
    if len(text) > _LONGEST_TEXT:
        raise too_long
    # Accents may come apart from their letters, and Asian keyboards type letters of full width.
    text = unicodedata.normalize("NFKC", text).lower()
    text = " ".join(_INVISIBLE.sub("", text).split())
    if not text:
        raise NearsightError("There are no words to search for.")
    if _UNDECODED.search(text):
        raise NearsightError("The words are not valid text; set your terminal to UTF-8.")
    numbers = [*_tokenizer().encode(text), _END]
    if len(numbers) > TEXT_TOKENS:
        raise too_long
    return numbers + [_PADDING] * (TEXT_TOKENS - len(numbers))


def words(texts: Sequence[str]) -> Singles:
    """A unit vector for each text, to be compared with those of `pool`."""
    embedded = (WEIGHTS.rows(_TABLE, spell(text), (_VOCABULARY, WIDTH)) for text in texts)
    return _unit(np.array([_text(it[None])[0] for it in embedded], np.float32).reshape(-1, WIDTH))
