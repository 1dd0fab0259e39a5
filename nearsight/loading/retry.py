"""Reading takes no lock, so a signature file can go while it is needed."""

from collections.abc import Callable
from functools import wraps
from typing import Concatenate, ParamSpec, TypeVar

from nearsight.errors import DamageError
from nearsight.index_store.collections import CollectionStore

Arguments = ParamSpec("Arguments")
Answer = TypeVar("Answer")


def retry_if_changed(
    work: Callable[Concatenate[CollectionStore, Arguments], Answer],
) -> Callable[Concatenate[CollectionStore, Arguments], Answer]:
    """Start again after a missing file, unless it is missed twice at the same revision."""

    @wraps(work)
    def retrying(
        store: CollectionStore, /, *args: Arguments.args, **kwargs: Arguments.kwargs
    ) -> Answer:
        failed_at = None
        while True:
            try:
                return work(store, *args, **kwargs)
            except DamageError:
                if (revision := store.header().revision) == failed_at:
                    raise
                failed_at = revision

    return retrying
