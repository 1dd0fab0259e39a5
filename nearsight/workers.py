"""Where tasks run: on this machine's threads, or on a Dask cluster. Only the caller stores."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TypeVar

from engine.errors import NearsightError
from engine.pipeline import PIPELINE
from engine.threads import POOL, THREADS

Key = TypeVar("Key")
Result = TypeVar("Result")

_CONNECT_SECONDS, _WORKER_SECONDS = 10, 60


@dataclass(frozen=True)
class Workers:
    executor: Executor
    threads: int
    remote: bool = False

    def run(
        self, tasks: Iterable[tuple[Key, Callable[[], Result]]]
    ) -> Iterator[tuple[Key, Result]]:
        """Yield each task's key and result, in order, with a few tasks a thread in flight."""
        flying: deque[tuple[Key, Future[Result]]] = deque()
        try:
            for key, task in tasks:
                flying.append((key, self.executor.submit(_same_pipeline, PIPELINE, task)))
                if len(flying) > 3 * self.threads:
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
        from distributed import Client
    except ImportError as error:
        raise NearsightError('A scheduler needs Dask: pip install ".[cluster]".') from error
    try:
        client = Client(scheduler, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise NearsightError(f"No Dask scheduler answers at {scheduler}.") from error
    with client:
        try:
            client.wait_for_workers(1, timeout=_WORKER_SECONDS)
        except TimeoutError as error:
            raise NearsightError(f"The scheduler at {scheduler} has no workers.") from error
        yield Workers(client.get_executor(pure=False), sum(client.nthreads().values()), True)
