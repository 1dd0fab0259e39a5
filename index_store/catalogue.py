"""The DuckDB catalogue, opened for one transaction at a time.

DuckDB lets one process hold a file. Attaching it only briefly, under a lock, is what lets the
command line work while the dashboard is up.
"""

import os
import uuid
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import duckdb
from filelock import FileLock, Timeout

from nearsight.errors import StoreError
from nearsight.index_store.migrations import FORMAT, upgrade

Database = duckdb.DuckDBPyConnection

_FAULTS = duckdb.OperationalError, duckdb.FatalException, duckdb.CatalogException
_PATIENCE = 120  # Seconds to wait for another transaction.
_CONFIG: dict[str, str | bool | int | float | list[str]] = {
    "autoinstall_known_extensions": False,
    "autoload_known_extensions": False,
    "python_enable_replacements": False,
    "temp_directory": "",
}


# Starting DuckDB costs more than a transaction, so each process keeps an engine for each file.
_idle: dict[tuple[Path, int], Database] = {}


@contextmanager
def _attached(file: Path, write: bool) -> Iterator[Database]:
    key = file, os.getpid()
    engine = _idle.pop(key, None) or duckdb.connect(config=_CONFIG)
    # After any fault the engine is closed. That rolls back, and lets go of the file for certain.
    with ExitStack() as on_fault:
        on_fault.callback(engine.close)
        with engine.cursor() as db:
            quoted = str(file).replace("'", "''")  # ATTACH takes no parameters.
            db.execute(f"ATTACH '{quoted}' AS catalogue (TYPE duckdb, READ_ONLY {not write})")
            db.execute("USE catalogue; BEGIN")
            yield db
            db.commit()
        # On a full disk the checkpoint fails here, but what was committed is safe in the log.
        with suppress(duckdb.OperationalError):
            engine.execute("DETACH catalogue")
            on_fault.pop_all()
            _idle[key] = engine


def _create(file: Path) -> None:
    """Build the catalogue under another name, so that a crash leaves no half of one."""
    draft = file.with_suffix(".draft")
    for leftover in file.parent.glob(f"{draft.name}*"):
        leftover.unlink()
    with _attached(draft, write=True) as db:
        db.execute(Path(__file__).with_name("schema.sql").read_text(encoding="utf-8"))
        db.execute(f"INSERT INTO store VALUES ({FORMAT})")
        db.execute("COMMIT; CHECKPOINT; BEGIN")
    draft.replace(file)


def _checked_format(db: Database, home: Path) -> int:
    [(found,)] = db.execute("SELECT format FROM store").fetchall()
    if found > FORMAT:
        raise StoreError(
            f"The store in {home} has format {found}, and this Nearsight reads up to {FORMAT}; "
            "upgrade Nearsight."
        )
    return int(found)


def _migrate(file: Path, found: int) -> None:
    with _attached(file, write=True) as db:
        upgrade(db, found)


def _stamp_file(home: Path) -> Path:
    return home / "catalogue.stamp"


def stamp(home: Path) -> tuple[bytes, int] | None:
    """A value that stays the same only while nothing is written. It takes no lock.

    Each writer removes the file before it starts, and `renew_stamp` leaves a new one.
    """
    with suppress(OSError):
        if mark := _stamp_file(home).read_bytes():
            return mark, (home / "catalogue.duckdb").stat().st_mtime_ns
    return None


def renew_stamp(home: Path) -> tuple[bytes, int] | None:
    """Within a transaction that only reads: the stamp of what it sees, if there is room for one."""
    if stamp(home) is None:
        with suppress(OSError):
            _stamp_file(home).write_bytes(uuid.uuid4().bytes)
    return stamp(home)


@contextmanager
def transaction(home: Path, write: bool = False) -> Iterator[Database]:
    """The catalogue, to this thread alone. What is written is committed whole or not at all."""
    file = home / "catalogue.duckdb"
    try:
        home.mkdir(mode=0o700, parents=True, exist_ok=True)
        with ExitStack() as held:
            held.enter_context(FileLock(home / "catalogue.lock").acquire(_PATIENCE, 0.002))
            if not file.exists():
                _create(file)
            # Read first in any case: even attaching for writing can change a newer store's file.
            with _attached(file, write=False) as db:
                found = _checked_format(db, home)
                if found == FORMAT and not write:
                    yield db
                    return
            _stamp_file(home).unlink(missing_ok=True)
            # On a full disk the old format is still read, so that a collection can be removed.
            with suppress(*() if write else _FAULTS):
                if found < FORMAT:
                    _migrate(file, found)
            yield held.enter_context(_attached(file, write))
    except Timeout as error:
        raise StoreError(f"Another program has held the store in {home} for too long.") from error
    except OSError as error:
        raise StoreError(f"The store in {home} cannot be used ({error.strerror}).") from error
    except _FAULTS as error:
        cause = str(error).partition("\n")[0]
        raise StoreError(f"The catalogue {file} cannot be used ({cause}).") from error
