"""Where Nearsight keeps its state, and how the store's faults reach users."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from platformdirs import user_data_path

from engine.errors import NearsightError
from index_store.errors import StoreError


def home() -> Path:
    """`NEARSIGHT_HOME`, or else the user's data directory."""
    chosen = os.environ.get("NEARSIGHT_HOME") or user_data_path("nearsight", appauthor=False)
    return Path(chosen).expanduser().resolve()


@contextmanager
def store_faults() -> Iterator[None]:
    """Raise the store's errors as `NearsightError`, a type that the store cannot import."""
    try:
        yield
    except StoreError as error:
        raise NearsightError(str(error)) from error
