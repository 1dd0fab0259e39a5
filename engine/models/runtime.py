"""Run a network on the CPU, by OpenVINO."""

import sys
import threading
from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np

from nearsight.engine.arrays import Singles
from nearsight.engine.forks import ForkSafeLock
from nearsight.engine.models.graph import Graph

_preparing = ForkSafeLock()
PRECISION = "f32"


@cache
def _openvino() -> Any:
    """Importing OpenVINO's converter reports to Intel, and the rest does without it."""
    converter = "openvino.tools.ovc"
    sys.modules.setdefault(converter, None)  # type: ignore[arg-type]
    try:
        import openvino
    finally:
        if sys.modules[converter] is None:
            del sys.modules[converter]
    return openvino


def _compile(graph: Graph) -> Any:
    openvino = _openvino()
    core = openvino.Core()
    model = core.read_model(graph.serialized())
    for parameter in model.get_parameters()[len(graph.inputs) :]:
        weight = openvino.op.Constant(graph.weights[parameter.friendly_name], shared_memory=True)
        parameter.output(0).replace(weight.output(0))
        model.remove_parameter(parameter)
    options = {
        "INFERENCE_PRECISION_HINT": PRECISION,
        "INFERENCE_NUM_THREADS": 1,
        "NUM_STREAMS": 1,
        "ENABLE_CPU_PINNING": False,
    }
    return core.compile_model(model, "CPU", options)


class Network:
    """A graph that is built and compiled when it is first run."""

    def __init__(self, build: Callable[[], Graph]) -> None:
        self._build, self._compiled, self._thread = build, None, threading.local()

    def __call__(self, *inputs: Singles) -> Singles:
        with _preparing:
            if self._compiled is None:
                self._compiled = _compile(self._build())
        if not hasattr(self._thread, "request"):
            self._thread.request = self._compiled.create_infer_request()
        return np.asarray(self._thread.request.infer(inputs)[0])
