"""Bring a collection in step with its sources, computing only what is new."""

import posixpath
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import count
from pathlib import PurePosixPath

import pyarrow as pa

from nearsight.engine.pipeline import Recipe
from nearsight.errors import NearsightError
from nearsight.files.content import digest_of, read_file
from nearsight.files.folders import FILES, Skipped
from nearsight.files.label_matching import Labels
from nearsight.index import moves
from nearsight.index.analysis import Analysis, Batcher, analyse
from nearsight.index.sources import Listing, numbered
from nearsight.index_store import images
from nearsight.index_store.collections import CollectionStore, Session
from nearsight.index_store.images import ImageRow, Origin, SeenFile
from nearsight.progress import Progress, Reporter
from nearsight.workers import Task, Workers

# Files are read in groups of up to this size, so that one transaction looks them all up.
_GROUP_FILES, _GROUP_BYTES = 512, 32 << 20


@dataclass
class IndexReport:
    """`added` counts new and changed files. Copies and `moved` files cost no computing."""

    added: int = 0
    unchanged: int = 0
    moved: int = 0
    removed: int = 0
    labelled: int = 0
    skipped: list[Skipped] = field(default_factory=list)
    label_problems: list[Skipped] = field(default_factory=list)

    def add_labels(self, labels: Labels) -> None:
        self.labelled += len(labels.categories)
        self.label_problems += labels.problems


def _known(size: tuple[int, int]) -> Analysis | str:
    """The task for content that the collection has already."""
    return Analysis(size)


class Rescan:
    """Moves are one commit, and other images leave at the very end: an interruption loses none.

    Listings stay in Arrow and are compared in DuckDB. Python holds the files in flight, and those
    that have changed or gone.
    """

    def __init__(
        self, store: CollectionStore, listings: Sequence[Listing], progress: Reporter
    ) -> None:
        self.store, self.progress = store, progress
        self.sources = {it.source.source: it.source for it in listings}
        tables = (
            it.scan.files.add_column(0, "source", pa.repeat(it.source.source, len(it.scan.files)))
            for it in listings
        )
        empty = FILES.insert(0, pa.field("source", pa.int64())).empty_table()
        whole = [it.source.source for it in listings if it.whole]
        with store.session() as session:
            found = images.compare(session, pa.concat_tables([empty, *tables]), whole)
        self.report = IndexReport(unchanged=found.unchanged)
        for listing in listings:
            prefix = listing.source.prefix
            self.report.skipped += [
                Skipped(prefix + it.path, it.reason) for it in listing.scan.skipped
            ]
        unreachable = {(it.source.source, at) for it in listings for at in it.scan.unreachable}
        self.arrived = found.arrived
        self.changed = {it.origin: it for it in found.changed}
        self.gone = {it.origin: it for it in found.gone if not _under(it, unreachable)}
        self.settled: set[Origin] = set()  # Of the files that arrived, those that need no more.
        self.flying: set[str] = set()  # Paths that are given out and not yet in a batch.
        self.sizes: dict[str, tuple[int, int]] = {}  # Of the known content in the group in hand.
        self.done = 0

    def run(self, recipes: Sequence[Recipe], workers: Workers) -> IndexReport:
        self._follow_moves()
        self._advance(0)
        with Batcher(self.store) as batcher:
            for row, analysis in workers.run(self._tasks(recipes, batcher)):
                self._take(row, analysis, batcher)
                self._advance(1)
        if doomed := [it.path for it in self.gone.values() if it.path]:
            with self.store.session(write=True) as session:
                images.drop(session, doomed)
        self.report.removed += len(doomed)
        return self.report

    def _advance(self, step: int) -> None:
        self.done += step
        if total := len(self.arrived) - len(self.settled):
            self.progress(Progress("Indexing", self.done, total))

    def _unsettled(self) -> Iterator[SeenFile]:
        for batch in self.arrived.to_batches(_GROUP_FILES):
            files = (SeenFile(**row) for row in batch.to_pylist())
            yield from (file for file in files if file.origin not in self.settled)

    def _read(self, file: SeenFile) -> bytes | None:
        source = self.sources[file.source]
        try:
            return read_file(source.root / file.file)
        except NearsightError as error:  # It may pass, so an earlier version of it stays.
            self.report.skipped.append(Skipped(source.prefix + file.file, str(error)))
            return None

    def _follow_moves(self) -> None:
        """Hash the files that have the size of one that has changed or gone, and pair them."""
        left = self.changed | self.gone
        if not left:
            return
        sizes = {it.size for it in left.values()}
        removed = {it.origin for it in left.values() if it.removed}
        suspects = [it for it in self._unsettled() if it.size in sizes or it.origin in removed]
        hashed = []
        for done, file in enumerate(suspects):
            self.progress(Progress("Recognising files", done, len(suspects)))
            if (content := self._read(file)) is None:
                self.settled.add(file.origin)
            else:
                hashed.append(file._replace(digest=digest_of(content)))
        pairs = moves.pair(left.values(), hashed)
        if pairs or removed:
            with self.store.session(write=True) as session:
                self._move(session, pairs)
        if suspects:
            self.progress(Progress("Recognising files", len(suspects), len(suspects)))

    def _move(self, session: Session, pairs: Sequence[tuple[SeenFile, SeenFile]]) -> None:
        kept = [(old, new) for old, new in pairs if not old.removed]
        rows = self._rows(session, [new for _, new in kept], set())
        self.settled |= {new.origin for _, new in pairs}
        # A file that is rewritten keeps its label, even if its old content lives on elsewhere.
        rewritten = [it.path for at, it in self.changed.items() if at not in self.settled]
        for old, _ in pairs:
            self.changed.pop(old.origin, None)
            self.gone.pop(old.origin, None)
        replaced = [self.changed.pop(new.origin) for _, new in pairs if new.origin in self.changed]

        excluded = {it.origin: it for it in images.excluded(session)}
        for old in [*replaced, *(old for old, _ in pairs)]:
            excluded.pop(old.origin, None)
        excluded |= {new.origin: new for old, new in pairs if old.removed}
        # A deleted file is known by its path alone, or it could later claim a copy that was kept.
        excluded |= {at: SeenFile(*at) for at, it in self.gone.items() if it.removed}
        images.set_excluded(session, excluded.values())

        if lost := [it.path for it in replaced if it.path]:
            images.set_labels(session, dict.fromkeys(lost))
            images.drop(session, lost)
        if kept:
            moved = [(old, row) for (old, _), row in zip(kept, rows, strict=True)]
            images.vacate(session, {old.path: row.path for old, row in moved}, rewritten)
            images.put(
                session, [row._replace(width=old.width, height=old.height) for old, row in moved]
            )
        stayed = sum(old.origin == new.origin for old, new in kept)
        self.report.unchanged += stayed
        self.report.moved += len(kept) - stayed
        self.report.removed += len(lost)

    def _rows(
        self, session: Session, files: Sequence[SeenFile], promised: set[str]
    ) -> list[ImageRow]:
        """Give files their paths. One that is taken gets its own source's name in front."""
        paths = {it.origin: old.path for it in files if (old := self.changed.get(it.origin))}
        for number in count():
            wanted = {it.origin: self._path(it, number) for it in files if not paths.get(it.origin)}
            if not wanted:
                break
            taken = promised | set(paths.values()) | images.taken(session, wanted.values())
            for origin, path in wanted.items():
                if path not in taken:
                    paths[origin] = path
                    taken.add(path)
        return [
            ImageRow(
                paths[it.origin],
                *it.origin,
                posixpath.dirname(self._path(it)),
                it.digest,
                it.size,
                it.modified,
                0,
                0,
            )
            for it in files
        ]

    def _path(self, file: SeenFile, number: int = 0) -> str:
        source = self.sources[file.source]
        return (numbered(source.root.name, number) if number else "") + source.prefix + file.file

    def _groups(self) -> Iterator[dict[SeenFile, bytes]]:
        group: dict[SeenFile, bytes] = {}
        size = 0
        for file in self._unsettled():
            if (content := self._read(file)) is None:
                self._advance(1)
                continue
            group[file._replace(digest=digest_of(content))] = content
            size += len(content)
            if len(group) >= _GROUP_FILES or size >= _GROUP_BYTES:
                yield group
                group, size = {}, 0
        if group:
            yield group

    def _tasks(
        self, recipes: Sequence[Recipe], batcher: Batcher
    ) -> Iterator[Task[ImageRow, Analysis | str]]:
        for group in self._groups():
            with self.store.session() as session:
                promised = self.flying | {row.path for row in batcher.rows}
                rows = self._rows(session, list(group), promised)
                self.sizes = images.sizes(session, (row.digest for row in rows))
            self.sizes |= {row.digest: (row.width, row.height) for row in batcher.rows}
            self.flying |= {row.path for row in rows}
            for row, content in zip(rows, group.values(), strict=True):
                if size := self.sizes.get(row.digest):
                    yield row, partial(_known, size)
                else:
                    yield row, partial(analyse, content, recipes)

    def _take(self, row: ImageRow, analysis: Analysis | str, batcher: Batcher) -> None:
        self.flying.remove(row.path)
        if isinstance(analysis, str):
            self.report.skipped.append(Skipped(row.path, analysis))
            if old := self.changed.get((row.source, row.file)):
                self.gone[old.origin] = old
            return
        self.sizes[row.digest] = width, height = analysis.size
        batcher.add(row.digest, analysis, row._replace(width=width, height=height))
        self.report.added += 1


def _under(file: SeenFile, places: set[Origin]) -> bool:
    path = PurePosixPath(file.file)
    return bool(places) and any((file.source, str(it)) in places for it in [path, *path.parents])
