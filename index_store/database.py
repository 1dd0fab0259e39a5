"""One DuckDB file: attaching it, copying it, and telling whether it is damaged."""

import os
import re
import shutil
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import duckdb

Database = duckdb.DuckDBPyConnection

_CONFIG: dict[str, str | bool | int | float | list[str]] = {
    "autoinstall_known_extensions": False,
    "autoload_known_extensions": False,
    "python_enable_replacements": False,
    "temp_directory": "",
}
# DuckDB has no exception for damage. It raises the bare `Error`, or another with these words.
_DAMAGE = re.compile("corrupt|not a valid DuckDB|replaying WAL|read enough bytes", re.IGNORECASE)
_FAULTS = duckdb.OperationalError, duckdb.FatalException, duckdb.InternalException

# Version 2 of the write-ahead log: this header, then entries of a size, a checksum and content.
_LOG_HEADER = re.compile(
    rb"d\0be\0\x02f\0\x10(?:[\0-\x7f]|[\x80-\xff]\x01){16}g\0[\x80-\xff]*[\0-\x7f]\xff\xff"
)
_LATER_LOG = re.compile(rb"d\0be\0[\x03-\x0f]")
_COMMIT_ENTRY = b"\xe7\xfe}r/\xed=^d\0d\xff\xff"  # Its checksum and content.

# Starting DuckDB costs more than a transaction, so each process keeps an engine.
_idle: dict[int, Database] = {}

# DuckDB lists a process's open files, and a forked child could never attach one that is on that
# list. So a fork waits until no other thread has one.
_attachers: list[int] = []
_detached = threading.Condition()


def _before_fork() -> None:
    _detached.acquire()
    _detached.wait_for(lambda: set(_attachers) <= {threading.get_ident()})


if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=_before_fork, after_in_parent=_detached.release, after_in_child=_detached.release
    )


@contextmanager
def _no_fork() -> Iterator[None]:
    thread = threading.get_ident()
    with _detached:
        _attachers.append(thread)
    try:
        yield
    finally:
        with _detached:
            _attachers.remove(thread)
            _detached.notify_all()


def is_fault(error: Exception) -> bool:
    """Whether the file or the machine is to blame, and not the SQL."""
    return type(error) is duckdb.Error or isinstance(error, _FAULTS)


def is_damage(error: Exception) -> bool:
    return type(error) is duckdb.Error or (is_fault(error) and bool(_DAMAGE.search(str(error))))


def log_of(file: Path) -> Path:
    """The write-ahead log. It outlasts a transaction only after a crash, or on a full disk."""
    return file.with_name(f"{file.name}.wal")


def _check_log(log: Path) -> None:
    """DuckDB takes a damaged header or size for a cut-off write, and silently drops the rest."""
    if not log.exists() or _LATER_LOG.match(content := log.read_bytes()):
        return
    read = 0
    if header := _LOG_HEADER.match(content):
        end = header.end()
        while end <= len(content):
            read, end = end, end + 16 + int.from_bytes(content[end : end + 8], "little")
    if _COMMIT_ENTRY in content[read:]:
        raise duckdb.Error("Failure while replaying WAL: a finished change cannot be reached.")


@contextmanager
def attached(file: Path, write: bool = False) -> Iterator[Database]:
    """One transaction on the file, which is let go of afterwards, as is a database "upgraded"."""
    _check_log(log_of(file))
    # After any fault the engine is closed. That rolls back, and lets go of the file for certain.
    with _no_fork(), ExitStack() as on_fault:
        engine = _idle.pop(os.getpid(), None) or duckdb.connect(config=_CONFIG)
        on_fault.callback(engine.close)
        with engine.cursor() as db:
            quoted = str(file).replace("'", "''")  # ATTACH takes no parameters.
            db.execute(f"ATTACH '{quoted}' AS catalogue (TYPE duckdb, READ_ONLY {not write})")
            db.execute("USE catalogue; BEGIN")
            yield db
            db.commit()
        # On a full disk the checkpoint fails here, but what was committed is safe in the log.
        with suppress(duckdb.OperationalError):
            engine.execute("DETACH DATABASE IF EXISTS upgraded; DETACH catalogue")
            on_fault.pop_all()
            _idle[os.getpid()] = engine


def read_all(db: Database) -> None:
    """Read every value, since DuckDB checks a block's checksum only when it needs the block."""
    listed = "SELECT table_name FROM duckdb_tables() WHERE database_name = 'catalogue'"
    for (table,) in db.execute(listed).fetchall():
        quoted = table.replace('"', '""')
        db.execute(f'SELECT bit_xor(hash(*COLUMNS(*))) FROM "{quoted}"').fetchall()


def flush(file: Path) -> None:
    with file.open("r+b") as opened:
        os.fsync(opened.fileno())


@contextmanager
def drafted(file: Path) -> Iterator[Path]:
    """A name under which to build a database. It replaces `file` only once it is whole."""
    draft = file.with_suffix(".draft")

    def clear() -> None:
        for leftover in draft, log_of(draft):
            leftover.unlink(missing_ok=True)

    clear()
    try:
        yield draft
        if log_of(draft).exists():
            with attached(draft, write=True) as db:
                db.execute("COMMIT; CHECKPOINT; BEGIN")
        flush(draft)
        draft.replace(file)
    finally:
        clear()


def copy_checked(file: Path, copy: Path) -> None:
    """Copy a file that nothing is writing to. If it is damaged, raise and leave `copy` as it is."""
    with drafted(copy) as draft:
        shutil.copyfile(file, draft)
        if log_of(file).exists():
            shutil.copyfile(log_of(file), log_of(draft))
        with attached(draft) as db:
            read_all(db)
