"""Silence what libraries say about odd files, in one thread and for one read."""

import logging
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from typing import Any

_LOGGERS = ("PIL", "imagecodecs", "psd_tools", "tifffile")
_reading = ContextVar("reading", default=False)


class _WhileReading:
    """Stands in a warning filter for its pattern of module names."""

    def match(self, _module: str) -> bool:
        return _reading.get()


_FILTER = ("ignore", None, Warning, _WhileReading(), 0)


@contextmanager
def quiet() -> Iterator[None]:
    """Drop this thread's warnings, and keep the libraries' logs off stderr.

    Other threads keep their warnings, and the program's own log handlers get every record.
    """
    handler, loggers = logging.NullHandler(), [logging.getLogger(name) for name in _LOGGERS]
    for logger in loggers:
        logger.addHandler(handler)
    try:
        own = getattr(sys.flags, "context_aware_warnings", False)  # Possible from Python 3.14.
        with warnings.catch_warnings(action="ignore") if own else _filtered():
            yield
    finally:
        for logger in loggers:
            logger.removeHandler(handler)


@contextmanager
def _filtered() -> Iterator[None]:
    # `catch_warnings` would silence every thread, and undo the filters that they add meanwhile.
    filters: Any = warnings.filters
    token = _reading.set(True)
    filters.insert(0, _FILTER)
    try:
        yield
    finally:
        with suppress(ValueError):  # The program has reset its filters.
            filters.remove(_FILTER)
        _reading.reset(token)
