"""Probes from a pretrained vision model. PyTorch is imported only when they are computed."""

import os
import threading
from functools import cache
from typing import Any

import numpy as np
from PIL import Image

from engine.arrays import Floats, Pixels, Singles
from engine.errors import NearsightError
from engine.probes.probe import Probe, ProbeSet
from engine.segmentation.partition import Partition
from engine.segmentation.regions import stretch

MODEL = "facebook/dinov2-small"
WIDTH = 128
_SIDE, _PATCH = 224, 14
_MEAN, _DEVIATION = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)  # As the model was trained.
_loading = threading.Lock()


@cache
def _load(source: str) -> Any:
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    try:
        import torch
        from transformers import Dinov2Model
        from transformers.utils import logging
    except ImportError as error:
        raise NearsightError(
            'The semantic probes need an extra: pip install ".[semantic]", '
            "or ./scripts/run --semantic."
        ) from error
    logging.disable_progress_bar()
    for offline in (True, False):  # The hub is asked only for a model that is not here yet.
        try:
            model = Dinov2Model.from_pretrained(
                source, local_files_only=offline, use_safetensors=True
            )
        except (OSError, ValueError) as error:
            if not offline:
                raise NearsightError(
                    f"The model {source} cannot be loaded; connect to the internet, "
                    f"or set NEARSIGHT_MODEL to a folder that holds {MODEL}."
                ) from error
        else:
            break
    return model.eval().to("cuda" if torch.cuda.is_available() else "cpu")


def tokens(picture: Pixels) -> Singles:
    """The model's class token, then one token for each patch, row by row."""
    with _loading:
        model = _load(os.environ.get("NEARSIGHT_MODEL") or MODEL)
    import torch

    torch.set_num_threads(1)  # The pool is what uses every core.
    square = np.asarray(Image.fromarray(picture).resize((_SIDE, _SIDE), Image.Resampling.BICUBIC))
    pixels = ((square / 255 - _MEAN) / _DEVIATION).transpose(2, 0, 1)[None].astype(np.float32)
    with torch.inference_mode():
        found = model(pixel_values=torch.from_numpy(pixels).to(model.device)).last_hidden_state
    return np.asarray(found[0].cpu().numpy())


def _compute(parts: Partition) -> Floats:
    return pool(tokens(parts.picture), parts)


def pool(found: Singles, parts: Partition) -> Floats:
    side = _SIDE // _PATCH
    patches = stretch(np.arange(side * side).reshape(side, side), *parts.labels.shape)
    pairs = (parts.labels.astype(np.int64) * side * side + patches).ravel()
    overlap = np.bincount(pairs, minlength=len(parts.areas) * side * side).reshape(-1, side * side)
    pooled = overlap @ found[1:] / parts.areas[:, None]
    pooled = pooled / np.linalg.norm(pooled, axis=1, keepdims=True) + found[0] / np.linalg.norm(
        found[0]
    )
    return np.asarray(pooled[:, :WIDTH])


PROBES = [
    Probe(f"semantic-{k + 1}", "A feature of the pretrained model", _compute, k)
    for k in range(WIDTH)
]
SEMANTIC = ProbeSet(
    "semantic",
    "What things are, as a pretrained model sees them. Slower to index, and much the best.",
    {probe.name: probe.scale for probe in PROBES},
    epsilon=0.7,
    size_weight=0.0,
)
