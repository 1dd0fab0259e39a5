"""Turn what a user names into a collection's sources, and list the files of each."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from engine.errors import NearsightError
from index_store import images
from index_store.collections import Shelf
from index_store.images import UPLOADS, Source
from nearsight.intake import archives, formats, names
from nearsight.intake.folders import Found, Scan, Skipped, scan


@dataclass(frozen=True)
class Listing:
    source: Source
    scan: Scan

    @property
    def root(self) -> Path:
        location = Path(self.source.location)
        return location.parent if self.source.is_file else location


def locate(source: str | os.PathLike[str], within: Sequence[Path] | None) -> Path:
    """The absolute path of something that exists and may be indexed."""
    text = os.fspath(source)
    if not text.strip() or "\0" in text or text != names.printable(text):
        raise NearsightError(f"{text!r} is not a path that can be indexed.")
    location = Path(os.path.realpath(os.path.expanduser(text)))  # noqa: PTH111
    if within is not None and not any(location.is_relative_to(root.resolve()) for root in within):
        raise NearsightError(f"{text} is outside the folders that this server offers.")
    if not os.path.isdir(location) and not os.path.isfile(location):  # noqa: PTH112, PTH113
        raise NearsightError(f"There is no folder or file at {text}.")
    return location


def list_sources(
    shelf: Shelf, named: Sequence[Path], within: Sequence[Path] | None
) -> tuple[list[Listing], list[Skipped]]:
    """Register the `named` sources and list them, or list all the collection's if none is named.

    Also returns what could not be taken from archives, and the sources that could not be listed.
    """
    with shelf.session() as session:
        sources = {source.location: source for source in images.sources(session)}
    uploads = Source(UPLOADS, str(shelf.uploads), False, "")
    if not named:
        return _list_all([*sources.values(), *([uploads] * shelf.uploads.exists())], shelf, within)
    listings, skipped, zips = [], [], [path for path in named if _is_zip(path)]
    for archive in zips:
        skipped += archives.unpack(archive, shelf.uploads / (archive.stem if named[1:] else ""))
    if shelf.uploads.exists() and (zips or shelf.uploads in named):
        listings.append(Listing(uploads, _scan(uploads, shelf, None)))
    for location in [path for path in named if path not in (*zips, shelf.uploads)]:
        source = sources.get(str(location)) or _new_source(location, sources, len(named) > 1)
        found = _scan(source, shelf, within)
        if source.location not in sources and (moved := _moved_from(shelf, sources, found)):
            source = sources.pop(moved.location)._replace(
                location=source.location, is_file=source.is_file
            )
        sources[source.location] = source
        listings.append(Listing(source, found))
    with shelf.session() as session:
        unchanged = images.sources(session) == sorted(sources.values())
    if not unchanged:
        with shelf.session(write=True) as session:
            images.set_sources(session, list(sources.values()))
    return listings, skipped


def _is_zip(path: Path) -> bool:
    return path.suffix.lower() == ".zip" and path.is_file()


def _new_source(location: Path, sources: dict[str, Source], one_of_several: bool) -> Source:
    number, prefix = 1 + max((source.source for source in sources.values()), default=UPLOADS), ""
    if one_of_several and location.is_dir():
        taken = {source.prefix for source in sources.values()}
        prefix = next(name for n in count(1) if (name := numbered(location.name, n)) not in taken)
    return Source(number, str(location), location.is_file(), prefix)


def numbered(name: str, number: int) -> str:
    return f"{name or 'root'}{f' ({number})' if number > 1 else ''}/"


def _list_all(
    sources: list[Source], shelf: Shelf, within: Sequence[Path] | None
) -> tuple[list[Listing], list[Skipped]]:
    listings, skipped = [], []
    for source in sources:
        # Whoever added a source allowed it. Only where its links lead is in question.
        roots = None if within is None else [*within, Path(source.location)]
        try:
            listings.append(Listing(source, _scan(source, shelf, roots)))
        except NearsightError as error:
            if len(sources) == 1:
                raise
            skipped.append(Skipped(source.location, str(error)))
    return listings, skipped


def _scan(source: Source, shelf: Shelf, within: Sequence[Path] | None) -> Scan:
    location = Path(source.location)
    if source.is_file:
        return _scan_file(location)
    found = scan(location, within)
    if source.source != UPLOADS and shelf.home.is_relative_to(location):
        own = shelf.home.relative_to(location).joinpath("collections").as_posix() + "/"
        files = [file for file in found.files if not file.path.startswith(own)]
        found = Scan(files, found.skipped, found.unreachable)
    # An unplugged drive often leaves its mount point behind, as an empty folder.
    if not found.files and source.source != UPLOADS:
        with shelf.session() as session:
            if images.of_sources(session, [source.source]):
                raise NearsightError(
                    f"{location} has no pictures now, as if its drive were unplugged, "
                    "so its images were kept."
                )
    return found


def _scan_file(file: Path) -> Scan:
    try:
        status = file.stat()
    except OSError as error:
        return Scan([], [Skipped(file.name, f"It cannot be read ({error.strerror}).")], [file.name])
    too_large = names.TOO_LARGE if status.st_size > names.FILE_BYTES_LIMIT else None
    if reason := formats.UNSUPPORTED.get(names.suffix(file.name), too_large):
        return Scan([], [Skipped(file.name, reason)], [])
    return Scan([Found(file.name, status.st_size, status.st_mtime_ns)], [], [])


def _moved_from(shelf: Shelf, sources: dict[str, Source], found: Scan) -> Source | None:
    """The source that has vanished and most of whose files `found` has, by name and size."""
    here = {(file.path, file.size) for file in found.files}
    for source in sources.values():
        if _has_vanished(Path(source.location)):
            with shelf.session() as session:
                rows = images.of_sources(session, [source.source])
            if 2 * sum((row.file, row.size) in here for row in rows) > len(rows):
                return source
    return None


def _has_vanished(location: Path) -> bool:
    try:
        return not location.is_file() and not any(location.iterdir())
    except OSError:
        return True
