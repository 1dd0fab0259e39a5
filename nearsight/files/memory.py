"""Large pictures take turns, so that decoding needs no more memory on many cores than on two."""

import ctypes
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from nearsight.engine.forks import after_fork

DECODING_BYTES = 1 << 30
_WORTH_RETURNING = 64 << 20

# glibc keeps what a thread frees for that thread, which would hold a whole picture for each.
_return_freed = getattr(ctypes.CDLL(None), "malloc_trim", None) if sys.platform == "linux" else None
_door, _change = threading.Lock(), threading.Condition()
_in_use = 0


def _renew() -> None:
    global _door, _change, _in_use
    _door, _change, _in_use = threading.Lock(), threading.Condition(), 0


after_fork(_renew)


@contextmanager
def room_for(size: int) -> Iterator[None]:
    """Wait until `size` more bytes fit. What is larger than the whole allowance goes alone."""
    global _in_use
    size = min(size, DECODING_BYTES)
    with _door, _change:  # Small pictures queue behind a large one, which else might never fit.
        _change.wait_for(lambda: _in_use + size <= DECODING_BYTES)
        _in_use += size
    try:
        yield
    finally:
        if _return_freed and size > _WORTH_RETURNING:
            _return_freed(0)
        with _change:
            _in_use -= size
            _change.notify()
