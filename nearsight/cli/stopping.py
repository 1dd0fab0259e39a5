"""Ctrl-C. Python sees it only between kernels, so the main thread waits while another works."""

import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from functools import wraps
from typing import ParamSpec

Arguments = ParamSpec("Arguments")

_GRACE_SECONDS = 1.0  # For storing the batch in hand.
_WAKING_SECONDS = 0.2  # On Windows, Ctrl-C does not interrupt a wait.
_stopping = threading.Event()


def stoppable(command: Callable[Arguments, None]) -> Callable[Arguments, None]:
    @wraps(command)
    def run(*args: Arguments.args, **kwargs: Arguments.kwargs) -> None:
        work = ThreadPoolExecutor(1).submit(command, *args, **kwargs)
        try:
            while not wait([work], _WAKING_SECONDS).done:
                pass
            work.result()
        except KeyboardInterrupt:
            _stopping.set()
            wait([work], _GRACE_SECONDS)
            raise

    return run


def check_stopping() -> None:
    """On the working thread, raise the Ctrl-C that the main thread has seen."""
    if _stopping.is_set():
        raise KeyboardInterrupt
