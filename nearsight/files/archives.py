"""Keep uploaded files and the contents of archives, inside one folder and losing nothing."""

import io
import shutil
from collections import Counter
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import IO, NamedTuple

from nearsight.errors import NearsightError
from nearsight.files import formats, names, saving
from nearsight.files.archive_entries import DAMAGE, Entry, list_entries
from nearsight.files.folders import Skipped
from nearsight.files.label_rows import LABELS_SUFFIXES

ENTRY_LIMIT = 500_000
UNPACKED_BYTES_LIMIT = 100 * 10**9
# Photos hardly compress and blank scans reach about 100 to 1. Small archives are harmless.
EXPANSION_LIMIT = 200
_HARMLESS_BYTES = 10**9
# Finding a free number takes longer with each file that shares a name.
NAMESAKE_LIMIT = 100

ARCHIVE_SUFFIXES = (".zip", ".tar", ".tar.gz", ".tgz", ".tar.bz2", ".tbz2", ".tar.xz", ".txz")
_KEPT_SUFFIXES = formats.PICTURE_SUFFIXES | LABELS_SUFFIXES

_Placed = list[tuple[Entry, list[str]]]


class Delivery(NamedTuple):
    """Files that came together. `saved` pairs the name each came with and the path it was given.

    `wrapper` is the folder that was dropped from the front of those names, if any.
    """

    saved: list[tuple[str, str]]
    skipped: list[Skipped]
    wrapper: str = ""
    excluded: int = 0


def is_archive(name: str) -> bool:
    return name.lower().endswith(ARCHIVE_SUFFIXES)


def stem(name: str) -> str:
    """An archive's name without its one or two suffixes."""
    return next(name[: -len(it)] for it in ARCHIVE_SUFFIXES if name.lower().endswith(it))


def unpack(archive: Path | IO[bytes], destination: Path, category: str | None = None) -> Delivery:
    """Write an archive's pictures and labels files under `destination`, without a wrapping folder.

    Given `category`, an archive with no sub-folders goes into its wrapping folder, or else that.
    """
    with ExitStack() as stack:
        try:
            file = stack.enter_context(archive.open("rb")) if isinstance(archive, Path) else archive
            entries = list_entries(file, partial(_check_size, packed=file.seek(0, io.SEEK_END)))
        except NearsightError:
            raise
        except (*DAMAGE, OSError) as error:
            if reason := getattr(error, "strerror", None):
                raise NearsightError(f"The archive cannot be read ({reason}).") from error
            raise NearsightError(
                "The file is not a ZIP or tar archive, or is damaged or cut off."
            ) from error
        placed, skipped = _place(entries)
        placed, wrapper = _unwrap(placed, category)
        with saving.disk_errors():
            return _extract_all(placed, destination, Delivery([], skipped, wrapper))


def save_upload(name: str, data: bytes, destination: Path) -> str:
    """Write one file, whose name may hold sub-folders, and return its path under `destination`."""
    if len(data) > names.FILE_BYTES_LIMIT:
        raise NearsightError(names.TOO_LARGE)
    with saving.disk_errors():
        return saving.save(io.BytesIO(data), names.contained_path(name), destination)


def _check_size(entries: int, size: int, packed: int) -> None:
    if entries > ENTRY_LIMIT:
        raise NearsightError(f"The archive has more than {ENTRY_LIMIT:,} entries; split it.")
    if size > UNPACKED_BYTES_LIMIT:
        raise NearsightError(
            f"The archive unpacks to more than {UNPACKED_BYTES_LIMIT // 10**9} GB; "
            "index it as a folder instead."
        )
    if size > max(_HARMLESS_BYTES, EXPANSION_LIMIT * packed):
        raise NearsightError(
            f"The archive unpacks to more than {EXPANSION_LIMIT} times its size; "
            "index it as a folder instead."
        )


def _place(entries: list[Entry]) -> tuple[_Placed, list[Skipped]]:
    """The entries with their paths, and those that can get none."""
    placed, skipped, uses = [], [], Counter[str]()
    for entry in entries:
        try:
            parts = names.contained_path(entry.name)
        except NearsightError as error:
            skipped.append(Skipped(names.printable(entry.name), str(error)))
            continue
        uses[path := "/".join(parts)] += 1
        if (reason := names.why_left_out(parts)) is not None:
            skipped += [Skipped(path, reason)] if reason else []
        elif uses[path] > NAMESAKE_LIMIT:
            skipped.append(Skipped(path, f"More than {NAMESAKE_LIMIT} entries have this name."))
        else:
            placed.append((entry, parts))
    return placed, skipped


def _unwrap(placed: _Placed, category: str | None) -> tuple[_Placed, str]:
    """Only pictures decide what wraps them: a README or a labels file may lie beside it."""
    every = [parts for _, parts in placed]
    pictures = [it for it in every if names.suffix(it[-1]) in formats.PICTURE_SUFFIXES] or every
    wrapper = ""
    if len({parts[0] for parts in pictures}) == 1 and all(parts[1:] for parts in pictures):
        wrapper, pictures = pictures[0][0], [parts[1:] for parts in pictures]
        placed = [(it, at[1:] if at[0] == wrapper and at[1:] else at) for it, at in placed]
    folder = category is not None and (wrapper or category)
    if folder and not any(parts[1:] for parts in pictures):
        return [(entry, [folder, *parts]) for entry, parts in placed], ""
    return placed, wrapper


def _extract_all(placed: _Placed, destination: Path, delivery: Delivery) -> Delivery:
    destination.mkdir(parents=True, exist_ok=True)
    if (size := sum(entry.size for entry, _ in placed)) > shutil.disk_usage(destination).free:
        raise NearsightError(f"The archive needs {size / 10**6:,.0f} MB, more than the disk has.")
    written: dict[str, Path] = {}
    for entry, parts in placed:
        try:
            if entry.same_as is None:
                path = _extract(entry, parts, destination)
            elif original := written.get(entry.same_as):
                path = saving.save_again(original, parts, destination)
            else:
                raise NearsightError("It is another name for a file that was not unpacked.")
        except NearsightError as error:
            delivery.skipped.append(Skipped("/".join(parts), str(error)))
        else:
            written[entry.name] = destination / path
            delivery.saved.append(("/".join(parts), path))
    return delivery


def _extract(entry: Entry, parts: list[str], destination: Path) -> str:
    suffix = names.suffix(parts[-1])
    if reason := formats.UNSUPPORTED.get(suffix) or entry.obstacle:
        raise NearsightError(reason)
    if is_archive(parts[-1]):
        raise NearsightError("An archive inside an archive is not unpacked; add it separately.")
    if entry.size > names.FILE_BYTES_LIMIT:
        raise NearsightError(names.TOO_LARGE)
    try:
        with entry.open() as content:
            head = content.read(formats.HEAD_BYTES)
            if suffix not in _KEPT_SUFFIXES and not formats.format_of(head):
                raise NearsightError("The file is not a picture or a labels file.")
            return saving.save(content, parts, destination, head)
    except NearsightError:
        raise
    except DAMAGE as error:
        raise NearsightError("The file is damaged in the archive.") from error
