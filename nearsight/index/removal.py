"""Take images, sources and whole collections to the trash."""

import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager

from nearsight.errors import NearsightError
from nearsight.index import inheritance, relocation, uploads
from nearsight.index.choices import Choice, ImageNames, choose, counted
from nearsight.index.sources import Location, find_source
from nearsight.index_store import derived, fields, images, labels, problems, runs, trash
from nearsight.index_store.collections import CollectionStore
from nearsight.index_store.images import UPLOADS, FileRow
from nearsight.index_store.trash import TrashItem
from nearsight.loading.kinds import THUMBNAILS
from nearsight.loading.snapshot import Image, Snapshot


def remove_images(store: CollectionStore, names: ImageNames) -> TrashItem | None:
    with store.sole_writer():
        return _remove(store, choose(Snapshot.of(store), names), [])


def remove_copies(store: CollectionStore, groups: Iterable[ImageNames]) -> TrashItem | None:
    if not isinstance(groups, Iterable) or isinstance(groups, str):
        raise NearsightError("Give a list of groups, as `duplicates` returns.")
    with store.sole_writer():
        snapshot, chosen = Snapshot.of(store), []
        for group in groups:
            if not isinstance(group, Iterable) or isinstance(group, str):
                raise NearsightError("Each group must be a list of images, the one to keep first.")
            chosen.append(choose(snapshot, group))
        chosen = [group for group in chosen if group[1:]]
        doomed = dict.fromkeys(it for group in chosen for it in group[1:])
        for kept, *_ in chosen:
            if kept in doomed:
                raise NearsightError(f'"{kept.path}" is kept in one group and removed in another.')
            try:
                snapshot.image(kept.path).content()
            except NearsightError as error:
                raise NearsightError(
                    f'Nothing was removed, since "{kept.path}" cannot be kept. {error}'
                ) from error
        return _remove(store, list(doomed), chosen)


def _remove(
    store: CollectionStore, doomed: Sequence[Choice], groups: Sequence[Sequence[Choice]]
) -> TrashItem | None:
    """The first of each of `groups` stays, and inherits from the others."""
    if not doomed:
        return None
    item, paths = trash.new_id(), [it.path for it in doomed]
    with store.session() as session:
        own = [it for it in images.at_paths(session, paths).values() if it.source == UPLOADS]
    with _set_aside(store, own, item), store.session(write=True) as session:
        rows = images.at_paths(session, [*paths, *(group[0].path for group in groups)])
        bequests = {
            kept: label
            for kept, *copies in groups
            if (label := _bequest(rows[kept.path], [rows[it.path] for it in copies]))
        }
        kept_paths, digests = [it.path for it in bequests], [it.digest for it in bequests]
        labels.overwrite(session, labels.given(kept_paths, digests, [*bequests.values()]), item)
        pairs = [(it.path, kept.path) for kept, *copies in groups for it in copies]
        fields.inherit(session, [(rows[old].id, rows[new].id) for old, new in pairs], item)
        turn = images.next_turn(session)
        removed = (rows[path]._replace(removed=True, trash=item, turn=turn) for path in paths)
        images.save(session, [it._replace(gone=it.source == UPLOADS) for it in removed])
        what = counted(len(paths)) if paths[1:] else f'"{paths[0]}"'
        summary = f"Removed {what}{' as copies of others' if groups else ''}."
        return trash.add(session, item, "images", summary, sum(it.size for it in own))


@contextmanager
def _set_aside(store: CollectionStore, rows: Sequence[FileRow], item: str) -> Iterator[None]:
    """Move uploads to the trash, and back unless the catalogue comes to say so."""
    uploads.recover_strays(store)
    try:
        for row in rows:
            uploads.set_aside(store, row._replace(trash=item))
        yield
    except BaseException:
        uploads.recover_strays(store)
        raise


def _bequest(kept: FileRow, copies: Sequence[FileRow]) -> str | None:
    """A label comes before a folder's category, and the kept image's own before either."""
    folders = [] if kept.folder else [it.folder for it in copies if it.label is None]
    offered = [*(it.label for it in copies), *folders]
    return next(filter(None, offered), None) if kept.label is None else None


def last_copies(store: CollectionStore, names: ImageNames) -> list[Image]:
    snapshot = Snapshot.of(store)
    chosen = dict(choose(snapshot, names))
    with store.session() as session:
        rows = images.with_digests(session, set(chosen.values()))
        roots = {it.source: it.root for it in [images.uploads(store), *images.sources(session)]}
    doomed = {it.path for it in rows if it.source == UPLOADS and it.path in chosen}
    left = {
        it.digest for it in rows if it.path not in doomed and (roots[it.source] / it.file).is_file()
    }
    return [snapshot.image(path) for path in chosen if path in doomed and chosen[path] not in left]


def restore_images(store: CollectionStore) -> None:
    with store.sole_writer(), store.session(write=True) as session:
        images.lift_removals(session)
        trash.unlist_spent(session)


def drop_source(store: CollectionStore, location: Location) -> TrashItem:
    """Copies in later sources inherit its images' labels, until it is restored.

    A copy of the whole source also takes its paths and removals.
    """
    with store.sole_writer():
        with store.session() as session:
            source = find_source(session, location)
            others = [it for it in images.sources(session) if it != source]
        heir = relocation.successor(store, source, [it.source for it in others])
        with store.session(write=True) as session:
            item, turn = trash.new_id(), images.next_turn(session)
            count = images.count(session, source.source)
            images.move_to_trash(session, source.source, item)
            images.set_sources(session, others)
            problems.replace_skipped(session, [source.source], [], [])
            if heir:  # Its removals keep their turns, which are before those of their copies.
                images.save(session, [it._replace(gone=True) for it in heir.copied if it.removed])
                relocation.take_paths(session, heir, source.prefix)
            edits = [(old, new) for old, new in heir.edits if not old.removed] if heir else []
            pairs = inheritance.settle(session, turn, edits, [old for old, _ in edits], item)
            labels.note_inherited(session, item, [new.id for _, new in pairs if new.label is None])
            # Its own files must still be passed over if it is restored.
            images.save(session, [old._replace(turn=turn + 1) for old, _ in pairs if old.removed])
            outvoted = inheritance.outvoted(session, images.in_trash(session, item))
            problems.add_of_waiting(session, outvoted)
            summary = f"Dropped the source {source.location}, with {counted(count)}."
            return trash.add(session, item, "source", summary, held=source)


def delete_collection(store: CollectionStore, if_empty: bool) -> TrashItem | None:
    if not store.exists():
        return None
    with store.sole_writer():
        # Counted as the sole writer, since another may just have filled it.
        count = len(Snapshot.of(store))
        if if_empty and count:
            return None
        derived.discard_all(store, but=THUMBNAILS)  # So that a full disk has room for the commit.
        with store.session(write=True) as session:
            is_blank = trash.is_blank(session)
            summary = f'Deleted the collection "{session.header.name}", with {counted(count)}.'
            item = trash.add_collection(session, summary)
    if if_empty and is_blank:
        trash.empty(store.home, [item])
        return None
    return item


def delete_run(store: CollectionStore, run: object) -> TrashItem | None:
    with store.session(write=True) as session:
        if found := next((it for it in runs.listing(session) if it.run == run), None):
            runs.move_to_trash(session, found.run, item := trash.new_id())
            started = time.strftime("%Y-%m-%d %H:%M", time.localtime(found.started))
            return trash.add(session, item, "run", f"Deleted the comparison begun at {started}.")
        if isinstance(run, str) and runs.in_trash(session, run):
            return None
    raise NearsightError(f'The collection has no evaluation "{run}".')
