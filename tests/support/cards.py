"""Stand-ins for GPU builds of FAISS and ONNX Runtime. They use the CPU, and abort as CUDA does.

A test's `sitecustomize` calls one of the two, so it holds in every process that the test starts.
"""

import os
import sys
import time
from types import SimpleNamespace

_started_by = None
_fault = os.environ.get("FAULT")
_busy = False


def _note(event):
    with open(os.environ["CARD_LOG"], "a") as log:  # noqa: PTH123
        print(os.getpid(), event, file=log)


def _abort(message):
    print(message, file=sys.stderr, flush=True)
    os.abort()


def _use(step):
    """Abort at the step that FAULT names, after a fork, and under two threads at once."""
    global _started_by, _busy
    _started_by = _started_by or os.getpid()
    if _started_by != os.getpid() or _busy:
        _abort("CUDA was used after a fork, or by two threads")
    if _fault == step:
        _abort(f"CUDA error in {step}")
    if _fault == "hang":
        time.sleep(600)
    if os.environ.get("FULL"):
        raise RuntimeError("cudaMalloc error out of memory")
    _note(step)
    _busy = True
    time.sleep(0.005)
    _busy = False


def fit_faiss():
    import faiss

    class Resources:
        def __del__(self):
            _use("free")

    class Index(Resources):
        def __init__(self, _resources, _device, index, _options):
            _use("copy")
            # Copying to a GPU goes through this code, which refuses some parts of an index.
            self._index = index if isinstance(index, faiss.IndexIDMap) else faiss.clone_index(index)
            self.nprobe = 1

        def search(self, queries, k):
            _use("search")
            if hasattr(self._index, "nprobe"):
                self._index.nprobe = self.nprobe
            squares, ids = self._index.search(queries, k)
            return squares, ids + (_fault == "wrong")

    faiss.StandardGpuResources, faiss.GpuClonerOptions = Resources, SimpleNamespace
    faiss.index_cpu_to_gpu = Index
    faiss.get_num_gpus = lambda: _use("count") or int(_fault != "absent")
    faiss.knn_gpu = lambda _resources, *arguments: _use("knn") or faiss.knn(*arguments)


def fit_onnxruntime():
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    class Session(onnxruntime.InferenceSession):
        def __init__(self, model, providers, **options):
            super().__init__(model, providers=["CPUExecutionProvider"], **options)
            self._asked = [name for name, _ in providers if _fault != "absent"]

        def get_providers(self):
            return self._asked

        def run(self, *arguments):
            return _use("forward") or super().run(*arguments)

    onnxruntime.InferenceSession, onnxruntime.preload_dlls = Session, lambda: None
