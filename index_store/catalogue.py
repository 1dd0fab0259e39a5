"""The DuckDB catalogue, opened for one transaction at a time.

DuckDB lets one process hold a file. Attaching it only briefly, under a lock, is what lets the
command line work while the dashboard is up.
"""

import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import duckdb
from filelock import FileLock, Timeout

from nearsight.errors import StoreError
from nearsight.index_store import recovery
from nearsight.index_store.database import Database as Database
from nearsight.index_store.database import attached, drafted, is_damage, is_fault, read_all
from nearsight.index_store.migrations import FORMAT, upgrade
from nearsight.index_store.recovery import CATALOGUE
from nearsight.index_store.swapping import finish_swap

_PATIENCE = 120  # Seconds to wait for another transaction.


def _create(home: Path) -> None:
    if recovery.had_catalogue(home):  # A new one would orphan every upload.
        raise recovery.lost(home, "missing")
    with drafted(home / CATALOGUE) as draft, attached(draft, write=True) as db:
        db.execute(Path(__file__).with_name("schema.sql").read_text(encoding="utf-8"))
        db.execute(f"INSERT INTO store VALUES ({FORMAT})")


def checked_format(db: Database, subject: str) -> int:
    """The catalogue's format, if this version reads it. `subject` starts the refusal."""
    try:
        [(found,)] = db.execute("SELECT format FROM store").fetchall()
    except (duckdb.ProgrammingError, ValueError) as error:
        raise duckdb.Error("This database is no catalogue.") from error
    if found > FORMAT:
        raise StoreError(
            f"{subject} has format {found}, and this Nearsight reads up to {FORMAT}; "
            "upgrade Nearsight."
        )
    return int(found)


def _migrate(home: Path, found: int) -> None:
    recovery.copy_before_migration(home, found)
    with attached(home / CATALOGUE, write=True) as db:
        upgrade(db, found)


def _stamp_file(home: Path) -> Path:
    return home / "catalogue.stamp"


def stamp(home: Path) -> tuple[bytes, int] | None:
    """A value that stays the same only while nothing is written. It takes no lock.

    Each writer removes the file before it starts, and `renew_stamp` leaves a new one.
    """
    with suppress(OSError):
        if mark := _stamp_file(home).read_bytes():
            return mark, (home / CATALOGUE).stat().st_mtime_ns
    return None


def renew_stamp(home: Path) -> tuple[bytes, int] | None:
    """Within a transaction that only reads: the stamp of what it sees, if there is room for one."""
    if stamp(home) is None:
        with suppress(OSError):
            _stamp_file(home).write_bytes(uuid.uuid4().bytes)
    return stamp(home)


def remove_stamp(home: Path) -> None:
    _stamp_file(home).unlink(missing_ok=True)


@contextmanager
def locked(home: Path) -> Iterator[None]:
    """Keep every transaction out, and turn the faults of the disk and the file into messages."""
    try:
        home.mkdir(mode=0o700, parents=True, exist_ok=True)
        with FileLock(home / "catalogue.lock").acquire(_PATIENCE, 0.002):
            finish_swap(home)
            yield
    except Timeout as error:
        raise StoreError(f"Another program has held the store in {home} for too long.") from error
    except OSError as error:
        raise StoreError(f"The store in {home} cannot be used ({error.strerror}).") from error
    except duckdb.Error as error:
        if is_damage(error):
            raise recovery.damaged(home, error) from error
        if not is_fault(error):
            raise
        cause = str(error).partition("\n")[0]
        raise StoreError(f"The catalogue {home / CATALOGUE} cannot be used ({cause}).") from error


@contextmanager
def _opened(home: Path, write: bool) -> Iterator[Database]:
    if not (home / CATALOGUE).exists():
        _create(home)
    # Read first in any case: even attaching for writing can change a newer store's file.
    with attached(home / CATALOGUE) as db:
        found = checked_format(db, f"The store in {home}")
        if found == FORMAT and not write:
            yield db
            return
    if recovery.known_damaged(home):
        raise recovery.lost(home, "damaged")
    remove_stamp(home)
    try:
        if found < FORMAT:
            _migrate(home, found)
            found = FORMAT
    except (OSError, duckdb.OperationalError, duckdb.FatalException) as error:
        if write or is_damage(error):
            raise
    with attached(home / CATALOGUE, write) as db:
        if found < FORMAT:  # The disk is full, so an upgraded copy in memory is read.
            db.execute("ATTACH ':memory:' AS upgraded; COPY FROM DATABASE catalogue TO upgraded")
            db.execute("USE upgraded")
            upgrade(db, found)
        yield db


@contextmanager
def transaction(home: Path, write: bool = False) -> Iterator[Database]:
    """The catalogue, to this thread alone. What is written is committed whole or not at all."""
    with locked(home):
        with _opened(home, write) as db:
            yield db
        recovery.keep_recent_copy(home, write)


def check(home: Path) -> None:
    """Read the whole catalogue, and raise if any of it is damaged."""
    with transaction(home) as db:
        read_all(db)
