"""The catalogue's automatic copies, and what to tell someone who needs one."""

import shlex
import shutil
import time
from contextlib import suppress
from pathlib import Path

import duckdb

from nearsight.errors import StoreError
from nearsight.index_store.database import copy_checked, is_damage, log_of

CATALOGUE = "catalogue.duckdb"
RECENT = "catalogue.recent.duckdb"
DAMAGE_MARK = "catalogue.damaged"
COLLECTIONS = "collections"  # This folder and the catalogue have all that only the store holds.

# A small catalogue is copied after every change. Each further megabyte puts the next copy off,
# so that copying takes about a thousandth of the time however large the catalogue grows.
_SMALL_BYTES = 8e6
_SECONDS_PER_BYTE = 4e-6


def copy_before_migration(home: Path, found: int) -> None:
    copy = home / f"catalogue.format-{found}.duckdb"
    copy_checked(home / CATALOGUE, copy)
    shutil.copystat(home / CATALOGUE, copy)  # A migration goes by when the file was last written.


def _copy_is_due(home: Path, written: bool) -> bool:
    catalogue = (home / CATALOGUE).stat()
    with suppress(FileNotFoundError):
        copied = (home / RECENT).stat().st_mtime
        wait = (catalogue.st_size - _SMALL_BYTES) * _SECONDS_PER_BYTE
        if abs(time.time() - copied) < wait or not (written or catalogue.st_mtime > copied):
            return False
    # The copy must not take the room that the next change needs.
    return shutil.disk_usage(home).free > 4 * catalogue.st_size and not known_damaged(home)


def keep_recent_copy(home: Path, written: bool) -> None:
    """After a transaction, and under its lock. A copy that fails never fails the transaction."""
    with suppress(OSError):
        try:
            if _copy_is_due(home, written):
                copy_checked(home / CATALOGUE, home / RECENT)
        except duckdb.Error as error:
            if is_damage(error):
                (home / DAMAGE_MARK).write_text(_version(home))


def _version(home: Path) -> str:
    return str((home / CATALOGUE).stat().st_mtime_ns)


def known_damaged(home: Path) -> bool:
    """Whether copying met damage in this very file. Later changes could then not be kept safe."""
    mark = home / DAMAGE_MARK
    return mark.exists() and mark.read_bytes() == _version(home).encode()


def had_catalogue(home: Path) -> bool:
    return any(home.glob(f"{COLLECTIONS}/[!.]*")) or log_of(home / CATALOGUE).exists()


def _command(copy: Path) -> str:
    return f"nearsight restore {shlex.quote(str(copy))}"


def lost(home: Path, state: str) -> StoreError:
    """Say that the catalogue is in this `state`, and how to get it back."""
    copies = [*home.glob(RECENT), *sorted(home.glob("catalogue.format-*.duckdb"), reverse=True)]
    advice = (
        "There is no automatic copy. Restore a backup with `nearsight restore FILE`, or start "
        f"afresh by renaming the folder {home}."
    )
    if copies:
        taken = time.strftime("%Y-%m-%d %H:%M", time.localtime(copies[0].stat().st_mtime))
        advice = f"To go back to its copy of {taken}, run: {_command(copies[0])}"
    return StoreError(f"The catalogue {home / CATALOGUE} is {state}. {advice}")


def damaged(home: Path, error: Exception) -> StoreError:
    """If only the log is damaged, the catalogue itself is a later state than any copy."""
    file = home / CATALOGUE
    if "replaying WAL" in str(error) and "Corrupt database file" not in str(error):
        return StoreError(
            f"The log of the latest changes, {log_of(file)}, is damaged. "
            f"To go on without those changes, run: {_command(file)}"
        )
    return lost(home, "damaged")
