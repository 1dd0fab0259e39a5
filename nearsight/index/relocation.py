"""Notice that pictures which a run has just found are those that another source has lost."""

import os
from collections import Counter
from pathlib import Path, PurePosixPath

from nearsight.files import names
from nearsight.index.edits import is_edit
from nearsight.index.paths import place
from nearsight.index.report import IndexReport
from nearsight.index.sources import digest_at, empty_folder_at, has_vanished
from nearsight.index_store import heirs, images, problems
from nearsight.index_store.collections import CollectionStore, Session
from nearsight.index_store.images import FileRow, Source


def follow_sources(store: CollectionStore, turn: int, report: IndexReport) -> set[Source]:
    """Mark as gone what has moved between sources, and return the sources that are no more."""
    with store.session() as session:
        sources = images.sources(session)
    if len(sources) < 2:
        return set()
    present = {it.source: it for it in sources if not has_vanished(Path(it.location))}
    vanished = [it for it in sources if it.source not in present]
    ended = {it for it in vanished if _follow_source(store, it, list(present), turn, report)}
    _follow_files(store, present, turn, report)
    return ended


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


def _follow_source(
    store: CollectionStore, old: Source, present: list[int], turn: int, report: IndexReport
) -> bool:
    """If later sources have most of a vanished one's pictures, those are its pictures, moved.

    It may only be unplugged, so any others stay with it. Returns whether there are none.
    """
    with store.session() as session:
        copied, copies = heirs.copied_from(session, old.source, present)
        total, found = images.count(session, old.source), sum(not it.removed for it in copied)
        if not copied or 2 * found < total:
            return False
        [(new, _)] = Counter(it.source for it in copies).most_common(1)
        rivals = heirs.namesakes(session, old.source, new)
    left = {it.id for it in copied}
    edited = [it for it, by in rivals if it.id not in left and is_edit(store, it, by)]
    found += sum(not it.removed for it in edited)
    if total and 2 * found <= total:
        return False
    with store.session(write=True) as session:
        rows = images.of_sources(session, [old.source], "files")
        left |= {it.id for it in (rows if found == total else edited)}
        images.save(session, [it._replace(source=new, gone=True) for it in rows if it.id in left])
        if found == total:
            images.set_sources(session, [it for it in images.sources(session) if it != old])
            problems.replace_skipped(session, [old.source], [], [])
        if 2 * len(copies) > images.count(session, new):
            _take_paths(session, new, old.prefix)
    fresh = [it for it in copies if it.turn == turn]
    olds = Counter((it.digest, it.file) for it in copied if not it.removed)
    stayed = (olds & Counter((it.digest, it.file) for it in fresh)).total()
    shown = Counter(digest for digest, _ in olds.elements())
    known = (shown & Counter(it.digest for it in fresh)).total()
    report.added, report.unchanged = report.added - known, report.unchanged + stayed
    report.moved += known - stayed
    return found == total


def _take_paths(session: Session, source: int, prefix: str) -> None:
    """Give a source the prefix, and so the paths and categories, of the one that it stands for."""
    sources = images.sources(session)
    images.set_sources(
        session, [it._replace(prefix=prefix) if it.source == source else it for it in sources]
    )
    place(session, [it._replace(path="") for it in images.of_sources(session, [source])])
