"""What earlier searches for copies found out, kept on disk by the pictures' digests."""

import io
import json
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np

from nearsight.engine.arrays import Array, Pixels
from nearsight.engine.pipeline import PIPELINE
from nearsight.index_store import derived
from nearsight.index_store.collections import CollectionStore

_VERSION = 1  # Raise this with any change to how pictures are compared.
_KIND, _SAVED_EVERY_SECONDS = "copies", 30
_OUTLINES = f"outlines-{_VERSION}-{PIPELINE}"


class Notes:
    """Answers that JSON can hold. Saving drops those that this search has no use for."""

    def __init__(self, store: CollectionStore, topic: str = "answers") -> None:
        self._name = f"{topic}-{_VERSION}-{PIPELINE}"
        self._store, self._due = store, time.monotonic() + _SAVED_EVERY_SECONDS
        self._answers: dict[str, Any] = json.loads(bytes(self._load(self._name) or b"{}"))
        self._used: set[str] = set()
        self._changed = False

    def _load(self, name: str) -> memoryview | None:
        return derived.load(self._store, _KIND, name)

    def answer(
        self,
        question: Sequence[object],
        work_out: Callable[[], Any],
        keep: Callable[[], bool] = lambda: True,
    ) -> Any:
        """A new answer is kept unless `work_out` raises, or `keep` then says no."""
        key = " ".join(map(str, question))
        if key not in self._answers:
            found = work_out()
            if not keep():
                return found
            self._answers[key], self._changed = found, True
        self._used.add(key)
        return self._answers[key]

    def save(self, finished: bool = False) -> None:
        if self._changed:
            kept = {it: self._answers[it] for it in self._used} if finished else self._answers
            derived.save(self._store, _KIND, self._name, json.dumps(kept).encode())

    @contextmanager
    def saving(self, tidy: bool) -> Iterator[None]:
        """Save at the end, however it comes. Only a search of everything may be `tidy`."""
        try:
            yield
        except BaseException:
            self.save()
            raise
        self.save(finished=tidy)

    def save_if_due(self) -> None:
        if time.monotonic() > self._due:
            self.save()
            self._due = time.monotonic() + _SAVED_EVERY_SECONDS

    def outlines(self) -> tuple[Array, Pixels] | None:
        """Digests in order, and the outline of each."""
        if (saved := self._load(_OUTLINES)) is None:
            return None
        arrays = np.load(io.BytesIO(saved))
        return arrays["digests"], arrays["outlines"]

    def save_outlines(self, digests: Array, outlines: Pixels) -> None:
        content = io.BytesIO()
        np.savez(content, digests=digests, outlines=outlines)
        derived.save(self._store, _KIND, _OUTLINES, content.getvalue())
