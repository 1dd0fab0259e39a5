"""Write files that came from elsewhere into one folder, overwriting nothing."""

import errno
import filecmp
import itertools
import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from nearsight.errors import NearsightError, StoreError

_BAD_NAME = (errno.ENAMETOOLONG, errno.EEXIST, errno.ENOTDIR, errno.EINVAL, errno.EILSEQ)


@contextmanager
def disk_errors() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise StoreError(f"The files cannot be saved ({error.strerror}).") from error


def save(content: IO[bytes], parts: list[str], destination: Path, head: bytes = b"") -> str:
    """Write `head` and then `content`, and return the path that they got under `destination`."""
    with _draft(destination) as draft:
        with draft.open("xb") as file:
            file.write(head)
            shutil.copyfileobj(content, file)
            file.flush()
            os.fsync(file.fileno())  # The user may delete the original once it is indexed.
        return _name(draft, parts, destination)


def save_again(file: Path, parts: list[str], destination: Path) -> str:
    """Give a saved file a further path. It takes no room, so no limit on sizes is passed by."""
    with _draft(destination) as draft:
        try:
            draft.hardlink_to(file)
        except OSError as error:
            raise NearsightError(f"A second name cannot be made ({error.strerror}).") from error
        return _name(draft, parts, destination)


@contextmanager
def _draft(destination: Path) -> Iterator[Path]:
    """A hidden name to write under, so that an interruption leaves no half picture to index."""
    destination.mkdir(parents=True, exist_ok=True)
    draft = destination / f".{uuid.uuid4().hex}.part"
    try:
        yield draft
    finally:
        draft.unlink(missing_ok=True)


def _name(draft: Path, parts: list[str], destination: Path) -> str:
    wanted = destination.joinpath(*parts)
    if not Path(os.path.realpath(wanted.parent)).is_relative_to(destination.resolve()):
        raise NearsightError("The path leads out of its folder.")
    try:
        wanted.parent.mkdir(parents=True, exist_ok=True)
        numbered = (wanted.with_stem(f"{wanted.stem} ({n})") for n in itertools.count(2))
        saved = next(path for path in itertools.chain([wanted], numbered) if _claim(draft, path))
    except OSError as error:
        if error.errno in _BAD_NAME:
            raise NearsightError(f"The name cannot be used ({error.strerror}).") from error
        raise
    return saved.relative_to(destination).as_posix()


def _claim(draft: Path, path: Path) -> bool:
    """Put the draft's content at `path`, unless something different is there."""
    try:
        # Unlike renaming, linking fails when another writer has just taken the name.
        path.hardlink_to(draft)
    except OSError:
        if os.path.lexists(path):
            return path.is_file() and filecmp.cmp(draft, path, shallow=False)
        draft.rename(path)  # FAT and many network drives have no hard links.
    return True
