"""Restoring: unpack a backup beside the store, check all of it, and only then swap it in."""

import json
import os
import shutil
import time
import uuid
import zipfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path, PurePath
from typing import IO

import duckdb
from filelock import FileLock, Timeout

from nearsight.errors import StoreError
from nearsight.index_store import backups, catalogue
from nearsight.index_store.backups import MANIFEST, Counter
from nearsight.index_store.database import attached, is_damage, is_fault, log_of, read_all
from nearsight.index_store.recovery import CATALOGUE, COLLECTIONS
from nearsight.index_store.swapping import swap_in

_CATALOGUE_FILES = (CATALOGUE, log_of(Path(CATALOGUE)).name)


def _check_room(folder: Path, needed: int) -> None:
    if needed > (free := shutil.disk_usage(folder).free):
        raise StoreError(
            f"Restoring needs {needed / 1e6:,.0f} MB beside what it replaces, and the store's "
            f"disk has {free / 1e6:,.0f} MB free."
        )


def _save(content: IO[bytes], file: Path, modified: int) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    with content, file.open("xb") as out:
        shutil.copyfileobj(content, out, 1 << 20)
        out.flush()
        os.fsync(out.fileno())
    os.utime(file, ns=(modified, modified))  # Or a rescan would take every upload for changed.


def _belongs(name: str) -> bool:
    """Whether this is the path of something that a backup holds, on this system too."""
    parts = name.split("/")
    plain = list(PurePath(name).parts) == parts and not any(PurePath(it).anchor for it in parts)
    inside = plain and ".." not in parts and parts[0] == COLLECTIONS and len(parts) > 1
    return inside or name in _CATALOGUE_FILES


def _unzip(source: Path, folder: Path, count: Counter) -> None:
    with zipfile.ZipFile(source) as archive:
        manifest = json.loads(archive.read(MANIFEST))
        if manifest["version"] > backups.VERSION:
            raise StoreError(f"{source} was made by a later version; upgrade Nearsight.")
        files = dict(manifest["files"])
        if CATALOGUE not in files or not all(map(_belongs, files)):
            raise zipfile.BadZipFile("It lists files that no store holds.")
        _check_room(folder, sum(archive.getinfo(member).file_size for member, _ in files.values()))
        for done, (name, (member, modified)) in enumerate(files.items(), 1):
            _save(archive.open(member), folder / name, modified)  # Reading checks the checksum.
            count(done, len(files))


def _copy(files: dict[str, Path], folder: Path, count: Counter) -> None:
    _check_room(folder, sum(file.stat().st_size for file in files.values()))
    for done, (name, file) in enumerate(files.items(), 1):
        _save(file.open("rb"), folder / name, file.stat().st_mtime_ns)
        count(done, len(files))


def _unpack(source: Path, folder: Path, count: Counter) -> bool:
    """Fill the folder from any kind of source. Says whether that is a whole store."""
    if source.is_dir():
        if not (source / CATALOGUE).is_file():
            raise StoreError(f"The folder {source} holds no {CATALOGUE}.")
        names = [*_CATALOGUE_FILES, *(name for name, _ in backups.kept_files(source))]
        _copy({it: source / it for it in names if (source / it).exists()}, folder, count)
        return (source / COLLECTIONS).is_dir()
    if not source.is_file():
        raise StoreError(f"There is no file at {source}.")
    with source.open("rb") as file:
        is_database = file.read(12)[8:] == b"DUCK"
    if is_database:
        _copy({CATALOGUE: source}, folder, count)
    else:
        _unzip(source, folder, count)
    return not is_database


def _check_catalogue(file: Path, source: Path) -> dict[str, str]:
    """Check an unpacked catalogue, and make it ready for use. Gives its collections by id."""
    written = file.stat().st_mtime_ns
    with attached(file) as db:
        catalogue.checked_format(db, str(source))
        read_all(db)
        found = db.execute("SELECT id, name FROM collections ORDER BY name").fetchall()
    with attached(file, write=True) as db:
        # Running processes keep what they loaded by revision, so it must be one that none has seen.
        db.execute(f"UPDATE collections SET revision = {time.time_ns() // 1000}")
        db.execute("COMMIT; CHECKPOINT; BEGIN")
    os.utime(file, ns=(written, written))  # A migration goes by it.
    return {uuid.UUID(folder).hex: name for folder, name in found}


@contextmanager
def _refusing_damage(source: Path) -> Iterator[None]:
    try:
        yield
    except StoreError:
        raise
    except (duckdb.Error, *backups.UNREADABLE, LookupError, TypeError, ValueError) as error:
        if is_fault(error) and not is_damage(error):
            raise OSError(None, str(error).partition("\n")[0]) from error
        refusal = f"{source} is damaged, or is no Nearsight backup. The store is as it was."
        raise StoreError(refusal) from error


@contextmanager
def _no_indexing(home: Path) -> Iterator[None]:
    with ExitStack() as held:
        try:
            for lock in home.glob("locks/*.lock"):
                held.enter_context(FileLock(lock).acquire(timeout=0.5))
        except Timeout as error:
            raise StoreError("A collection is being indexed; restore when that ends.") from error
        yield


def restore(home: Path, source: Path, count: Counter) -> tuple[list[str], Path | None]:
    """Returns the restored collections' names, and the folder of what they replaced."""
    unpacked = home / "restore.draft"
    try:
        with backups.alone(home), ExitStack() as tidying:
            with _no_indexing(home):  # Say so before the long part too.
                shutil.rmtree(unpacked, ignore_errors=True)
            unpacked.mkdir()
            tidying.callback(shutil.rmtree, unpacked, ignore_errors=True)
            with _refusing_damage(source):
                whole = _unpack(source, unpacked, count)
                found = _check_catalogue(unpacked / CATALOGUE, source)
            if whole:  # Even an empty folder replaces the store's.
                (unpacked / COLLECTIONS).mkdir(exist_ok=True)
            with catalogue.locked(home), _no_indexing(home):
                catalogue.remove_stamp(home)
                replaced = swap_in(home, unpacked)
                for folder in found:
                    (home / COLLECTIONS / folder).mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise StoreError(f"{source} cannot be restored ({error.strerror}).") from error
    with catalogue.transaction(home):  # Brings it to the present format, and takes a new copy.
        return list(found.values()), replaced
