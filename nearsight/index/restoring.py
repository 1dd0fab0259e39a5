"""Bring back what a trash item of a collection holds. Each is one commit."""

import shutil
from contextlib import suppress
from typing import Any

from nearsight.engine.pipeline import PIPELINE
from nearsight.errors import NearsightError
from nearsight.files.content import digest_of, read_file
from nearsight.files.names import on_disk
from nearsight.index import inheritance, uploads
from nearsight.index.choices import ImageNames, choose, each
from nearsight.index.labelling import listed_changes
from nearsight.index.paths import place
from nearsight.index.sources import register
from nearsight.index_store import fields, images, labels, records, runs, trash
from nearsight.index_store.collections import CollectionStore, Session
from nearsight.index_store.images import SEEN_GONE, UPLOADS, FileRow, Source
from nearsight.index_store.trash import TrashItem
from nearsight.loading.details import Details
from nearsight.loading.snapshot import Image, Snapshot


def restore(store: CollectionStore, item: TrashItem) -> bool:
    """False if another has restored or emptied it first."""
    if item.kind in ("labels", "run"):
        return _commit(store, item, {})
    with store.sole_writer():
        with store.session() as session:
            own = [it for it in images.in_trash(session, item.id) if it.source == UPLOADS]
        restored = _commit(store, item, {it.id: _copy_back(store, it) for it in own})
        shutil.rmtree(store.removed_uploads / item.id, ignore_errors=True)
    return restored


def removed_images(store: CollectionStore) -> list[Image]:
    """Those whose files are in their folders or in the trash, the last to be removed first."""
    with store.session() as session:
        roots, rows = {it.source: it.root for it in images.sources(session)}, _restorable(session)
    details = Details(store, [it.id for it in rows], [it.digest for it in rows])

    def image(row: FileRow) -> Image:
        own = row.source == UPLOADS
        file = uploads.trashed_file(store, row) if own else roots[row.source] / row.file
        category = (row.folder if row.label is None else row.label) or None
        size = row.width, row.height
        return Image(row.path, category, *size, row.digest, on_disk(file), row.id, details)

    return list(map(image, rows))


def _restorable(session: Session) -> list[FileRow]:
    rows = (it for it in images.removed(session) if not it.gone or it.source == UPLOADS)
    return sorted(rows, key=lambda it: -it.turn)


def restore_removed(store: CollectionStore, names: ImageNames) -> None:
    """Bring back some pictures at once. Those that are back already are passed over."""
    given = list(each(names))
    wanted = {(it.path, it.digest) if isinstance(it, Image) else it for it in given}
    with store.sole_writer():
        with store.session() as session:
            rows = [it for it in _restorable(session) if {it.path, (it.path, it.digest)} & wanted]
        unknown = {it for it in given if isinstance(it, str)} - {it.path for it in rows}
        choose(Snapshot.of(store), unknown)  # Refuses a path that is no image's either.
        own = [it for it in rows if it.source == UPLOADS]
        places = {it.id: _copy_back(store, it) for it in own}
        with store.session(write=True) as session:
            now = images.with_ids(session, (it.id for it in rows))
            _restore_images(session, [it for it in now.values() if it.removed], places)
            inheritance.settle(session, images.next_turn(session), [], [])
            records.note_pipeline(session, PIPELINE)
            trash.unlist_spent(session)
        for row in own:
            with suppress(OSError):
                uploads.trashed_file(store, row).unlink()


def _copy_back(store: CollectionStore, row: FileRow) -> str | None:
    """A removed upload's new place. Under an older catalogue it may be back already, or lost."""
    if (file := uploads.trashed_file(store, row)).exists():
        return uploads.copy_back(store, file, row.file)
    with suppress(NearsightError):
        if digest_of(read_file(store.uploads / row.file)) == row.digest:
            return row.file
    return None


def _commit(store: CollectionStore, item: TrashItem, places: dict[int, str | None]) -> bool:
    with store.session(write=True) as session:
        if not (held := trash.held(session.db, item.id)):
            return False
        later = trash.new_id()
        labels.restore(session, item.id, later)
        listed_changes(session, later, "An undo")
        if item.kind == "run":
            runs.restore(session, item.id)
        elif item.kind != "labels":
            rows = images.in_trash(session, item.id)
            if item.kind == "source":
                _restore_source(session, held[0], rows)
            else:
                _restore_images(session, rows, places)
            inheritance.settle(session, images.next_turn(session), [], [])
            records.note_pipeline(session, PIPELINE)
        trash.unlist(session.db, item.id)
    return True


def _restore_images(session: Session, rows: list[FileRow], places: dict[int, str | None]) -> None:
    """A picture whose file is gone, or has been uploaded again, has only its label to give."""
    again = images.uploaded(session, filter(None, places.values()))
    back, dropped = [], images.dropped(session)
    for row in rows:
        if file := places.get(row.id):
            path = row.path if file == row.file else ""
            # With no time, the next rescan reads the file once to see that it is the same.
            row = row._replace(file=file, path=path, gone=file in again, modified=-1)
        # In a dropped source it waits with the others. At turn 0, no other removal can claim it.
        item = dropped.get(row.source) if row.gone and row.changed != SEEN_GONE else None
        back.append(row._replace(removed=False, trash=item, turn=0))
    _show(session, back)


def _restore_source(session: Session, held: list[Any], rows: list[FileRow]) -> None:
    source, others = Source(*held), images.sources(session)
    # One that gave way to a copy gets that copy's removals, which were its own.
    lent = [it for it in images.removed(session) if it.source == -source.source > 0 and not it.gone]
    if source.source < 0 or any(it.source == source.source for it in others):  # Its number is lost.
        source = source._replace(source=images.next_source(session))
    own = [it._replace(id=images.new_id(), source=source.source) for it in lent]
    images.insert(session, own)
    fields.inherit(session, [(old.id, new.id) for old, new in zip(lent, own, strict=True)])
    places = {it.origin for it in rows}
    known = images.of_sources(session, [source.source], "files")
    removed = {it.origin: it for it in known if it.removed and it.origin not in places}
    images.set_sources(session, [*others, source])
    back = [*(it._replace(trash=None, turn=0) for it in rows), *removed.values()]
    _show(session, [it._replace(gone=False) for it in back])
    register(session, [*others, source])


def _show(session: Session, rows: list[FileRow]) -> None:
    """Save rows. An image keeps its path unless another has taken it."""
    taken, placed = images.taken(session, (it.path for it in rows)), []
    for row in (it for it in rows if not it.gone):
        placed.append(row._replace(path="") if row.path in taken else row)
        taken.add(row.path)
    images.save(session, [it for it in rows if it.gone])
    place(session, placed)
