"""How long work reports on itself."""

from collections.abc import Callable
from typing import NamedTuple

from nearsight.errors import NearsightError


class Progress(NamedTuple):
    """The `stage` in hand has `done` so many of its `total` steps."""

    stage: str
    done: int
    total: int


# Called often, on the thread that started the work. If it raises, the work stops and keeps what
# it has finished.
Reporter = Callable[[Progress], None]


def quiet(progress: Progress) -> None:
    """The reporter that shows nothing."""


def reporter(progress: Reporter | None) -> Reporter:
    """Check what a caller gave as `progress`."""
    if progress is not None and not callable(progress):
        raise NearsightError("progress must be a function, which is given (stage, done, total).")
    return progress or quiet
