"""DINOv2 (Oquab et al., 2023), run by PyTorch on threads that the host program never uses."""

import copy
import os
import threading
from functools import cache
from typing import Any

import numpy as np
from PIL import Image

from nearsight.engine.arrays import Pixels, Singles
from nearsight.engine.forks import ForkSafeLock
from nearsight.engine.gpu import Gpu
from nearsight.engine.models.weights import Weights
from nearsight.engine.threads import Pool, on_new_thread
from nearsight.errors import NearsightError

# Stored signatures come from these, so another model needs other probe names or a new PIPELINE.
WEIGHTS = Weights(
    "facebook/dinov2-small",
    revision="ed25f3a31f01632728cabb09d1542f84ab7b0056",
    checksum="3a697b872089933d345fd71087af86e85ff31886cf1e2654763dc1884ef2af27",
)
_SHAPE = {"hidden_size": 384, "num_attention_heads": 6, "image_size": 518}
PATCHES_A_SIDE = 16
_SIDE = 14 * PATCHES_A_SIDE
_MEAN, _DEVIATION = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)  # As the model was trained.

_pool, _this_thread, _preparing = Pool("nearsight-model"), threading.local(), ForkSafeLock()


@cache
def _load(folder: str | None) -> Any:
    import torch
    from transformers import Dinov2Config, Dinov2Model
    from transformers.utils.logging import set_tqdm_hook

    tensors = {name: torch.tensor(it) for name, it in WEIGHTS.read(folder).items()}
    hook = set_tqdm_hook(lambda bar, args, options: bar(*args, **options | {"disable": True}))
    try:
        config = Dinov2Config(**_SHAPE)
        return Dinov2Model.from_pretrained(
            None, config=config, state_dict=tensors, dtype=torch.float32
        )
    finally:
        set_tqdm_hook(hook)


def _keep_to_one_core() -> None:
    """PyTorch's setting is this thread's, and also the default for new ones, which is put back."""
    import torch

    default = torch.get_num_threads()
    torch.set_num_threads(1)
    on_new_thread(torch.set_num_threads, default)


def _model() -> Any:
    try:
        with _preparing:
            if not hasattr(_this_thread, "is_ready"):
                _keep_to_one_core()
                _this_thread.is_ready = True
            return _load(os.environ.get("NEARSIGHT_MODEL"))
    except ImportError as error:
        raise NearsightError(
            'The semantic probes need an extra: pip install ".[semantic]", '
            "or ./scripts/run --semantic."
        ) from error


def _forward(model: Any, pixels: Singles) -> Singles:
    import torch

    with torch.inference_mode():
        found = model(pixel_values=torch.from_numpy(pixels).to(model.device)).last_hidden_state
    return np.asarray(found[0].cpu().numpy())


def _built_for_gpu() -> bool:
    import torch

    return bool(torch.version.cuda or torch.version.hip)


def _trial() -> bool:
    import torch

    if not torch.cuda.is_available():
        return False
    _forward(_model().to("cuda"), np.zeros((1, 3, _SIDE, _SIDE), np.float32))
    return True


_gpu = Gpu("PyTorch", _built_for_gpu, _trial)


def _run(pixels: Singles) -> Singles:
    model = _model()
    return _gpu.run(
        lambda: _forward(_gpu.kept(model, lambda: copy.deepcopy(model).to("cuda")), pixels),
        lambda: _forward(model, pixels),
    )


def tokens(picture: Pixels) -> Singles:
    """The model's class token, then one token for each patch, row by row."""
    square = np.asarray(Image.fromarray(picture).resize((_SIDE, _SIDE), Image.Resampling.BICUBIC))
    pixels = ((square / 255 - _MEAN) / _DEVIATION).transpose(2, 0, 1)[None].astype(np.float32)
    return _pool.submit(_run, pixels).result()
