"""What every part of a `Collection` starts from."""

import json
import os
from collections.abc import Callable
from dataclasses import asdict, dataclass, replace
from functools import wraps
from typing import Concatenate, ParamSpec, TypeVar

from engine.settings import Settings
from index_store.collections import Shelf
from index_store.errors import DamageError
from nearsight.home import store_faults
from nearsight.naming import checked_name

Location = str | os.PathLike[str]


@dataclass(frozen=True)
class Handle:
    _shelf: Shelf

    @property
    @store_faults()
    def name(self) -> str:
        return self._shelf.header().name

    @property
    @store_faults()
    def revision(self) -> int:
        """A number that changes whenever the images or their categories do."""
        return self._shelf.header().revision

    @store_faults()
    def rename(self, name: str) -> None:
        self._shelf.update(name=checked_name(name))

    @store_faults()
    def delete(self, if_empty: bool = False) -> None:
        """Remove the collection with its uploads. Source folders are never touched."""
        self._shelf.delete(if_empty)

    @property
    @store_faults()
    def defaults(self) -> Settings:
        """What a search uses where it is told nothing else."""
        return Settings(**json.loads(self._shelf.header().defaults))

    @store_faults()
    def set_defaults(self, settings: Settings) -> None:
        chosen = replace(settings.resolved(), exact=False, shortlist=None)
        self._shelf.update(defaults=json.dumps(asdict(chosen)))


Self = TypeVar("Self", bound=Handle)
Arguments = ParamSpec("Arguments")
Answer = TypeVar("Answer")


def steady(
    method: Callable[Concatenate[Self, Arguments], Answer],
) -> Callable[Concatenate[Self, Arguments], Answer]:
    """Ask again if a signature file went while it was needed, because images were removed."""

    @wraps(method)
    @store_faults()
    def ask(self: Self, /, *args: Arguments.args, **kwargs: Arguments.kwargs) -> Answer:
        failed_at = None
        while True:
            try:
                return method(self, *args, **kwargs)
            except DamageError:
                if (revision := self._shelf.header().revision) == failed_at:
                    raise
                failed_at = revision

    return ask
