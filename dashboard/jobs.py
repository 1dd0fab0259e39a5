"""Long work on background threads, with progress, time left and cancel."""

import threading
from collections.abc import Callable, Hashable
from concurrent.futures import Future, wait
from time import monotonic
from typing import Any, Generic, TypeVar

from nearsight.engine.forks import ForkSafeLock
from nearsight.errors import NearsightError
from nearsight.progress import Progress, Reporter

Value = TypeVar("Value")


class Stopped(NearsightError):
    """The work was cancelled."""


class BackgroundJob(Generic[Value]):
    """Starts at once. `work` is given the reporter through which it is watched and stopped."""

    def __init__(self, work: Callable[[Reporter], Value]) -> None:
        self.progress: Progress | None = None
        self.cancelled = False
        self._stage_start = (monotonic(), 0)
        self._outcome: Future[Value] = Future()
        # Not an executor's thread, which Python would wait for when the server stops.
        threading.Thread(target=self._run, args=[work], daemon=True).start()

    def _run(self, work: Callable[[Reporter], Value]) -> None:
        try:
            self._outcome.set_result(work(self._report))
        except Exception as error:  # noqa: BLE001  `result` raises it again.
            self._outcome.set_exception(error)

    def _report(self, progress: Progress) -> None:
        if self.cancelled:
            raise Stopped("Stopped. What was finished is kept.")
        if self.progress is None or self.progress.stage != progress.stage:
            self._stage_start = (monotonic(), progress.done)
        self.progress = progress

    @property
    def seconds_left(self) -> float | None:
        """For the stage in hand, at its pace so far. `None` until it has one."""
        progress, (started, first) = self.progress, self._stage_start
        if progress is None or progress.done <= first:
            return None
        pace = (monotonic() - started) / (progress.done - first)
        return pace * (progress.total - progress.done)

    def cancel(self) -> None:
        """Stop the work when it next reports. `result` then raises `Stopped`."""
        self.cancelled = True

    def finished(self, patience: float = 0.0) -> bool:
        """Whether the work has ended, in any way, after waiting up to `patience` seconds."""
        return bool(wait([self._outcome], patience).done)

    def result(self) -> Value:
        """Wait for the work, and return or raise what it did."""
        return self._outcome.result()


class Jobs:
    """Jobs by key, so that whoever asks for the same work shares it. The oldest results go."""

    def __init__(self, results_kept: int = 64) -> None:
        self._jobs: dict[Hashable, BackgroundJob[Any]] = {}
        self._results_kept, self._lock = results_kept, ForkSafeLock()

    def get(self, key: Hashable) -> BackgroundJob[Any] | None:
        return self._jobs.get(key)

    def any_running(self) -> bool:
        with self._lock:
            return not all(it.finished() for it in self._jobs.values())

    def start(self, key: Hashable, work: Callable[[Reporter], Value]) -> BackgroundJob[Value]:
        """The job with this key, which is started if there is none."""
        with self._lock:
            job = self._jobs.pop(key) if key in self._jobs else BackgroundJob(work)
            self._jobs[key] = job  # It is now the newest.
            finished = [old for old, it in self._jobs.items() if it.finished()]
            for old in finished[: -self._results_kept]:
                del self._jobs[old]
            return job

    def forget(self, key: Hashable) -> None:
        """Drop a job's outcome, so that it can be started again. One that is running stays."""
        with self._lock:
            if key in self._jobs and self._jobs[key].finished():
                del self._jobs[key]
