"""Probes from a pretrained vision model. PyTorch is imported only when they are computed."""

import os
import threading
from functools import cache
from typing import Any

import numpy as np
from PIL import Image

from nearsight.engine.arrays import Array, Floats, Pixels, Singles
from nearsight.engine.probes.probe import Probe, ProbeSet
from nearsight.engine.segmentation.partition import Partition
from nearsight.engine.segmentation.regions import stretch
from nearsight.errors import NearsightError

MODEL = "facebook/dinov2-small"
WIDTH = 192  # Half the model's. A third of it costs 0.03 of mAP.
_WHOLE_PICTURE = 0.7  # The class token's weight beside a part's own patches.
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


def _unit(rows: Array) -> Floats:
    return np.asarray(rows / np.linalg.norm(rows, axis=-1, keepdims=True), np.float64)


@cache
def _projection(width: int) -> Floats:
    """Fixed random orthonormal directions, which keep distances with nothing to learn."""
    turn = np.linalg.qr(np.random.RandomState(0).normal(size=(width, width)))[0]
    return np.ascontiguousarray(turn[:, :WIDTH])


def pool(found: Singles, parts: Partition) -> Floats:
    """For each part, the mean of the patches that it covers plus some of the class token."""
    from scipy import sparse

    side, units = _SIDE // _PATCH, _unit(found)
    patches = stretch(np.arange(side * side).reshape(side, side), *parts.labels.shape)
    ones = np.ones(patches.size)
    overlap = sparse.coo_array(
        (ones, (parts.labels.ravel(), patches.ravel())), (len(parts.areas), side * side)
    )
    pooled = np.vstack([units[0], overlap.tocsr() @ units[1:]])
    # A matrix product would wake BLAS's threads, which then spin on the other cores.
    compact = _unit(np.einsum("nk,kw->nw", pooled, _projection(found.shape[1])))
    return _unit(compact[1:] + _WHOLE_PICTURE * compact[0])


def _compute(parts: Partition) -> Floats:
    return pool(tokens(parts.picture), parts)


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
