"""Back the whole store up to one file, and bring it back."""

import os
from dataclasses import dataclass
from pathlib import Path

from nearsight.errors import NearsightError
from nearsight.home import home
from nearsight.index_store import backups, restoring
from nearsight.progress import Progress, Reporter, quiet


@dataclass(frozen=True)
class BackupReport:
    """The backup's place, its size in bytes, and the names of the collections in it."""

    file: Path
    size: int
    collections: list[str]


@dataclass(frozen=True)
class RestoreReport:
    """What was restored. `replaced` is the folder that holds what the store had, if anything."""

    file: Path
    collections: list[str]
    replaced: Path | None


def _path(file: str | os.PathLike[str]) -> Path:
    try:
        return Path(file).expanduser().resolve()
    except (TypeError, ValueError, RuntimeError) as error:
        raise NearsightError(f"{file!r} is not the path of a file.") from error


def backup(file: str | os.PathLike[str], progress: Reporter = quiet) -> BackupReport:
    """Save all that only the store holds: the catalogue, uploads, signatures and the trash.

    It is safe while the dashboard runs and while indexing goes on. Pictures in indexed folders are
    not included.

    Args:
        file: The ZIP to write. An earlier backup there is replaced once the new one is whole;
            any other file is left alone, and is an error.
        progress: Is told how many files are done.

    Example:
        >>> ns.backup("nearsight.zip").collections
        ['photos']
    """
    path = _path(file)
    names = backups.write(home(), path, lambda *files: progress(Progress("Backing up", *files)))
    return BackupReport(path, path.stat().st_size, names)


def restore(file: str | os.PathLike[str], progress: Reporter = quiet) -> RestoreReport:
    """Replace the store with a backup, after checking it. What it replaces is set aside.

    Args:
        file: A file made by `backup`; a copy of the catalogue, which replaces only the catalogue;
            or a folder that an earlier restore set aside.
        progress: Is told how many files are done.

    Example:
        >>> report = ns.restore("nearsight.zip")
        >>> undone = ns.restore(report.replaced)
    """
    path = _path(file)
    names, replaced = restoring.restore(
        home(), path, lambda *files: progress(Progress("Restoring", *files))
    )
    return RestoreReport(path, names, replaced)
