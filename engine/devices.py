"""Where FAISS runs: on the GPU when it sees one, otherwise on the CPU."""

import logging
import threading
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from importlib import metadata
from typing import Any, TypeVar

import faiss
import numpy as np

from nearsight.engine.arrays import Array, Indices, Singles

Result = TypeVar("Result")

_GPU_MOST_NEIGHBOURS = 2048
_CACHED_ROWS = 512
_PACKAGES = ("faiss-cpu", "faiss-gpu", "faiss-gpu-cu12")
_gpu_lock = threading.Lock()  # FAISS's GPU resources serve one thread at a time.
_gpu_failure: str | None = None


@dataclass(frozen=True)
class Device:
    name: str
    reason: str
    problem: str | None = None


@cache
def _gpu_count() -> int:
    return int(faiss.get_num_gpus())


@cache
def _gpu_resources() -> Any:
    return faiss.StandardGpuResources()


def device() -> Device:
    """The device that neighbour searches use now, and why."""
    packages = [name for name in _PACKAGES if any(metadata.distributions(name=name))]
    clash = f"{' and '.join(packages)} overwrite each other: uninstall both, then install one."
    problem = clash if len(packages) > 1 else None
    if _gpu_failure:
        return Device("CPU", f"the GPU failed ({_gpu_failure})", problem)
    if _gpu_count():
        return Device("GPU", "FAISS sees one", problem)
    built_for_gpu = hasattr(faiss, "StandardGpuResources")
    reason = "FAISS sees no GPU" if built_for_gpu else "this build of FAISS has no GPU support"
    return Device("CPU", reason, problem)


def on_device(k: int, gpu: Callable[[Any], Result] | None, cpu: Callable[[], Result]) -> Result:
    """Run a search for `k` neighbours. If the GPU fails, this and later ones use the CPU."""
    global _gpu_failure
    if gpu and _gpu_count() and not _gpu_failure and k <= _GPU_MOST_NEIGHBOURS:
        try:
            with _gpu_lock:
                return gpu(_gpu_resources())
        except (RuntimeError, MemoryError) as error:  # FAISS reports a full GPU as either.
            _gpu_failure = str(error).partition("\n")[0] or "out of memory"
            logging.getLogger("nearsight").warning("Moving to the CPU: %s", device().reason)
    faiss.omp_set_num_threads(1)  # It holds for this thread. The pool is what uses every core.
    return cpu()


def nearest(queries: Array, points: Array, k: int) -> tuple[Singles, Indices]:
    """Each query's `k` nearest points: their squared distances, ascending, and their rows."""
    xq, xb = (np.ascontiguousarray(rows, np.float32) for rows in (queries, points))
    found: tuple[Singles, Indices] = on_device(
        k, lambda resources: faiss.knn_gpu(resources, xq, xb, k), lambda: faiss.knn(xq, xb, k)
    )
    return found


def kth_square(queries: Array, points: Array, k: int) -> Singles:
    """Each query's squared distance to its `k`-th nearest of a few hundred points."""
    xq, xb = (np.ascontiguousarray(rows, np.float32) for rows in (queries, points))

    def on_cpu() -> Singles:  # Selecting in place is ten times faster than FAISS's heaps.
        found = np.empty(len(xq), np.float32)
        for start in range(0, len(xq), _CACHED_ROWS):
            squares = faiss.pairwise_distances(xq[start : start + _CACHED_ROWS], xb)
            squares.view(np.int32).partition(k - 1)  # Floats from 0 up are ordered as their bits.
            found[start : start + _CACHED_ROWS] = squares[:, k - 1]
        return found

    return on_device(k, lambda resources: faiss.knn_gpu(resources, xq, xb, k)[0][:, -1], on_cpu)
