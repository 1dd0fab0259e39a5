"""Where tasks run: on this machine's threads, or on a Dask cluster. Only the caller stores."""

import logging
import operator
import pickle
import pkgutil
import time
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import CancelledError, Executor, Future, wait
from contextlib import contextmanager
from functools import partial
from importlib import metadata
from typing import Any, TypeVar

from nearsight.engine.pipeline import PIPELINE
from nearsight.engine.threads import POOL, THREADS
from nearsight.errors import NearsightError

Key = TypeVar("Key")
Value = TypeVar("Value")
Task = tuple[Key, partial[Value]]

# How long to wait for a scheduler, for a worker while there is none, and between counts of them.
_CONNECT_SECONDS, _WORKER_SECONDS, _COUNT_SECONDS = 10, 60, 2
TASKS_A_THREAD, BYTES_IN_FLIGHT = 3, 256 << 20


class Workers:
    remote = False

    def __init__(self, executor: Executor, threads: int) -> None:
        self.executor, self.threads = executor, threads

    def _submit(self, task: partial[Value]) -> Future[Value]:
        return self.executor.submit(task)

    def _result(self, future: Future[Value]) -> Value:
        return future.result()

    def run(self, tasks: Iterable[Task[Key, Value]]) -> Iterator[tuple[Key, Value]]:
        """Yield each task's key and result, in order.

        A few tasks a thread are in flight, or fewer if the files that they carry are large.
        """
        flying: deque[tuple[Key, Future[Value]]] = deque()
        sizes: deque[int] = deque()
        try:
            for key, task in tasks:
                flying.append((key, self._submit(task)))
                sizes.append(sum(len(it) for it in task.args if isinstance(it, bytes)))
                while len(flying) > TASKS_A_THREAD * self.threads or sum(sizes) > BYTES_IN_FLIGHT:
                    sizes.popleft()
                    yield flying[0][0], self._result(flying.popleft()[1])
            while flying:
                yield flying[0][0], self._result(flying.popleft()[1])
        finally:
            for _, future in flying:
                future.cancel()


class _Cluster(Workers):
    """Dask itself waits for ever for a worker, so the workers are counted as the work goes on.

    Dask shuts down a worker that cannot unpickle a task. So a task travels as bytes, and names
    Nearsight only in a string. The scheduler then needs no Nearsight either.
    """

    remote = True

    def __init__(self, client: Any, address: str) -> None:
        super().__init__(client.get_executor(pure=False), 0)
        self._client, self._address = client, address
        self._version = _version()
        self._count()
        self._check_workers()

    def _count(self) -> None:
        from distributed.exceptions import WorkerStartTimeoutError

        try:
            self._client.wait_for_workers(1, timeout=_WORKER_SECONDS)
            self.threads = sum(self._client.nthreads().values())
        except WorkerStartTimeoutError as error:
            raise NearsightError(
                f"The scheduler at {self._address} has had no running worker for "
                f"{_WORKER_SECONDS} seconds; start one and run this again to go on from here."
            ) from error
        except (OSError, AttributeError) as error:  # A closed client has no `scheduler`.
            raise CancelledError from error
        self._due = time.monotonic() + _COUNT_SECONDS

    def _check_workers(self) -> None:
        """Name a worker that has no Nearsight, or another one."""
        answers = self._client.run(operator.call, _by_name("_version"), on_error="return")
        for worker, answer in answers.items():
            if isinstance(answer, OSError) or answer == self._version:  # An OSError: it has gone.
                continue
            if isinstance(answer, str):
                cause = f"has Nearsight {answer}"
            elif isinstance(answer, AttributeError):
                cause = "has another version of Nearsight"
            else:
                cause = f"cannot import Nearsight ({answer})"
            raise NearsightError(
                f"The worker {worker} {cause}, and this machine has {self._version}; "
                "install the same Nearsight there, and start that worker again."
            )

    def _submit(self, task: partial[Value]) -> Future[Value]:
        from distributed.protocol.pickle import dumps

        call = _by_name("_run_packed", self._version, dumps(task))
        return self.executor.submit(partial(call))  # Dask would take a bare one for its own.

    def _result(self, future: Future[Value]) -> Value:
        while not wait([future], max(self._due - time.monotonic(), 0)).done:
            self._count()
        if future.exception():
            self._check_workers()  # One may have joined since the start.
        return future.result()


def _by_name(function: str, *args: object) -> Any:
    """A call of a function in this module, which is imported only when the call is made."""
    from dask import task_spec

    found = task_spec.Task(None, pkgutil.resolve_name, f"{__name__}:{function}")
    return task_spec.Task(None, operator.call, found, *args)


def _version() -> str:
    return f"{metadata.version('nearsight')} (pipeline {PIPELINE})"


def _run_packed(version: str, packed: bytes) -> Any:
    """On a worker. Each task checks the version, since a worker can join at any time."""
    from distributed import get_worker

    worker = get_worker().address
    if version != _version():
        raise NearsightError(f"The worker {worker} has Nearsight {_version()}, not {version}.")
    try:
        return pickle.loads(packed)()
    except (NearsightError, ImportError) as error:  # Such as an extra or a plug-in that it lacks.
        raise NearsightError(f"On the worker {worker}: {error}") from error


LOCAL = Workers(POOL, THREADS)


@contextmanager
def workers(scheduler: str | None) -> Iterator[Workers]:
    """The local threads, or the workers of the Dask scheduler at an address."""
    if scheduler is None:
        yield LOCAL
        return
    try:
        import dask.config
        from distributed import Client, KilledWorker
        from distributed.client import ClosedClientError
        from distributed.utils import silence_logging_cmgr
    except ImportError as error:
        raise NearsightError('A scheduler needs Dask: pip install ".[cluster]".') from error
    try:
        client = Client(scheduler, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise NearsightError(f"No Dask scheduler answers at {scheduler}.") from error
    with (
        silence_logging_cmgr(logging.CRITICAL),  # It would log tracebacks for the faults below.
        client,
        # Tasks carry their data on purpose, since workers share no disk.
        dask.config.set({"distributed.admin.large-graph-warning-threshold": "1 TB"}),
    ):
        try:
            yield _Cluster(client, scheduler)
        except KilledWorker as error:
            raise NearsightError(
                "One task has killed several workers; give them more memory and run this again."
            ) from error
        except (CancelledError, ClosedClientError) as error:
            raise NearsightError(
                f"The scheduler at {scheduler} has gone; run this again to go on from here."
            ) from error
