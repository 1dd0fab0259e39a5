"""Keep in memory what was worked out from signatures, for as long as those stay the same."""

from collections import defaultdict
from collections.abc import Callable, Hashable
from typing import Any, TypeVar

from cachetools import LRUCache

from nearsight.engine.forks import ForkSafeLock
from nearsight.engine.pipeline import reading
from nearsight.index_store.collections import CollectionStore
from nearsight.loading.view import View

Value = TypeVar("Value")

_COLLECTIONS, _VALUES_EACH = 4, 12


class _Memory:
    def __init__(self) -> None:
        self.values: LRUCache[Hashable, tuple[bytes, Any]] = LRUCache(_VALUES_EACH)
        self.making: dict[Hashable, ForkSafeLock] = defaultdict(ForkSafeLock)


_memories: LRUCache[CollectionStore, _Memory] = LRUCache(_COLLECTIONS)
_lock = ForkSafeLock()


def remembered(view: View, key: Hashable, make: Callable[[], Value]) -> Value:
    """What `make` works out from the view's signatures. Editing a label does not discard it."""
    key, stamp = (reading(view.settings), key), view.tables.stamp
    with _lock:
        memory = _memories.setdefault(view.snapshot.store, _Memory())
        making = memory.making[key]
    with making:  # A second search waits for the first, and does not build a copy.
        with _lock:
            if key in memory.values and memory.values[key][0] == stamp:
                kept: Value = memory.values[key][1]
                return kept
            memory.values.pop(key, None)  # Freed before its successor is made.
        made = make()
        with _lock:
            memory.values[key] = stamp, made
        return made
