"""Notice that pictures which a run has just found are those that another source has lost."""

import os
from collections import Counter
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from nearsight.files import names
from nearsight.files.folders import Skipped
from nearsight.index.edits import is_edit
from nearsight.index.moves import Pair
from nearsight.index.paths import place
from nearsight.index.report import IndexReport
from nearsight.index.sources import digest_at, empty_folder_at, has_vanished
from nearsight.index_store import heirs, images, problems, trash
from nearsight.index_store.collections import CollectionStore, Session
from nearsight.index_store.images import FileRow, Source

_ENDED = (
    "This source is missing and all its pictures are in others, which stand for it now. "
    "If it comes back, restore it from the trash or index it again."
)


class Successor(NamedTuple):
    """A source that stands for another, whose `copied` rows have `copies` in it or elsewhere."""

    source: int
    copied: list[FileRow]
    copies: list[FileRow]
    edits: list[Pair]
    has_all: bool


def follow_sources(store: CollectionStore, turn: int, report: IndexReport) -> dict[int, Skipped]:
    """Mark as gone what has moved between sources, and tell of the sources that are no more."""
    with store.session() as session:
        sources = images.sources(session)
    if len(sources) < 2:
        return {}
    present = {it.source: it for it in sources if not has_vanished(Path(it.location))}
    vanished = [it for it in sources if it.source not in present]
    ended = [it for it in vanished if _follow_source(store, it, list(present), turn, report)]
    _follow_files(store, present, turn, report)
    return {it.source: Skipped(it.location, _ENDED) for it in ended}


def _follow_files(
    store: CollectionStore, sources: dict[int, Source], turn: int, report: IndexReport
) -> None:
    """A file may have come from a source that this run did not look through."""
    with store.session() as session:
        olds, news = heirs.copied_in(session, turn)
    times = {(it.digest, it.modified) for it in news}

    def has_left(old: FileRow) -> bool:
        root = sources[old.source].root
        kept_its_time = (old.digest, old.modified) in times  # As a move does, and few copies.
        if os.path.lexists(names.on_disk(root / old.file)):
            # An image's own rescan can tell an edit from a swap, but a removal cannot wait for it.
            return old.removed and kept_its_time and digest_at(root / old.file) != old.digest
        return kept_its_time or not empty_folder_at(root, PurePosixPath(old.file).parent)

    if not (left := [it for it in olds if it.source in sources and has_left(it)]):
        return
    shown = Counter(it.digest for it in left if not it.removed)
    arrived = [it.id for it in news if it.digest in shown]
    with store.session(write=True) as session:
        images.mark_gone(session, (it.id for it in left), turn)
        place(session, [it._replace(path="") for it in images.with_ids(session, arrived).values()])
    moved = (shown & Counter(it.digest for it in news)).total()
    report.added, report.moved = report.added - moved, report.moved + moved
    report.removed += shown.total() - moved


def successor(store: CollectionStore, old: Source, among: list[int]) -> Successor | None:
    """If later sources have most of a source's pictures, those are its pictures, moved."""
    with store.session() as session:
        copied, copies = heirs.copied_from(session, old.source, among)
        total, found = images.count(session, old.source), sum(not it.removed for it in copied)
        if not copied or 2 * found < total:
            return None
        [(new, _)] = Counter(it.source for it in copies).most_common(1)
        rivals = heirs.namesakes(session, old.source, new)
    left = {it.id for it in copied}
    edits = [(it, by) for it, by in rivals if it.id not in left and is_edit(store, it, by)]
    found += sum(not it.removed for it, _ in edits)
    if total and 2 * found <= total:
        return None
    return Successor(new, copied, copies, edits, found == total)


def _follow_source(
    store: CollectionStore, old: Source, present: list[int], turn: int, report: IndexReport
) -> bool:
    """It may only be unplugged, so pictures that were not copied stay with it.

    With none, it goes to the trash, and the result is true.
    """
    if not (heir := successor(store, old, present)):
        return False
    new, copied, copies, edits, has_all = heir
    with store.session(write=True) as session:
        rows = images.of_sources(session, [old.source], "files")
        left = {it.id for it in (rows if has_all else [*copied, *(it for it, _ in edits)])}
        images.save(session, [it._replace(source=new, gone=True) for it in rows if it.id in left])
        if has_all:
            images.set_sources(session, [it for it in images.sources(session) if it != old])
            problems.replace_skipped(session, [old.source], [], [])
            summary = f"Dropped the missing source {old.location}, whose pictures have copies."
            # No rows keep its number. It has its successor's, negated, to find its removals by.
            trash.add(session, trash.new_id(), "source", summary, held=old._replace(source=-new))
        take_paths(session, heir, old.prefix)
    fresh = [it for it in copies if it.turn == turn]
    olds = Counter((it.digest, it.file) for it in copied if not it.removed)
    stayed = (olds & Counter((it.digest, it.file) for it in fresh)).total()
    shown = Counter(digest for digest, _ in olds.elements())
    known = (shown & Counter(it.digest for it in fresh)).total()
    report.added, report.unchanged = report.added - known, report.unchanged + stayed
    report.moved += known - stayed
    return has_all


def take_paths(session: Session, heir: Successor, prefix: str) -> None:
    """If it is mostly copies, give it their old prefix, and so their paths and categories."""
    source, sources = heir.source, images.sources(session)
    if 2 * len(heir.copies) <= images.count(session, source):
        return
    images.set_sources(
        session, [it._replace(prefix=prefix) if it.source == source else it for it in sources]
    )
    place(session, [it._replace(path="") for it in images.of_sources(session, [source])])
