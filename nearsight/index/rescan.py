"""Bring a collection in step with the listings of its sources, computing only what is new."""

from collections.abc import Iterator, Sequence
from functools import cache, partial
from pathlib import PurePosixPath

import pyarrow as pa

from nearsight.engine.pipeline import Recipe
from nearsight.errors import NearsightError
from nearsight.files.content import digest_of, read_file
from nearsight.files.folders import FILES, Skipped
from nearsight.files.metadata.reading import metadata_of
from nearsight.files.values.names import Value
from nearsight.index import moves
from nearsight.index.analysis import Analysis, Batcher, analyse
from nearsight.index.paths import place, with_paths
from nearsight.index.report import IndexReport
from nearsight.index.sources import Listing, empty_folder_at
from nearsight.index_store import fields, images, labels, metadata
from nearsight.index_store.collections import CollectionStore, Session
from nearsight.index_store.images import UPLOADS, FileRow, Origin
from nearsight.progress import Progress, Reporter
from nearsight.workers import Task, Workers

# Files are read in groups of up to this size, so that one transaction looks them all up.
_GROUP_FILES, _GROUP_BYTES = 512, 32 << 20
_METADATA_FILES = 4096
_EMPTY = (
    "The folder is empty now, as if its drive were unplugged, so its images were kept. "
    "Delete the folder to let them go."
)


def _known(size: tuple[int, int]) -> Analysis | str:
    """The task for content that the collection has already."""
    return Analysis(size)


class Rescan:
    """Moves are one commit, and other images leave at the very end: an interruption loses none.

    Listings stay in Arrow and are compared in DuckDB. Python holds the files in flight, and those
    that have changed or gone. `skipped` has each entry's source.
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
        listed = pa.concat_tables([empty, *tables])
        with store.session() as session:
            self.turn = images.next_turn(session)
            found = images.compare(session, listed, whole)
            lacks_ctimes = images.lacks_ctimes(session, list(self.sources))
        if lacks_ctimes:
            with store.session(write=True) as session:
                images.fill_in_ctimes(session, listed)
        self.report = IndexReport(unchanged=found.unchanged)
        self.skipped: list[tuple[int, Skipped]] = []
        for listing in listings:
            for it in listing.scan.skipped:
                self._skip(listing.source.source, it.path, it.reason)
        unreachable = {(it.source.source, at) for it in listings for at in it.scan.unreachable}
        self.arrived = found.arrived
        self.changed = {it.origin: it for it in found.changed}
        self.gone = {it.origin: it for it in found.gone if not _under(it, unreachable)}
        self.settled: set[Origin] = set()  # Of the files that arrived, those that need no more.
        self.flying: set[str] = set()  # Paths that are given out and not yet in a batch.
        self.sizes: dict[str, tuple[int, int]] = {}  # Of the known content in the group in hand.
        self.metadata: dict[str, dict[str, Value]] = {}  # By digest, and not yet stored.
        self.done = 0

    def run(self, recipes: Sequence[Recipe], workers: Workers) -> IndexReport:
        self._follow_moves()
        self._spare_unplugged()
        self._advance(0)
        with Batcher(self.store) as batcher:
            for row, analysis in workers.run(self._tasks(recipes, batcher)):
                self._take(row, analysis, batcher)
                self._advance(1)
        self._store_metadata()
        if self.gone:
            with self.store.session(write=True) as session:
                self._let_go(session, list(self.gone.values()))
        return self.report

    def _store_metadata(self) -> None:
        """What an interruption keeps from being stored is read again when it is needed."""
        if self.metadata:
            with self.store.session(write=True) as session:
                metadata.write(session, self.metadata)
            self.metadata = {}

    def _skip(self, source: int, file: str, reason: str) -> None:
        self.skipped.append((source, Skipped(self.sources[source].prefix + file, reason)))

    def _let_go(self, session: Session, rows: Sequence[FileRow]) -> None:
        images.mark_gone(session, (it.id for it in rows), self.turn)
        self.report.removed += sum(not it.removed for it in rows)

    def _advance(self, step: int) -> None:
        self.done += step
        if total := len(self.arrived) - len(self.settled):
            self.progress(Progress("Indexing", self.done, total))

    def _unsettled(self) -> Iterator[FileRow]:
        for batch in self.arrived.to_batches(_GROUP_FILES):
            files = (FileRow(**row, turn=self.turn) for row in batch.to_pylist())
            yield from (file for file in files if file.origin not in self.settled)

    def _read(self, file: FileRow) -> bytes | None:
        try:
            return read_file(self.sources[file.source].root / file.file)
        except NearsightError as error:  # It may pass, so an earlier version of it stays.
            self._skip(*file.origin, str(error))
            return None

    def _spare_unplugged(self) -> None:
        """An unplugged drive often leaves its mount point behind, as an empty folder."""
        empty_at, spared = cache(empty_folder_at), set()
        for row in [it for it in self.gone.values() if it.source != UPLOADS]:
            if empty := empty_at(self.sources[row.source].root, PurePosixPath(row.file).parent):
                del self.gone[row.origin]
                spared |= set() if row.removed else {(row.source, empty)}
        for source, folder in spared:
            self._skip(source, folder, _EMPTY)

    def _follow_moves(self) -> None:
        """Hash the files that have the size of one that has changed or gone, and pair them."""
        left = self.changed | self.gone
        sizes = {it.size for it in left.values()}
        suspects = [it for it in self._unsettled() if it.size in sizes] if left else []
        hashed = []
        for done, file in enumerate(suspects):
            self.progress(Progress("Recognising files", done, len(suspects)))
            if (content := self._read(file)) is None:
                self.settled.add(file.origin)
            else:
                hashed.append(file._replace(digest=digest_of(content)))
        if pairs := moves.pair(left.values(), hashed):
            with self.store.session(write=True) as session:
                self._move(session, pairs)
        if suspects:
            self.progress(Progress("Recognising files", len(suspects), len(suspects)))

    def _move(self, session: Session, pairs: Sequence[moves.Pair]) -> None:
        now = images.with_ids(session, (old.id for old, _ in pairs))  # Labelling goes on meanwhile.
        moved = [
            now[old.id]._replace(
                path=self._path_at(new.origin),
                source=new.source,
                file=new.file,
                modified=new.modified,
                changed=new.changed,
            )
            for old, new in pairs
        ]
        self.settled |= {new.origin for _, new in pairs}
        # Old content may live on as a backup, while the file at its place is an edit of it.
        rewritten = [now[old.id] for old, _ in pairs if old.origin in self.changed]
        rewritten = [it for it in rewritten if it.origin not in self.settled]
        traces = [it._replace(id=images.new_id()) for it in rewritten]
        for old, _ in pairs:
            self.changed.pop(old.origin, None)
            self.gone.pop(old.origin, None)
        replaced = [self.changed.pop(new.origin) for _, new in pairs if new.origin in self.changed]
        self._let_go(session, replaced)
        images.insert(session, traces)
        images.mark_gone(session, (it.id for it in traces), self.turn)
        fields.inherit(session, [(a.id, b.id) for a, b in zip(rewritten, traces, strict=True)])
        labels.share_history(session, [it.id for it in rewritten], [it.id for it in traces])
        place(session, moved)
        stayed = [old.origin == new.origin for old, new in pairs if not old.removed]
        self.report.unchanged += sum(stayed)
        self.report.moved += len(stayed) - sum(stayed)

    def _path_at(self, origin: Origin) -> str:
        """The path that goes with a place, if an image has had it until now."""
        old = self.changed.get(origin)
        return old.path if old and not old.removed else ""

    def _groups(self) -> Iterator[dict[FileRow, bytes]]:
        """A file has the id of the row that it replaces, if any."""
        group: dict[FileRow, bytes] = {}
        size = 0
        for file in self._unsettled():
            if (content := self._read(file)) is None:
                self._advance(1)
                continue
            if old := self.changed.get(file.origin):
                file = file._replace(path=self._path_at(file.origin), id=old.id)
            group[file._replace(digest=digest_of(content))] = content
            size += len(content)
            if len(group) >= _GROUP_FILES or size >= _GROUP_BYTES:
                yield group
                group, size = {}, 0
        if group:
            yield group

    def _tasks(
        self, recipes: Sequence[Recipe], batcher: Batcher
    ) -> Iterator[Task[FileRow, Analysis | str]]:
        for group in self._groups():
            if len(self.metadata) >= _METADATA_FILES:
                self._store_metadata()
            with self.store.session() as session:
                promised = self.flying | {row.path for row in batcher.rows}
                rows = with_paths(session, list(group), promised)
                self.sizes = images.sizes(session, (row.digest for row in rows))
            self.sizes |= {row.digest: (row.width, row.height) for row in batcher.rows}
            self.flying |= {row.path for row in rows}
            for row, content in zip(rows, group.values(), strict=True):
                if size := self.sizes.get(row.digest):
                    yield row, partial(_known, size)
                else:
                    self.metadata[row.digest] = metadata_of(content)
                    yield row, partial(analyse, content, recipes)

    def _take(self, row: FileRow, analysis: Analysis | str, batcher: Batcher) -> None:
        self.flying.remove(row.path)
        if isinstance(analysis, str):
            self.skipped.append((row.source, Skipped(row.path, analysis)))
            if old := self.changed.get(row.origin):
                self.gone[old.origin] = old
            return
        self.sizes[row.digest] = width, height = analysis.size
        batcher.add(row.digest, analysis, row._replace(width=width, height=height))
        self.report.added += 1


def _under(file: FileRow, places: set[Origin]) -> bool:
    path = PurePosixPath(file.file)
    return bool(places) and any((file.source, str(it)) in places for it in [path, *path.parents])
