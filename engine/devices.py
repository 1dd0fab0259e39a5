"""Where FAISS runs: on the GPU when one has passed its trial, otherwise on the CPU."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from importlib import metadata
from typing import Any, TypeVar

import faiss
import numpy as np

from nearsight.engine.arrays import Array, Indices, Singles
from nearsight.engine.gpu import Gpu

Value = TypeVar("Value")

_GPU_MOST_NEIGHBOURS = 2048
_CACHED_ROWS = 512
_PACKAGES = ("faiss-cpu", "faiss-gpu", "faiss-gpu-cu12")


@dataclass(frozen=True)
class Device:
    """`name` is "CPU" or "GPU", and `reason` says why. `problem` is a fault to mend, if any."""

    name: str
    reason: str
    problem: str | None = None


def _to_gpu(resources: Any, index: Any) -> Any:
    options = faiss.GpuClonerOptions()
    options.use_cuvs = False  # It has no inverted file of bytes.
    return faiss.index_cpu_to_gpu(resources, 0, index, options)


def _trial() -> bool:
    """Search on the GPU in each way that Nearsight does. Every point must find itself."""
    if not faiss.get_num_gpus():
        return False
    resources = faiss.StandardGpuResources()
    points, ids = np.random.default_rng(0).random((256, 16), np.float32), np.arange(256)
    found = [faiss.knn_gpu(resources, points, points, 1)[1]]
    for kind in "IDMap,Flat", "IVF2,SQ8":
        index = faiss.index_factory(points.shape[1], kind)
        index.train(points)
        index.add_with_ids(points, ids)
        found.append(_to_gpu(resources, index).search(points, 1)[1])
    if (ids != np.hstack(found).T).any():
        raise RuntimeError("A search gave wrong neighbours")
    return True


_gpu = Gpu("FAISS", lambda: hasattr(faiss, "StandardGpuResources"), _trial)


def _resources() -> Any:
    return _gpu.kept(_gpu, faiss.StandardGpuResources)


def gpu_copy(owner: object, index: Any) -> Any:
    """Within `on_device`: `index` on the GPU, for as long as `owner` lives. Keep no reference."""
    return _gpu.kept(owner, partial(_to_gpu, _resources(), index))


def device() -> Device:
    """The device that neighbour searches use now, and why.

    With a build of FAISS that has GPU support, the first call tries the GPU in another process.

    Example:
        >>> ns.device().name in ("CPU", "GPU")
        True
    """
    packages = [name for name in _PACKAGES if any(metadata.distributions(name=name))]
    clash = f"{' and '.join(packages)} overwrite each other: uninstall both, then install one."
    problem = clash if len(packages) > 1 else None
    if obstacle := _gpu.obstacle():
        return Device("CPU", obstacle, problem)
    return Device("GPU", "FAISS passed a trial search on it", problem)


@contextmanager
def one_thread() -> Iterator[None]:
    """Keep FAISS to the calling thread meanwhile. The pool is what uses every core."""
    before = faiss.omp_get_max_threads()  # Each thread has its own setting.
    faiss.omp_set_num_threads(1)
    try:
        yield
    finally:
        faiss.omp_set_num_threads(before)


def on_device(k: int, gpu: Callable[[], Value] | None, cpu: Callable[[], Value]) -> Value:
    """Run a search for `k` neighbours. If the GPU fails, this and later ones use the CPU."""
    with one_thread():
        return _gpu.run(gpu, cpu) if gpu and k <= _GPU_MOST_NEIGHBOURS else cpu()


def nearest(queries: Array, points: Array, k: int) -> tuple[Singles, Indices]:
    """Each query's `k` nearest points: their squared distances, ascending, and their rows."""
    xq, xb = (np.ascontiguousarray(rows, np.float32) for rows in (queries, points))
    found: tuple[Singles, Indices] = on_device(
        k, lambda: faiss.knn_gpu(_resources(), xq, xb, k), lambda: faiss.knn(xq, xb, k)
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

    return on_device(k, lambda: faiss.knn_gpu(_resources(), xq, xb, k)[0][:, -1], on_cpu)
