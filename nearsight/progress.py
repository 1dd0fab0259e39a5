"""How long work reports on itself."""

from collections.abc import Callable
from typing import NamedTuple


class Progress(NamedTuple):
    stage: str
    done: int
    total: int


# Called often, on the thread that started the work. If it raises, the work stops and keeps what
# it has finished.
Reporter = Callable[[Progress], None]


def quiet(progress: Progress) -> None:
    """The reporter that shows nothing."""
