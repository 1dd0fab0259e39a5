"""A network that is built when it is first run, for the device that will run it."""

import ctypes
from collections.abc import Callable, Sequence

import numpy as np

from nearsight.engine.arrays import Array, Singles
from nearsight.engine.forks import ForkSafeLock, after_fork
from nearsight.engine.models import cpu, cuda
from nearsight.engine.models.graph import Graph
from nearsight.engine.models.weights import local_folder
from nearsight.engine.threads import THREADS

_MOST_AT_ONCE = 16  # Each has working memory of its own, and indexing is to stay under 2 GB.


class Network:
    """`build` is told the `levels` to round its products to, or None to keep float32."""

    def __init__(
        self, build: Callable[[int | None], Graph], rounded: bool = False, at_once: int = THREADS
    ) -> None:
        self._build, self._rounded, self._at_once = build, rounded, min(at_once, _MOST_AT_ONCE)
        self._lock = ForkSafeLock()
        self._compiled: dict[object, Callable[[Sequence[Singles]], Singles]] = {}
        after_fork(self._abandon)

    def _abandon(self) -> None:
        """A child lacks the threads of what its parent compiled. Freeing it would wait for them."""
        ctypes.pythonapi.Py_IncRef(ctypes.py_object(self._compiled))
        self._compiled = {}

    def __call__(self, *inputs: Array) -> Singles:
        given = [np.ascontiguousarray(it, np.float32) for it in inputs]
        return cuda.GPU.run(lambda: self._on_gpu(given), lambda: self._on_cpu(given))

    def _on_gpu(self, inputs: Sequence[Singles]) -> Singles:
        return np.asarray(cuda.GPU.kept(self, lambda: cuda.compiled(self._build(None)))(inputs))

    def _on_cpu(self, inputs: Sequence[Singles]) -> Singles:
        with self._lock:
            if (folder := local_folder()) not in self._compiled:
                graph = self._build(cpu.levels() if self._rounded else None)
                self._compiled[folder] = cpu.compiled(graph, self._at_once)
        return self._compiled[folder](inputs)
