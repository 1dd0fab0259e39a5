"""Whether a library may use the GPU, and the way back to the CPU.

A CUDA fault can abort the process, with no exception to catch. So each library first does a small
piece of real work on the GPU in another process.
"""

import ctypes
import logging
import os
import subprocess
import sys
import threading
import weakref
from collections.abc import Callable
from typing import Any, TypeVar

from nearsight.engine.forks import ForkSafeLock, after_fork, is_forked
from nearsight.errors import NearsightError

Value = TypeVar("Value")

TRIAL_SECONDS = 60  # A healthy card needs a few. A driver that is stuck never answers.
_NO_CARD = 77  # The exit status of a trial that finds no GPU.


def _cpu_is_asked_for() -> bool:
    asked = os.environ.get("NEARSIGHT_DEVICE", "")
    if asked.lower() not in ("", "auto", "cpu"):
        raise NearsightError(f'NEARSIGHT_DEVICE is "{asked}"; set it to auto or cpu, or unset it.')
    return asked.lower() == "cpu"


class Gpu:
    """One library's use of the GPU.

    `built` says whether the library was built with GPU support. `trial` is a module's function
    that uses the GPU as the real work will, or returns False if there is none. `unbuilt` is the
    reason to give when it is not built so.
    """

    def __init__(
        self, library: str, built: Callable[[], bool], trial: Callable[[], bool], unbuilt: str = ""
    ) -> None:
        self._unbuilt = unbuilt or f"this build of {library} has no GPU support"
        self._library, self._built, self._trial = library, built, trial
        self._tried = False
        self._obstacle: str | None = None
        self._kept: dict[int, Any] = {}
        # The GPU serves one thread at a time. The garbage collector may free a copy in mid-use.
        self._lock = ForkSafeLock(threading.RLock)
        # Even freeing the parent's copies would abort a child, so they outlive its exit.
        after_fork(lambda: ctypes.pythonapi.Py_IncRef(ctypes.py_object(self._kept)))

    def obstacle(self) -> str | None:
        """Why the CPU does the work, or None if the GPU does. The first call may run the trial."""
        if _cpu_is_asked_for():
            return "NEARSIGHT_DEVICE is cpu"
        if not self._built():
            return self._unbuilt
        if is_forked():
            return "a forked process cannot use the GPU"
        if not self._tried:
            with self._lock:
                if not self._tried:
                    self._run_trial()
                    self._tried = True
        return self._obstacle

    def run(self, on_gpu: Callable[[], Value], on_cpu: Callable[[], Value]) -> Value:
        """Do one piece of work. If the GPU fails, this and all later ones go to the CPU."""
        if self.obstacle() is None:
            with self._lock:
                try:
                    if self._obstacle is None:  # It may have failed while this thread waited.
                        return on_gpu()
                except (RuntimeError, MemoryError) as error:  # A full GPU is reported as either.
                    self._give_up(str(error).partition("\n")[0] or "out of memory")
        return on_cpu()

    def kept(self, owner: object, make: Callable[[], Any]) -> Any:
        """Within `run`: what `owner` has on the GPU. It is made once, and freed with its owner."""
        if id(owner) not in self._kept:
            self._kept[id(owner)] = make()
            weakref.finalize(owner, self._free, id(owner))
        return self._kept[id(owner)]

    def _free(self, key: int) -> None:
        if not is_forked():
            with self._lock:  # A destructor uses the GPU too.
                del self._kept[key]

    def _give_up(self, cause: str) -> None:
        self._obstacle = f"the GPU failed ({cause})"
        logging.getLogger("nearsight").warning(
            "Moving %s to the CPU: %s", self._library, self._obstacle
        )

    def _run_trial(self) -> None:
        module, name = self._trial.__module__, self._trial.__name__
        code = f"from {module} import {name}; raise SystemExit(0 if {name}() else {_NO_CARD})"
        try:
            process = subprocess.Popen(
                [sys.executable, "-P", "-c", code],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.PIPE,
                env=os.environ | {"PYTHONPATH": os.pathsep.join(map(str, sys.path))},
                errors="replace",
            )
            said = process.communicate(timeout=TRIAL_SECONDS)[1].strip().splitlines()
        except OSError as error:
            self._give_up(f"its trial could not start: {error.strerror}")
        except subprocess.TimeoutExpired:
            process.kill()
            # A process that is stuck in the driver outlives a kill, so nothing waits for it here.
            threading.Thread(target=process.communicate, daemon=True).start()
            self._give_up(f"no answer in {TRIAL_SECONDS} seconds")
        else:
            if process.returncode == _NO_CARD:
                self._obstacle = f"{self._library} sees no GPU"
            elif process.returncode:
                self._give_up(said[-1] if said else f"exit status {process.returncode}")
