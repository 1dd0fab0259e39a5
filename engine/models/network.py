"""A network that is built when it is first run, for the device that will run it."""

import ctypes
import os
import threading
from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from nearsight.engine.arrays import Array, Singles
from nearsight.engine.forks import after_fork
from nearsight.engine.models import answers, cpu, cuda
from nearsight.engine.models.graph import Graph
from nearsight.engine.models.weights import Weights, local_folder
from nearsight.engine.threads import THREADS, Pool
from nearsight.errors import NearsightError

_AT_ONCE = min(THREADS, 16)  # Each has its own working memory, and indexing is to stay under 2 GB.

# One network is prepared at a time, which bounds the memory. A fork waits for it, or the child
# would find libraries half imported, and OpenVINO's locks held by a thread that it lacks.
_preparing = threading.Lock()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=_preparing.acquire,
        after_in_parent=_preparing.release,
        after_in_child=_preparing.release,
    )


class Network:
    """`build` is told whether to round its products: if `rounded`, and the device gains by it."""

    def __init__(
        self, weights: Weights, build: Callable[[bool], Graph], rounded: bool = False
    ) -> None:
        self._weights, self._build, self._rounded = weights, build, rounded
        self._compiled: dict[object, Callable[[Sequence[Singles]], Singles]] = {}
        # Python waits for these at exit. A daemon thread inside OpenVINO would abort the process.
        self._threads = Pool("nearsight-model")
        after_fork(self._abandon)

    def _abandon(self) -> None:
        """A child lacks the threads of what its parent compiled. Freeing it would wait for them."""
        ctypes.pythonapi.Py_IncRef(ctypes.py_object(self._compiled))
        self._compiled = {}

    def __call__(self, *inputs: Array) -> Singles:
        if not self._compiled:
            self._weights.require()  # On the caller's thread, where Ctrl-C can stop a download.
        given = [np.ascontiguousarray(it, np.float32) for it in inputs]
        on_gpu, on_cpu = partial(self._on_gpu, given), partial(self._on_cpu, given)
        return np.asarray(self._threads.submit(cuda.GPU.run, on_gpu, on_cpu).result())

    def _on_gpu(self, inputs: Sequence[Singles]) -> Singles:
        return np.asarray(cuda.GPU.kept(self, lambda: cuda.compiled(self._build(False)))(inputs))

    def _on_cpu(self, inputs: Sequence[Singles]) -> Singles:
        if (folder := local_folder()) not in self._compiled:
            with _preparing:
                if folder not in self._compiled:
                    self._compiled[folder] = self._checked()
        return self._compiled[folder](inputs)

    def _checked(self) -> answers.Run:
        """The last try is in float32, should rounding not suit this CPU."""
        quick, name = self._rounded and cpu.can_round(), self._weights.repository
        for rounded in quick, quick, False:
            graph = self._build(rounded)
            run = cpu.compiled(graph, _AT_ONCE, rounded)
            if answers.is_right(run, name, graph, _AT_ONCE):
                return run
        raise NearsightError(f"OpenVINO runs {name} wrongly here. Try another version of it.")
