"""Turn what a user names into a collection's sources, and list the files of each."""

import os
from collections.abc import Callable, Container, Iterable, Iterator, Sequence, Set
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path, PurePosixPath
from typing import Any

import pyarrow.compute as pc

from nearsight.errors import NearsightError, StoreError
from nearsight.files import names
from nearsight.files.content import digest_of, read_file
from nearsight.files.folders import Scan, Skipped, scan, scan_files
from nearsight.index.paths import numbered, place
from nearsight.index_store import exclusions, images, problems
from nearsight.index_store.collections import CollectionStore, Session
from nearsight.index_store.images import UPLOADS, Source

Location = str | os.PathLike[str]
Roots = Sequence[Path] | None

# How many files are read to confirm a move, and at most to find one picture of a relocated source.
_SAMPLED, _SEARCHED = 16, 200


@dataclass(frozen=True)
class Listing:
    """Unless it is `whole`, it says nothing about the source's other files."""

    source: Source
    scan: Scan
    whole: bool = True


def _real(text: str) -> Path:
    return Path(os.path.realpath(names.on_disk(Path(text.replace("\0", "")))))


def _text(source: Location) -> str:
    if not isinstance(source, str | os.PathLike):
        kind = type(source).__name__
        raise NearsightError(f"A source must be a path, not {kind}; `upload` takes pictures.")
    return os.fsdecode(source)


def locate(source: Location, within: Roots) -> Path:
    """The absolute path of something that exists and may be indexed."""
    location = _real(text := _text(source))
    if not text.strip() or "\0" in text or str(location) != names.printable(str(location)):
        raise NearsightError(f"{text!r} is not a path that can be indexed.")
    if within is not None and not any(location.is_relative_to(root.resolve()) for root in within):
        raise NearsightError(f"{text} is outside the folders that this server offers.")
    if not os.path.isdir(location) and not os.path.isfile(location):  # noqa: PTH112, PTH113
        raise NearsightError(f"There is no folder or file at {text}.")
    return location


def locate_all(sources: Iterable[Location | Iterable[Location]], within: Roots) -> list[Path]:
    """Like `locate`, for paths and lists of paths."""
    flat: list[Any] = []
    for it in sources:
        flat += it if isinstance(it, list | tuple | Set | Iterator) else [it]
    return list(dict.fromkeys(locate(it, within) for it in flat))


def find_source(session: Session, source: Location) -> Source:
    """The source that a user names. It need not exist any more."""
    known, text = images.sources(session), _text(source)
    for location in (Path(text), _real(text)):
        for found in known:
            if Path(found.location) == location:
                return found
    raise NearsightError(f"{text} is not one of the collection's sources.")


def list_all(
    store: CollectionStore, within: Roots
) -> tuple[list[Listing], list[tuple[int, Skipped]]]:
    """List the collection's sources. Also returns those that could not be listed, by number."""
    sources = _follow_links(store) + ([images.uploads(store)] if store.uploads.exists() else [])
    listings, skipped = [], []
    for source in sources:
        try:
            listings.append(Listing(source, _scan(source, store, within)))
        except NearsightError as error:
            if len(sources) == 1 or isinstance(error, StoreError):
                raise
            skipped.append((source.source, Skipped(source.location, str(error))))
    return listings, skipped


def list_named(
    store: CollectionStore,
    named: Sequence[Path],
    prefixed: bool,
    within: Roots,
    check: Callable[[list[Listing]], None],
) -> list[Listing]:
    """Register folders and files as sources, and list them.

    No file is in two sources: what lies inside a source stands for that source, and a new folder
    takes over the sources inside it. If `check` refuses the listings, nothing is registered.
    """
    before = _follow_links(store)
    sources = {Path(source.location): source for source in before}
    vanished = [source for source in before if has_vanished(Path(source.location))]
    with store.session() as session:
        numbers = count(images.next_source(session))
    listings, every = [], {*sources, *named}
    for location in dict.fromkeys(_outermost(path, every) for path in named):
        source = sources.get(location) or Source(
            next(numbers), str(location), location.is_file(), ""
        )
        found = _scan(source, store, within)
        if location not in sources:
            if moved := next((it for it in vanished if _has_moved(store, it, source, found)), None):
                vanished.remove(sources.pop(Path(moved.location)))
                source = source._replace(source=moved.source, prefix=moved.prefix)
            elif prefixed and not source.is_file:
                taken = {source.prefix for source in sources.values()}
                prefixes = (numbered(location.name, number) for number in count(1))
                source = source._replace(prefix=next(it for it in prefixes if it not in taken))
        sources[location] = source
        listings.append(Listing(source, found))
    check(listings)
    if sorted(sources.values()) != before:
        with store.session(write=True) as session:
            register(session, sources.values())
    return listings


def relocate(store: CollectionStore, source: Location, location: Path, within: Roots) -> None:
    """Point a source to a place that has at least one of its pictures."""
    with store.session() as session:
        old = find_source(session, source)
        is_empty = not images.count(session, old.source)
    new = old._replace(location=str(location), is_file=location.is_file())
    listed = _scan(new, store, within).files
    with store.session() as session:
        likely = images.has_size(session, old.source, listed)["file"][:_SEARCHED].to_pylist()
    for file in likely:
        digest = digest_at(new.root / file)
        with store.session() as session:
            if images.has_content(session, old.source, digest):
                break
    else:
        if not is_empty:
            raise NearsightError(
                f"None of the pictures of {old.location} was found in {location}; "
                "to add that as another source, index it."
            )
    with store.session(write=True) as session:
        register(session, [new, *(it for it in images.sources(session) if it != old)])


def _follow_links(store: CollectionStore) -> list[Source]:
    """The sources, once any that has been moved, with a link left behind, is at its new place."""
    with store.session() as session:
        before = images.sources(session)
    places = {it: _real(it.location) for it in before}
    after = [
        it._replace(location=str(at)) if os.path.exists(at) else it  # noqa: PTH110
        for it, at in places.items()
    ]
    if after == before:
        return before
    with store.session(write=True) as session:
        register(session, after)
        return images.sources(session)


def register(session: Session, sources: Iterable[Source]) -> None:
    """Make these the sources. One that lies in another, or repeats an earlier one, joins that."""
    sources = list(sources)
    first = {Path(it.location): it for it in reversed(sources)}
    holders = {it: first[_outermost(Path(it.location), first)] for it in sources}
    images.set_sources(session, set(holders.values()))
    for inner, outer in holders.items():
        if inner != outer:
            _join(session, inner, outer)


def _outermost(location: Path, others: Container[Path]) -> Path:
    """The highest of `others` whose scan reaches `location`, or else `location`."""
    found = location
    for inner, outer in zip([location, *location.parents], location.parents, strict=False):
        if names.is_junk(inner.name, outer.name):
            break
        if outer in others:
            found = outer
    return found


def _join(session: Session, inner: Source, outer: Source) -> None:
    """Give a source's rows to another. Of two rows for one file, one only hands on its label."""
    held = {
        it.file: it for it in images.of_sources(session, [outer.source], "files") if not it.gone
    }
    moved, yielded = [], []
    for row in images.of_sources(session, [inner.source], "files"):
        file = (inner.root / row.file).relative_to(outer.root).as_posix()
        row = row._replace(source=outer.source, file=file)
        if (rival := held.get(file)) and not row.gone:
            if not rival.removed or row.removed:
                yielded.append(row._replace(gone=True, turn=row.turn if row.removed else 0))
                continue
            yielded.append(rival._replace(gone=True))
        if row.gone:
            yielded.append(row)
        else:
            moved.append(row._replace(path=""))
    images.save(session, yielded)
    place(session, moved)
    problems.replace_skipped(session, [inner.source], [], [])


def excluded_patterns(store: CollectionStore) -> list[str]:
    with store.session() as session:
        return exclusions.patterns(session)


def _scan(source: Source, store: CollectionStore, within: Roots) -> Scan:
    location = Path(source.location)
    if source.is_file:
        return scan_files(source.root, [location.name])
    # Whoever added a source allowed it. Only where its links lead is in question.
    roots = None if within is None else [*within, location]
    if source.source == UPLOADS:
        return scan(location, roots)
    found = scan(location, roots, excluded_patterns(store))
    if store.home.is_relative_to(location):
        own = store.home.relative_to(location).joinpath("collections").as_posix() + "/"
        found = replace(found, files=found.files.filter(~pc.starts_with(pc.field("file"), own)))
    # An unplugged drive often leaves its mount point behind, as an empty folder.
    if not len(found.files) and not found.excluded:
        with store.session() as session:
            if images.count(session, source.source):
                raise NearsightError(
                    f"{location} has no pictures now, as if its drive were unplugged, "
                    "so its images were kept."
                )
    return found


def _has_moved(store: CollectionStore, old: Source, new: Source, found: Scan) -> bool:
    """Whether `new` has most of the very files of `old`, which then need not all be read.

    Copies have other times. They are recognised once they have been read, in `relocation`.
    """
    with store.session() as session:
        sample = images.found_unchanged(session, old.source, found.files, _SAMPLED)
    return bool(sample) and all(digest_at(new.root / at) == it for at, it in sample.items())


def digest_at(file: Path) -> str:
    """Empty if the file cannot be read."""
    with suppress(NearsightError):
        return digest_of(read_file(file))
    return ""


def has_vanished(location: Path) -> bool:
    """Whether nothing is there, or only an empty folder."""
    try:
        with os.scandir(location) as entries:  # Unlike `iterdir`, it reads no more than is asked.
            return all(names.is_junk(it.name) for it in entries)
    except OSError:
        return not os.path.isfile(location)  # noqa: PTH113


def empty_folder_at(root: Path, folder: PurePosixPath) -> str | None:
    """The nearest of a sub-folder and those around it that exists, if it is empty."""
    for inner in [folder, *folder.parents][:-1]:
        if os.path.isdir(there := names.on_disk(root / inner)):  # noqa: PTH112
            return str(inner) if has_vanished(there) else None
    return None
