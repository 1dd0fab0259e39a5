"""Bring a collection in step with its sources, computing only what is new."""

import posixpath
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import count
from pathlib import Path, PurePosixPath

from engine.errors import NearsightError
from engine.pipeline import PIPELINE, Recipe
from index_store import derived, images, records
from index_store.collections import Shelf
from index_store.images import ImageRow
from nearsight.indexing.analysis import THUMBNAILS, Analysis, Batcher, analyse, digest_of, read_file
from nearsight.indexing.sources import Listing, numbered
from nearsight.intake.folders import Skipped
from nearsight.intake.labels import Labels
from nearsight.progress import Progress, Reporter
from nearsight.workers import Task, Workers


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
    """A move is one commit, and other images leave at the very end: an interruption loses none."""

    def __init__(self, shelf: Shelf, listings: Sequence[Listing]) -> None:
        self.shelf, self.report = shelf, IndexReport()
        with shelf.session() as session:
            rows = images.of_sources(session, [listing.source.source for listing in listings])
            self.excluded = images.excluded(session)
        self.before = {(row.source, row.file): row for row in rows}
        self.sizes = {row.digest: (row.width, row.height) for row in rows}
        whole = {listing.source.source for listing in listings if listing.whole}
        self.gone = {key: row for key, row in self.before.items() if row.source in whole}
        self.pending: list[tuple[Path, ImageRow]] = []
        for listing in listings:
            self._compare(listing)
        self._make_paths_unique()
        self.departed: dict[str, list[ImageRow]] = defaultdict(list)
        for row in self.gone.values():
            self.departed[row.digest].append(row)

    def _compare(self, listing: Listing) -> None:
        source, prefix, root = listing.source.source, listing.source.prefix, listing.source.root
        self.report.skipped += [Skipped(prefix + it.path, it.reason) for it in listing.scan.skipped]
        for file, size, modified in listing.scan.files:
            old = self.before.get((source, file))
            self.gone.pop((source, file), None)
            if old and (old.size, old.modified) == (size, modified):
                self.report.unchanged += 1
            elif (source, file) not in self.excluded:
                path, folder = old.path if old else prefix + file, posixpath.dirname(prefix + file)
                row = ImageRow(path, source, file, folder, "", size, modified, 0, 0)
                self.pending.append((root, row))
        if unreachable := set(map(PurePosixPath, listing.scan.unreachable)):
            for key in [key for key in self.gone if key[0] == source]:
                if unreachable & {PurePosixPath(key[1]), *PurePosixPath(key[1]).parents}:
                    del self.gone[key]

    def _make_paths_unique(self) -> None:
        """A path that another source already has gets its own source's name in front."""
        wanted = [row.path for _, row in self.pending]
        with self.shelf.session() as session:
            taken = images.taken(session, wanted) if wanted else set()
            if taken or len(set(wanted)) < len(wanted):
                taken = set(images.table(session)["path"].to_pylist())
        for place, (root, row) in enumerate(self.pending):
            if (row.source, row.file) not in self.before and row.path in taken:
                paths = (numbered(root.name, number) + row.path for number in count(1))
                row = row._replace(path=next(path for path in paths if path not in taken))
                self.pending[place] = root, row
            taken.add(row.path)

    def _tasks(self, recipes: Sequence[Recipe]) -> Iterator[Task[ImageRow, Analysis | str]]:
        for root, row in self.pending:
            try:
                content = read_file(root / row.file)
            except NearsightError as error:  # It may pass, so an earlier version of it stays.
                self.report.skipped.append(Skipped(row.path, str(error)))
                continue
            row = row._replace(digest=digest_of(content))
            if size := self.sizes.get(row.digest):
                yield row, partial(_known, size)
            else:
                yield row, partial(analyse, content, recipes)

    def run(self, recipes: Sequence[Recipe], workers: Workers, progress: Reporter) -> IndexReport:
        if self.pending:
            progress(Progress("Indexing", 0, len(self.pending)))
        with Batcher(self.shelf) as batcher:
            for done, (row, analysis) in enumerate(workers.run(self._tasks(recipes)), start=1):
                self._take(row, analysis, batcher)
                progress(Progress("Indexing", done, len(self.pending)))
        if self.gone:
            with self.shelf.session(write=True) as session:
                images.drop(session, [row.path for row in self.gone.values()])
        self.report.removed = len(self.gone)
        return self.report

    def _take(self, row: ImageRow, analysis: Analysis | str, batcher: Batcher) -> None:
        old = self.before.get((row.source, row.file))
        if isinstance(analysis, str):
            self.report.skipped.append(Skipped(row.path, analysis))
            if old:
                self.gone[row.source, row.file] = old
            return
        self.sizes[row.digest] = width, height = analysis.size
        was = None if old else self._claim_departed(row)
        batcher.add(row.digest, analysis, row._replace(width=width, height=height), was)
        if was:
            self.report.moved += 1
        elif old and old.digest == row.digest:
            self.report.unchanged += 1
        else:
            self.report.added += 1

    def _claim_departed(self, row: ImageRow) -> str | None:
        """The path of a vanished file with this content, and with this name if there is one."""
        if not (copies := self.departed.get(row.digest)):
            return None
        name = posixpath.basename(row.file)
        origin = next((it for it in copies if posixpath.basename(it.file) == name), copies[0])
        copies.remove(origin)
        return self.gone.pop((origin.source, origin.file)).path


def prepare(shelf: Shelf) -> None:
    """Forget what is damaged or comes from another pipeline, so that it is computed again."""
    with shelf.session(write=True) as session:
        records.forget_damaged(session)
        if session.header.pipeline != PIPELINE:
            records.forget_all(session)
            derived.discard_all(shelf)
            session.ask("UPDATE collections SET pipeline = $to WHERE id = $me", to=PIPELINE)


def tidy(shelf: Shelf) -> None:
    """Free the space of what no image uses any more."""
    with shelf.session(write=True) as session:
        unused = records.forget_unused(session)
    with shelf.session() as session:
        records.sweep(session)
    for digest in unused:
        derived.discard(shelf, THUMBNAILS, digest)
