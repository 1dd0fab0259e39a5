"""The process's one thread pool. Kernels release the GIL, so threads use every core."""

import os
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

_USABLE = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
THREADS = _USABLE or 1
POOL = ThreadPoolExecutor(THREADS, thread_name_prefix="nearsight")


def spread(function: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
    """Apply `function` to each item on all cores, and return the results in order.

    The caller works too and never waits for a pool thread to start. So a search goes ahead
    while indexing fills the pool, and a task on the pool can itself call this.
    """
    waiting = deque(enumerate(items))
    results: dict[int, Result] = {}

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
