"""What an older collection lacks is made in the background, while nobody waits for anything."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from time import monotonic, sleep

import nearsight as ns
from nearsight.dashboard import waiting


@dataclass(frozen=True)
class Chore:
    """`do` keeps what it has finished if its reporter raises, and locks nobody out meanwhile."""

    is_done: Callable[[ns.Collection], bool]
    do: Callable[[ns.Collection, ns.Reporter], object]


class _InTheWay(Exception):
    """Somebody needs the processor."""


class CatchingUp:
    """Does the chores of the collection that was shown last, once no page has run for a `lull`."""

    def __init__(self, chores: Sequence[Chore], lull: float) -> None:
        self._chores, self._lull = chores, lull
        self._shown: ns.Collection | None = None
        self._last_action = monotonic()
        self._tried: dict[ns.Collection, int] = {}

    def notice(self, collection: ns.Collection | None) -> None:
        """A page that shows this collection is running."""
        self._shown, self._last_action = collection, monotonic()

    def _give_way(self, _: ns.Progress | None = None) -> None:
        if monotonic() - self._last_action < self._lull or waiting.busy():
            raise _InTheWay

    def step(self) -> None:
        """Work until it is done or in the way. What fails is left until the collection changes."""
        with suppress(_InTheWay, ns.NearsightError):  # It may have been deleted.
            self._give_way()
            if (collection := self._shown) is None:
                return
            revision = collection.revision
            if self._tried.get(collection) != revision and not collection.unfinished:
                for chore in self._chores:
                    with suppress(ns.NearsightError):  # Whoever needs it is told why.
                        if not chore.is_done(collection):
                            chore.do(collection, self._give_way)
                self._tried[collection] = revision
            self._give_way()
            self._shown = None  # So that an idle server leaves the store alone.

    def run(self) -> None:
        while True:
            sleep(self._lull / 4)
            self.step()


CHORES = (
    Chore(ns.Collection.fields_are_read, ns.Collection.read_fields),
    Chore(
        partial(ns.Collection.is_prepared, by="object"), partial(ns.Collection.prepare, by="object")
    ),
)
QUIET_WORK = CatchingUp(CHORES, lull=4.0)
