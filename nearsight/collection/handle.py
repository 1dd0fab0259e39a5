"""What every part of a `Collection` starts from."""

import json
import os
from collections.abc import Callable
from dataclasses import asdict, dataclass, replace
from functools import wraps
from typing import Concatenate, ParamSpec, TypeVar

from nearsight.engine.settings import Settings
from nearsight.errors import DamageError
from nearsight.index_store.collections import CollectionStore
from nearsight.naming import checked_name

Location = str | os.PathLike[str]


@dataclass(frozen=True)
class Handle:
    _store: CollectionStore

    @property
    def name(self) -> str:
        return self._store.header().name

    @property
    def revision(self) -> int:
        """A number that changes whenever the images or their categories do."""
        return self._store.header().revision

    def rename(self, name: str) -> None:
        self._store.update(name=checked_name(name))

    def delete(self, if_empty: bool = False) -> None:
        """Remove the collection with its uploads. Source folders are never touched."""
        self._store.delete(if_empty)

    @property
    def defaults(self) -> Settings:
        """What a search uses where it is told nothing else."""
        return Settings(**json.loads(self._store.header().defaults))

    def set_defaults(self, settings: Settings) -> None:
        chosen = replace(settings.resolved(), exact=False, shortlist=None)
        self._store.update(defaults=json.dumps(asdict(chosen)))


Self = TypeVar("Self", bound=Handle)
Arguments = ParamSpec("Arguments")
Answer = TypeVar("Answer")


def steady(
    method: Callable[Concatenate[Self, Arguments], Answer],
) -> Callable[Concatenate[Self, Arguments], Answer]:
    """Ask again if a signature file went while it was needed, because images were removed."""

    @wraps(method)
    def ask(self: Self, /, *args: Arguments.args, **kwargs: Arguments.kwargs) -> Answer:
        failed_at = None
        while True:
            try:
                return method(self, *args, **kwargs)
            except DamageError:
                if (revision := self._store.header().revision) == failed_at:
                    raise
                failed_at = revision

    return ask
