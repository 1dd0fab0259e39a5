"""Let one thread or process at a time go through a collection for one kind of record.

Searches take no such turn. They only ask whether someone has it, so as not to do the same work.
"""

import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from filelock import FileLock, Timeout

from nearsight.index_store.collections import CollectionStore, disk_faults
from nearsight.loading.tables import latest_tables
from nearsight.progress import Progress, Reporter

_BETWEEN_REPORTS = 0.5
_GLANCE = 0.01  # Longer than another search holds the lock to ask the same.


def _lock(store: CollectionStore, key: str) -> FileLock:
    name = f"{store.folder.name}-{zlib.crc32(key.encode()):08x}.pass"
    return FileLock(store.home / "locks" / name)


@contextmanager
def sole_pass(store: CollectionStore, key: str, progress: Reporter) -> Iterator[None]:
    """While another pass is under way, wait, and report how far that one has got."""
    lock, held = _lock(store, key), None
    while held is None:
        with disk_faults(), suppress(Timeout):
            held = lock.acquire(_BETWEEN_REPORTS)
        if held is None:
            tables = latest_tables(store, key)[1]
            progress(Progress("Describing elsewhere", len(tables.described), len(tables.ids)))
    with held:
        yield


def is_under_way(store: CollectionStore, key: str) -> bool:
    with disk_faults():
        try:
            with _lock(store, key).acquire(_GLANCE, _GLANCE / 5):
                return False
        except Timeout:
            return True
