"""Run a graph on the CPU, by OpenVINO."""

import os
import platform
import sys
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

import numpy as np

from nearsight.engine.arrays import Singles
from nearsight.engine.models import rounding
from nearsight.engine.models.graph import Graph

_CONVERTER = "openvino.tools.ovc"
# These hold its kernels to older instructions. It would choose bfloat16 all the same, and fail.
_LIMITS = {"ONEDNN_MAX_CPU_ISA", "DNNL_MAX_CPU_ISA"}


@cache
def _openvino() -> Any:
    """Importing its converter sends usage data to Intel. It runs without, if that fails."""
    sys.modules.setdefault(_CONVERTER, None)  # type: ignore[arg-type]
    try:
        import openvino
    finally:
        if sys.modules[_CONVERTER] is None:
            del sys.modules[_CONVERTER]
    return openvino


def compiled(
    graph: Graph, at_once: int, rounded: bool = False
) -> Callable[[Sequence[Singles]], Singles]:
    """Each call runs on one core, so its result never depends on how many there are."""
    openvino = _openvino()
    core = openvino.Core()
    model = core.read_model(graph.serialized())
    for parameter in model.get_parameters()[len(graph.inputs) :]:
        weight = openvino.op.Constant(graph.weights[parameter.friendly_name], shared_memory=True)
        parameter.output(0).replace(weight.output(0))
        model.remove_parameter(parameter)
    options: dict[str, object] = {
        "NUM_STREAMS": at_once,
        "INFERENCE_NUM_THREADS": at_once,
        "ENABLE_HYPER_THREADING": True,
        "ENABLE_CPU_PINNING": False,
    }
    # Left to itself, it uses bfloat16 on a CPU that has it. That is as fine as rounded products.
    if not rounded or _LIMITS & os.environ.keys():
        options["INFERENCE_PRECISION_HINT"] = "f32"
    ready = core.compile_model(model, "CPU", options)

    def run(inputs: Sequence[Singles]) -> Singles:
        request = ready.create_infer_request()
        request.start_async(list(inputs))  # This takes any free core; `infer` waits for its own.
        request.wait()
        return np.array(request.get_output_tensor().data)

    return run


@cache
def can_round() -> bool:
    """Whether this CPU has the VNNI instructions that make 8-bit products right and quick.

    Without them, pairs of products are summed in 16 bits, and this one overflows.
    """
    if platform.machine().lower() not in ("x86_64", "amd64"):
        return False
    graph, ones = Graph(rows=(1, 64, 64)), np.ones((64, 64), np.float32)
    rounding.product(graph, "rows", ones, 1 / 255, 0)
    return bool(np.allclose(compiled(graph, 1)([ones[None]]), 64))
