"""Turn what a user names into a collection's sources, and list the files of each."""

import os
import posixpath
from collections.abc import Container, Sequence
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path

import pyarrow.compute as pc

from nearsight.errors import NearsightError
from nearsight.files import names
from nearsight.files.folders import Scan, Skipped, scan, scan_files
from nearsight.index_store import images
from nearsight.index_store.collections import CollectionStore, Session
from nearsight.index_store.images import UPLOADS, Source

Roots = Sequence[Path] | None


@dataclass(frozen=True)
class Listing:
    """Unless it is `whole`, it says nothing about the source's other files."""

    source: Source
    scan: Scan
    whole: bool = True


def locate(source: str | os.PathLike[str], within: Roots) -> Path:
    """The absolute path of something that exists and may be indexed."""
    text = os.fspath(source)
    location = Path(os.path.realpath(os.path.expanduser(text.replace("\0", ""))))  # noqa: PTH111
    if not text.strip() or "\0" in text or str(location) != names.printable(str(location)):
        raise NearsightError(f"{text!r} is not a path that can be indexed.")
    if within is not None and not any(location.is_relative_to(root.resolve()) for root in within):
        raise NearsightError(f"{text} is outside the folders that this server offers.")
    if not os.path.isdir(location) and not os.path.isfile(location):  # noqa: PTH112, PTH113
        raise NearsightError(f"There is no folder or file at {text}.")
    return location


def numbered(name: str, number: int) -> str:
    return f"{name or 'root'}{f' ({number})' if number > 1 else ''}/"


def list_all(store: CollectionStore, within: Roots) -> tuple[list[Listing], list[Skipped]]:
    """List the collection's sources. Also returns those that could not be listed."""
    with store.session() as session:
        sources = images.sources(session)
    sources += [images.uploads(store)] if store.uploads.exists() else []
    listings, skipped = [], []
    for source in sources:
        try:
            listings.append(Listing(source, _scan(source, store, within)))
        except NearsightError as error:
            if len(sources) == 1:
                raise
            skipped.append(Skipped(source.location, str(error)))
    return listings, skipped


def list_named(
    store: CollectionStore, named: Sequence[Path], prefixed: bool, within: Roots
) -> list[Listing]:
    """Register folders and files as sources, and list them.

    No file is in two sources: what lies inside a source stands for that source, and a new folder
    takes over the sources inside it.
    """
    with store.session() as session:
        before = images.sources(session)
    sources = {Path(source.location): source for source in before}
    vanished = [source for source in before if _has_vanished(Path(source.location))]
    numbers = count(1 + max((source.source for source in before), default=UPLOADS))
    listings, every = [], {*sources, *named}
    for location in dict.fromkeys(_outermost(path, every) for path in named):
        source = sources.get(location) or Source(
            next(numbers), str(location), location.is_file(), ""
        )
        found = _scan(source, store, within)
        if location not in sources:
            if vanished and (moved := _moved_from(store, vanished, found)):
                vanished.remove(sources.pop(Path(moved.location)))
                source = source._replace(source=moved.source, prefix=moved.prefix)
            elif prefixed and not source.is_file:
                taken = {source.prefix for source in sources.values()}
                prefixes = (numbered(location.name, number) for number in count(1))
                source = source._replace(prefix=next(it for it in prefixes if it not in taken))
        sources[location] = source
        listings.append(Listing(source, found))
    if sorted(sources.values()) != before:
        holders = {source: sources[_outermost(at, sources)] for at, source in sources.items()}
        with store.session(write=True) as session:
            if transfers := {it.source: (it, by) for it, by in holders.items() if it != by}:
                _take_over(session, transfers)
            images.set_sources(session, list(set(holders.values())))
    return listings


def _outermost(location: Path, others: Container[Path]) -> Path:
    """The highest of `others` whose scan reaches `location`, or else `location`."""
    found = location
    for inner, outer in zip([location, *location.parents], location.parents, strict=False):
        if names.is_junk(inner.name):
            break
        if outer in others:
            found = outer
    return found


def _take_over(session: Session, transfers: dict[int, tuple[Source, Source]]) -> None:
    """Give each inner source's images, labels and exclusions to the source around it."""

    def placed(source: int, file: str) -> tuple[int, str]:
        if source not in transfers:
            return source, file
        inner, outer = transfers[source]
        return outer.source, (inner.root / file).relative_to(outer.root).as_posix()

    rows = {}
    for row in images.of_sources(session, transfers):
        source, file = placed(row.source, row.file)
        path = transfers[row.source][1].prefix + file
        rows[row.path] = row._replace(
            path=path, source=source, file=file, folder=posixpath.dirname(path)
        )
    taken = images.taken(session, (row.path for row in rows.values())) - rows.keys()
    rows |= {old: row._replace(path=old) for old, row in rows.items() if row.path in taken}
    images.vacate(session, {old: row.path for old, row in rows.items()})
    images.put(session, list(rows.values()))
    excluded = [(placed(*it.origin), it) for it in images.excluded(session)]
    images.set_excluded(session, [it._replace(source=to, file=at) for (to, at), it in excluded])


def _scan(source: Source, store: CollectionStore, within: Roots) -> Scan:
    location = Path(source.location)
    if source.is_file:
        return scan_files(source.root, [location.name])
    # Whoever added a source allowed it. Only where its links lead is in question.
    found = scan(location, None if within is None else [*within, location])
    if source.source == UPLOADS:
        return found
    if store.home.is_relative_to(location):
        own = store.home.relative_to(location).joinpath("collections").as_posix() + "/"
        found = replace(found, files=found.files.filter(~pc.starts_with(pc.field("file"), own)))
    # An unplugged drive often leaves its mount point behind, as an empty folder.
    if not len(found.files):
        with store.session() as session:
            if images.of_sources(session, [source.source]):
                raise NearsightError(
                    f"{location} has no pictures now, as if its drive were unplugged, "
                    "so its images were kept."
                )
    return found


def _moved_from(store: CollectionStore, vanished: Sequence[Source], found: Scan) -> Source | None:
    """The vanished source most of whose files `found` has, by name and size."""
    here = set(zip(found.files["file"].to_pylist(), found.files["size"].to_pylist(), strict=True))
    paths = {path for path, _ in here}
    for source in vanished:
        if not source.is_file or Path(source.location).name in paths:
            with store.session() as session:
                rows = images.of_sources(session, [source.source])
            if 2 * sum((row.file, row.size) in here for row in rows) > len(rows):
                return source
    return None


def _has_vanished(location: Path) -> bool:
    try:
        with os.scandir(location) as entries:  # Unlike `iterdir`, it reads no more than is asked.
            return all(names.is_junk(it.name) for it in entries)
    except OSError:
        return not os.path.isfile(location)  # noqa: PTH113
