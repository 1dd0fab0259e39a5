"""The process's thread pool. Kernels release the GIL, so threads use every core."""

import os
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from typing import Any, TypeVar

from nearsight.engine.forks import after_fork

Item = TypeVar("Item")
Value = TypeVar("Value")

_USABLE = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
THREADS = _USABLE or 1


class Pool(Executor):
    """A thread for each core, started as needed. A forked child starts its own."""

    def __init__(self, name: str) -> None:
        def renew() -> None:
            self._threads = ThreadPoolExecutor(THREADS, thread_name_prefix=name)

        renew()
        after_fork(renew)

    def submit(self, function: Callable[..., Value], /, *args: Any, **kwargs: Any) -> Future[Value]:
        return self._threads.submit(function, *args, **kwargs)


POOL = Pool("nearsight")


def on_new_thread(function: Callable[..., Value], *args: Any) -> Value:
    """Call `function` on a thread of its own, as anything that uses OpenMP's threads must be.

    OpenMP keeps a team for each calling thread. In a forked child, the thread that forked would
    wait for ever for its team.
    """
    with ThreadPoolExecutor(1) as thread:
        return thread.submit(function, *args).result()


def spread(function: Callable[[Item], Value], items: Sequence[Item]) -> list[Value]:
    """Apply `function` to each item on all cores, and return the results in order.

    The caller works too and never waits for a pool thread to start. So a search goes ahead
    while indexing fills the pool, and a task on the pool can itself call this.
    """
    waiting = deque(enumerate(items))
    results: dict[int, Value] = {}

    def drain() -> None:
        try:
            while True:
                try:
                    index, item = waiting.popleft()
                except IndexError:
                    return
                results[index] = function(item)
        finally:
            waiting.clear()  # After an error or Ctrl-C, the other threads stop too.

    others = [POOL.submit(drain) for _ in range(min(THREADS, len(items)) - 1)]
    drain()
    for other in others:
        if not other.cancel():
            other.result()
    return [results[index] for index in range(len(items))]
