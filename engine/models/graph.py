"""Write down a network as ONNX operations, which every runtime reads."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from nearsight.engine.arrays import Array

_OPSET, _IR_VERSION = 20, 9  # The first with Gelu.
_LARGE = 4096  # Numbers in an array that is handed over apart from the operations.


class Graph:
    """Operations on named values, of which the last gives the result.

    Large arrays stay in `weights`, as serializing them would copy each three times.
    """

    def __init__(self, **inputs: tuple[int | None, ...]) -> None:
        """`inputs` has the shape of each float32 input, with None for a length that varies."""
        self.inputs = inputs
        self.weights: dict[str, Array] = {}
        self._constants: dict[str, Array] = {}
        self._nodes: list[Any] = []

    def __call__(self, operation: str, *operands: str | ArrayLike, **attributes: object) -> str:
        """Add an operation on named values or on arrays, and return its result's name."""
        from onnx import helper

        names = [it if isinstance(it, str) else self._constant(it) for it in operands]
        result = f"{operation}{len(self._nodes)}"
        self._nodes.append(helper.make_node(operation, names, [result], None, None, **attributes))
        return result

    def _constant(self, value: ArrayLike) -> str:
        array = np.asarray(value)
        array = np.asarray(array, np.float32 if array.dtype.kind == "f" else None, order="C")
        name = f"constant{len(self.weights) + len(self._constants)}"
        (self.weights if array.size >= _LARGE else self._constants)[name] = array
        return name

    def serialized(self, whole: bool = False) -> bytes:
        """The ONNX model. Unless it is to be `whole`, each of `weights` is one more input."""
        from onnx import TensorProto, helper, numpy_helper

        declare, kind = helper.make_tensor_value_info, helper.np_dtype_to_tensor_dtype
        inside = self._constants | self.weights if whole else self._constants
        outside = {} if whole else self.weights
        graph = helper.make_graph(
            self._nodes,
            "network",
            [declare(name, TensorProto.FLOAT, shape) for name, shape in self.inputs.items()]
            + [declare(name, kind(it.dtype), it.shape) for name, it in outside.items()],
            [declare(self._nodes[-1].output[0], TensorProto.FLOAT, None)],
            [numpy_helper.from_array(it, name) for name, it in inside.items()],
        )
        opsets = [helper.make_opsetid("", _OPSET)]
        model = helper.make_model(graph, opset_imports=opsets, ir_version=_IR_VERSION)
        return bytes(model.SerializeToString())
