"""A backup: one ZIP of all that only the store holds, with a manifest that lists it.

The manifest gives each file's path in the store its member of the ZIP and its time. The two names
differ if the file changed while the backup was made, since a member cannot be written again.
"""

import json
import os
import re
import shutil
import stat
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import IO, NamedTuple

from filelock import FileLock, Timeout

from nearsight.errors import StoreError
from nearsight.index_store import catalogue, collections
from nearsight.index_store.database import attached, flush, log_of, read_all
from nearsight.index_store.recovery import CATALOGUE, COLLECTIONS

MANIFEST = "nearsight-backup.json"
VERSION = 1  # Of this layout. The catalogue inside has a format of its own.
Counter = Callable[[int, int], None]  # Is told how many files are done, and of how many.
# What `zipfile` raises for damage. An unknown method or a password is a RuntimeError.
UNREADABLE = zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, UnicodeError

_DISPOSABLE = re.compile(r"[^/]+/[^/]+/derived|.*/\.[^/]*\.part")


class Kept(NamedTuple):
    size: int
    modified: int  # Nanoseconds.


def kept_files(home: Path, folder: str = "") -> Iterator[tuple[str, Kept]]:
    """What only the store holds, apart from the catalogue, by its path there."""
    names = [COLLECTIONS]
    if folder:
        with os.scandir(home / folder) as entries:
            names = [f"{folder}/{entry.name}" for entry in entries]
    for name in names:
        if not _DISPOSABLE.fullmatch(name):
            with suppress(FileNotFoundError):  # It has just been removed.
                found = os.stat(f"{home}/{name}")  # noqa: PTH116  A Path would double the time.
                if stat.S_ISDIR(found.st_mode):
                    yield from kept_files(home, name)
                else:
                    yield name, Kept(found.st_size, found.st_mtime_ns)


@contextmanager
def alone(home: Path) -> Iterator[None]:
    """Keep other backups and restores of this store out."""
    home.mkdir(mode=0o700, parents=True, exist_ok=True)
    try:
        lock = FileLock(home / "backup.lock").acquire(timeout=0.5)
    except Timeout as error:
        raise StoreError("A backup or a restore is under way; try again when it ends.") from error
    with lock:
        yield


def is_backup(file: Path) -> bool:
    with suppress(OSError, *UNREADABLE), zipfile.ZipFile(file) as archive:
        return MANIFEST in archive.namelist()
    return False


class _Writer:
    def __init__(self, home: Path, archive: zipfile.ZipFile) -> None:
        self._home, self._archive = home, archive
        self._members: dict[tuple[str, Kept], str] = {}

    def _add(self, name: str, kept: Kept, prefix: str) -> None:
        member = zipfile.ZipInfo(prefix + name)
        member.file_size = kept.size  # Decides whether it needs 64-bit sizes.
        with suppress(FileNotFoundError), (self._home / name).open("rb") as file:
            with self._archive.open(member, "w") as out:
                shutil.copyfileobj(file, out, 1 << 20)
            self._members[name, kept] = member.filename

    def catch_up(self, files: dict[str, Kept], count: Counter = lambda *_: None) -> None:
        """Add the files that are new or have changed. Those that have gone are passed over."""
        held = {name for name, _ in self._members}
        due = [it for it in files.items() if it not in self._members]
        for done, (name, kept) in enumerate(due, 1):
            self._add(name, kept, f"changed-{len(self._members)}/" if name in held else "")
            count(done, len(due))

    def holds(self, files: dict[str, Kept]) -> bool:
        return all(it in self._members for it in files.items())

    def finish(self, files: dict[str, Kept]) -> None:
        listed = {name: [self._members[name, kept], kept.modified] for name, kept in files.items()}
        manifest = json.dumps({"version": VERSION, "files": listed})
        self._archive.writestr(MANIFEST, manifest, zipfile.ZIP_DEFLATED)


@contextmanager
def _explaining_faults() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        reason = f"{error.filename}: {error.strerror}" if error.filename else error.strerror
        raise StoreError(f"The backup cannot be made ({reason}).") from error


def _settle(home: Path, writer: _Writer) -> dict[str, Kept]:
    """Under the catalogue's lock, add it and the latest files. Returns what the backup holds.

    Uploads move to the trash and back outside the lock, and a listing can miss one that is on its
    way. So the files are listed until none has left its place since the listing before.
    """
    databases = filter(Path.exists, [home / CATALOGUE, log_of(home / CATALOGUE)])
    fixed = {it.name: Kept(it.stat().st_size, it.stat().st_mtime_ns) for it in databases}
    earlier = None
    while True:
        files = fixed | dict(kept_files(home))
        writer.catch_up(files)
        if earlier is not None and earlier <= files.keys() and writer.holds(files):
            return files
        earlier = files.keys()


def _write(home: Path, out: IO[bytes], count: Counter) -> list[str]:
    """Copy the bulk while others work, and only the catalogue and the latest files under lock."""
    with zipfile.ZipFile(out, "w") as archive:
        writer = _Writer(home, archive)
        writer.catch_up(dict(kept_files(home)), count)
        writer.catch_up(dict(kept_files(home)))
        with catalogue.locked(home):
            with attached(home / CATALOGUE) as db:
                read_all(db)
                names = [header.name for header in collections.headers(db)]
            with _explaining_faults():  # The lock would blame the store for a full backup disk.
                files = _settle(home, writer)
        writer.finish(files)
    return names


def _check_destination(home: Path, file: Path) -> None:
    empty = not collections.listing(home)
    if not file.parent.is_dir():
        raise StoreError(f"There is no folder at {file.parent}.")
    if file.is_relative_to(home / COLLECTIONS):
        raise StoreError(f"{file} is among the files to back up; choose another place.")
    if file.exists() and not (file.is_file() and is_backup(file)):
        raise StoreError(f"{file} exists and is no Nearsight backup; choose another name.")
    if file.exists() and empty:
        raise StoreError(f"The store in {home} has no collection, so {file} is left as it is.")


def write(home: Path, file: Path, count: Counter) -> list[str]:
    """Back the store up to `file`, which changes only once that is done. Names the collections."""
    with _explaining_faults(), alone(home):
        _check_destination(home, file)
        draft = file.with_name(f".{file.name}.part")
        draft.unlink(missing_ok=True)
        try:
            with open(draft, "xb", opener=partial(os.open, mode=0o600)) as out:
                names = _write(home, out, count)
            flush(draft)
            draft.replace(file)
        finally:
            draft.unlink(missing_ok=True)
    return names
