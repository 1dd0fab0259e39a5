"""Keep uploaded files and the contents of ZIP archives, inside one folder and losing nothing."""

import errno
import filecmp
import io
import itertools
import os
import shutil
import stat
import uuid
import zipfile
import zlib
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, BinaryIO, NamedTuple

import chardet

from nearsight.errors import NearsightError
from nearsight.files import formats, names
from nearsight.files.folders import Skipped
from nearsight.files.label_rows import LABELS_SUFFIXES

ENTRY_LIMIT = 500_000
UNPACKED_BYTES_LIMIT = 100 * 10**9
# Photos hardly compress and blank scans reach about 100 to 1. Small archives are harmless.
EXPANSION_LIMIT = 200
_HARMLESS_BYTES = 10**9
# Finding a free number takes longer with each file that shares a name.
NAMESAKE_LIMIT = 100

_KEPT_SUFFIXES = formats.PICTURE_SUFFIXES | LABELS_SUFFIXES
_ENCRYPTED, _UTF8_NAME = 0x1, 0x800
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, ValueError, OverflowError)
_BAD_NAME = (errno.ENAMETOOLONG, errno.EEXIST, errno.ENOTDIR, errno.EINVAL, errno.EILSEQ)

_Entries = list[tuple[zipfile.ZipInfo, list[str]]]


class Delivery(NamedTuple):
    """Files that came together. `saved` pairs the name each came with and the path it was given."""

    saved: list[tuple[str, str]]
    skipped: list[Skipped]


def unpack(archive: Path | BinaryIO, destination: Path, category: str | None = None) -> Delivery:
    """Write a ZIP's pictures and labels files under `destination`, without a wrapping folder.

    Given `category`, an archive with no sub-folders goes into its wrapping folder, or else that.
    """
    with _open(archive) as zipped:
        if len(zipped.infolist()) > ENTRY_LIMIT:
            raise NearsightError(f"The archive has more than {ENTRY_LIMIT:,} entries; split it.")
        entries, skipped = _entries(zipped)
        saved = []
        with _saving():
            _check_size([entry for entry, _ in entries], destination)
            for entry, parts in _unwrapped(entries, category):
                try:
                    if path := _extract(zipped, entry, parts, destination):
                        saved.append(("/".join(parts), path))
                except NearsightError as error:
                    skipped.append(Skipped("/".join(parts), str(error)))
    return Delivery(saved, skipped)


def save_upload(name: str, data: bytes, destination: Path) -> str:
    """Write one file, whose name may hold sub-folders, and return its path under `destination`."""
    if len(data) > names.FILE_BYTES_LIMIT:
        raise NearsightError(names.TOO_LARGE)
    with _saving():
        return _save(io.BytesIO(data), names.contained_path(name), destination)


def _open(archive: Path | BinaryIO) -> zipfile.ZipFile:
    try:
        return zipfile.ZipFile(archive)
    except _DAMAGE as error:
        raise NearsightError("The file is not a ZIP archive, or is cut off.") from error
    except OSError as error:
        raise NearsightError(f"The archive cannot be read ({error.strerror}).") from error


@contextmanager
def _saving() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise NearsightError(f"The files cannot be saved ({error.strerror}).") from error


def _entries(zipped: zipfile.ZipFile) -> tuple[_Entries, list[Skipped]]:
    """The files in an archive with their paths, and those that can get none."""
    entries, skipped = [], []
    uses = Counter[str]()
    for entry in zipped.infolist():
        name = _name(entry)
        if name.endswith(("/", "\\")):
            continue
        try:
            parts = names.contained_path(name)
        except NearsightError as error:
            skipped.append(Skipped(name, str(error)))
            continue
        if any(map(names.is_junk, parts)):
            continue
        uses[path := "/".join(parts)] += 1
        if uses[path] > NAMESAKE_LIMIT:
            skipped.append(Skipped(path, f"More than {NAMESAKE_LIMIT} entries have this name."))
        else:
            entries.append((entry, parts))
    return entries, skipped


def _unwrapped(entries: _Entries, category: str | None) -> _Entries:
    if len({parts[0] for _, parts in entries}) == 1 and all(parts[1:] for _, parts in entries):
        category = None if category is None else entries[0][1][0]
        entries = [(entry, parts[1:]) for entry, parts in entries]
    if category and not any(parts[1:] for _, parts in entries):
        return [(entry, [category, *parts]) for entry, parts in entries]
    return entries


def _name(entry: zipfile.ZipInfo) -> str:
    if entry.flag_bits & _UTF8_NAME or entry.orig_filename.isascii():
        return entry.filename
    # Unmarked names are in the DOS code page from Windows, but in UTF-8 from macOS.
    raw = entry.orig_filename.encode("cp437")
    encoding = chardet.detect(raw, include_encodings=["utf-8", "cp437"])["encoding"]
    return raw.decode(encoding or "cp437", errors="replace")


def _check_size(entries: list[zipfile.ZipInfo], destination: Path) -> None:
    # The declared sizes can be trusted, because zipfile stops reading at them.
    size = sum(entry.file_size for entry in entries)
    packed = sum(entry.compress_size for entry in entries)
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
    destination.mkdir(parents=True, exist_ok=True)
    if size > shutil.disk_usage(destination).free:
        raise NearsightError(f"The archive needs {size / 10**6:,.0f} MB, more than the disk has.")


def _extract(
    zipped: zipfile.ZipFile, entry: zipfile.ZipInfo, parts: list[str], destination: Path
) -> str | None:
    suffix = names.suffix(parts[-1])
    if reason := formats.UNSUPPORTED.get(suffix) or _obstacle(entry, suffix):
        raise NearsightError(reason)
    try:
        with zipped.open(entry) as content:
            if suffix in _KEPT_SUFFIXES or formats.starts_like_picture(
                content.read(formats.HEAD_BYTES)
            ):
                content.seek(0)
                return _save(content, parts, destination)
            return None
    except NearsightError:
        raise
    except _DAMAGE as error:
        raise NearsightError("The file is damaged in the archive.") from error


def _obstacle(entry: zipfile.ZipInfo, suffix: str) -> str | None:
    if stat.S_ISLNK(entry.external_attr >> 16):
        return "Links in an archive are not followed."
    if entry.flag_bits & _ENCRYPTED:
        return "The file is protected by a password; zip it again without one."
    # zipfile bounds the memory that it uses for these two methods only.
    if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        return "The compression method is not supported; zip it again with Deflate."
    if suffix == ".zip":
        return "An archive inside an archive is not unpacked; add it separately."
    return names.TOO_LARGE if entry.file_size > names.FILE_BYTES_LIMIT else None


def _save(content: IO[bytes], parts: list[str], destination: Path) -> str:
    """Write under a hidden name first, so that an interruption leaves no half picture to index."""
    destination.mkdir(parents=True, exist_ok=True)
    wanted = destination.joinpath(*parts)
    if not Path(os.path.realpath(wanted.parent)).is_relative_to(destination.resolve()):
        raise NearsightError("The path leads out of its folder.")
    draft = destination / f".{uuid.uuid4().hex}.part"
    try:
        with draft.open("xb") as file:
            shutil.copyfileobj(content, file)
            file.flush()
            os.fsync(file.fileno())  # The user may delete the original once it is indexed.
        wanted.parent.mkdir(parents=True, exist_ok=True)
        numbered = (wanted.with_stem(f"{wanted.stem} ({n})") for n in itertools.count(2))
        saved = next(path for path in itertools.chain([wanted], numbered) if _claim(draft, path))
    except OSError as error:
        if error.errno in _BAD_NAME:
            raise NearsightError(f"The name cannot be used ({error.strerror}).") from error
        raise
    finally:
        draft.unlink(missing_ok=True)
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
