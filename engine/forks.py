"""What keeps a forked child working. It inherits every lock as it stood, and only one thread."""

import os
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from weakref import WeakSet

_FORKED_WITHOUT_EXEC = 0x40  # Linux's PF_FORKNOEXEC.
_IMPORTED_BY = os.getpid()


def after_fork(renew: Callable[[], object]) -> None:
    """Call `renew` in each child that is forked from now on, before it does anything else."""
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(after_in_child=renew)


def is_forked() -> bool:
    """Whether this process is a copy of another. Linux tells even of a fork before the import."""
    with suppress(OSError):
        flags = Path("/proc/self/stat").read_bytes().rpartition(b")")[2].split()[6]
        if int(flags) & _FORKED_WITHOUT_EXEC:
            return True
    return os.getpid() != _IMPORTED_BY


class ForkSafeLock:
    """A lock for `with` that a forked child finds free, as the thread that held it is not there."""

    def __init__(self, kind: Callable[[], "threading.Lock | threading.RLock"] = threading.Lock):
        self._kind, self._lock = kind, kind()
        _locks.add(self)

    def __enter__(self) -> None:
        self._lock.acquire()

    def __exit__(self, *_: object) -> None:
        self._lock.release()


_locks: WeakSet[ForkSafeLock] = WeakSet()


def _renew_locks() -> None:
    for lock in _locks:
        lock._lock = lock._kind()


def _renew_cached_properties() -> None:
    """In Python 3.11 each has one lock for all instances, which is held while it computes."""
    modules = [it for name, it in sys.modules.items() if it and name.startswith("nearsight.")]
    classes = {it for module in modules for it in vars(module).values() if type(it) is type}
    for member in (member for owner in classes for member in vars(owner).values()):
        if type(member) is cached_property:
            vars(member)["lock"] = threading.RLock()


after_fork(_renew_locks)
if sys.version_info < (3, 12):
    after_fork(_renew_cached_properties)
