"""Run a graph on an NVIDIA GPU, by ONNX Runtime's GPU build, if that is installed."""

import os
from collections.abc import Callable, Sequence
from functools import cache
from importlib import metadata
from typing import Any

import numpy as np

from nearsight.engine.arrays import Singles
from nearsight.engine.gpu import Gpu
from nearsight.engine.models.graph import Graph
from nearsight.engine.models.transformer import HEAD_WIDTH, Affine, Layer, transform

_PROVIDER = "CUDAExecutionProvider"


@cache
def _is_installed() -> bool:
    return any(metadata.distributions(name="onnxruntime-gpu"))


@cache
def _onnxruntime() -> Any:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # Nothing else stops its report on starting.
    import onnxruntime

    onnxruntime.preload_dlls()  # CUDA's libraries, from the packages that pip installed.
    return onnxruntime


def compiled(graph: Graph) -> Callable[[Sequence[Singles]], Singles]:
    """Any failure is raised as a RuntimeError, which `Gpu.run` answers by using the CPU."""
    try:
        provider = _PROVIDER, {"use_tf32": 0}
        session = _onnxruntime().InferenceSession(
            graph.serialized(whole=True), providers=[provider], enable_fallback=False
        )
    except Exception as error:  # Its errors share no type.
        raise RuntimeError(error) from error
    if _PROVIDER not in session.get_providers():
        raise RuntimeError("ONNX Runtime cannot load CUDA")

    def run(inputs: Sequence[Singles]) -> Singles:
        try:
            return np.asarray(session.run(None, dict(zip(graph.inputs, inputs, strict=True)))[0])
        except Exception as error:
            raise RuntimeError(error) from error

    return run


def _trial() -> bool:
    """One small layer uses the same kinds of kernel as a whole model."""
    graph, same = Graph(rows=(1, 4, HEAD_WIDTH)), Affine(np.eye(HEAD_WIDTH), np.zeros(HEAD_WIDTH))
    norm = Affine(np.ones(HEAD_WIDTH), same.bias)
    transform(graph, "rows", Layer(norm, same, same, same, same, norm, same, same, "tanh"))
    return bool(np.allclose(compiled(graph)([np.ones((1, 4, HEAD_WIDTH), np.float32)]), 1))


GPU = Gpu("ONNX Runtime", _is_installed, _trial, "the gpu extra is not installed")
