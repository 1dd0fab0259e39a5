"""Where tasks run: on this machine's threads, or on a Dask cluster. Only the caller stores."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError, Executor, Future
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import TypeVar

from engine.errors import NearsightError
from engine.pipeline import PIPELINE
from engine.threads import POOL, THREADS

Key = TypeVar("Key")
Result = TypeVar("Result")
Task = tuple[Key, partial[Result]]

_CONNECT_SECONDS, _WORKER_SECONDS = 10, 60
TASKS_A_THREAD, BYTES_IN_FLIGHT = 3, 256 << 20


@dataclass(frozen=True)
class Workers:
    executor: Executor
    threads: int
    remote: bool = False

    def run(self, tasks: Iterable[Task[Key, Result]]) -> Iterator[tuple[Key, Result]]:
        """Yield each task's key and result, in order.

        A few tasks a thread are in flight, or fewer if the files that they carry are large.
        """
        flying: deque[tuple[Key, Future[Result]]] = deque()
        sizes: deque[int] = deque()
        try:
            for key, task in tasks:
                flying.append((key, self.executor.submit(_same_pipeline, PIPELINE, task)))
                sizes.append(sum(len(it) for it in task.args if isinstance(it, bytes)))
                while len(flying) > TASKS_A_THREAD * self.threads or sum(sizes) > BYTES_IN_FLIGHT:
                    sizes.popleft()
                    yield flying[0][0], flying.popleft()[1].result()
            while flying:
                yield flying[0][0], flying.popleft()[1].result()
        finally:
            for _, future in flying:
                future.cancel()


def _same_pipeline(expected: int, task: Callable[[], Result]) -> Result:
    """Checked with every task, since a worker can join at any time."""
    if expected != PIPELINE:
        raise NearsightError(
            f"A worker has pipeline version {PIPELINE} and this machine has {expected}; "
            "install the same Nearsight on both."
        )
    return task()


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
    except ImportError as error:
        raise NearsightError('A scheduler needs Dask: pip install ".[cluster]".') from error
    try:
        client = Client(scheduler, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise NearsightError(f"No Dask scheduler answers at {scheduler}.") from error
    # Tasks carry their data on purpose, since workers share no disk.
    with client, dask.config.set({"distributed.admin.large-graph-warning-threshold": "1 TB"}):
        try:
            client.wait_for_workers(1, timeout=_WORKER_SECONDS)
        except TimeoutError as error:
            raise NearsightError(f"The scheduler at {scheduler} has no workers.") from error
        try:
            yield Workers(client.get_executor(pure=False), sum(client.nthreads().values()), True)
        except KilledWorker as error:
            raise NearsightError(
                "One task has killed several workers; give them more memory and run this again."
            ) from error
        except CancelledError as error:
            raise NearsightError(
                f"The scheduler at {scheduler} has gone; run this again to go on from here."
            ) from error
