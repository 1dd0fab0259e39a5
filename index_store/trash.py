"""The list of what can be brought back. What an item holds stays in its own table, marked."""

import json
import shutil
import time
import uuid
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Any, Literal

from nearsight.index_store import collections, derived
from nearsight.index_store.catalogue import Database, transaction
from nearsight.index_store.collections import CollectionStore, Header, Session, disk_faults
from nearsight.index_store.images import UPLOADS

Kind = Literal["images", "labels", "source", "run", "collection"]


@dataclass(frozen=True)
class TrashItem:
    """One action that can be undone.

    Attributes:
        id: Names it to `restore_from_trash` and `empty_trash`.
        kind: "images", "labels", "source", "run" or "collection".
        collection: The name of the collection that it came from, or that it is.
        summary: What was done, in a sentence.
        time: When, in seconds since 1970.
        bytes: About how much room emptying it frees.
        collection_id: That collection's `id`.

    Example:
        >>> photos.remove_images("cats/0.png").summary
        'Removed "cats/0.png".'
    """

    id: str
    kind: Kind
    collection: str
    summary: str
    time: float
    bytes: int
    collection_id: str


def new_id() -> str:
    return uuid.uuid4().hex[:12]


def add(
    session: Session, item: str, kind: Kind, summary: str, size: int = 0, held: object = None
) -> TrashItem:
    """List an item. It frees `size` bytes, and `held` is whatever else restoring it needs."""
    now, header = time.time(), session.header
    row = {"id": item, "kind": kind, "summary": summary, "time": now, "bytes": size}
    session.insert("trash", [row | {"held": json.dumps(held)}])
    return TrashItem(item, kind, header.name, summary, now, size, header.id)


def _items(db: Database, emptied: bool) -> list[TrashItem]:
    """What a deleted collection had in the trash goes and comes back with it."""
    sql = """SELECT trash.id, kind, name, summary, time, bytes, collection, held
             FROM trash LEFT JOIN collections ON collections.id = collection
             WHERE emptied = $emptied AND (name IS NOT NULL OR kind = 'collection')
             ORDER BY time DESC"""
    found = db.execute(sql, {"emptied": emptied}).fetchall()
    return [
        TrashItem(item, kind, name or json.loads(held)["name"], *rest)
        for item, kind, name, *rest, held in found
    ]


def listing(home: Path) -> list[TrashItem]:
    """Newest first."""
    with transaction(home) as db:
        return _items(db, emptied=False)


def held(db: Database, item: str) -> list[Any]:
    """What was given to `add`, in a list that is empty if the item is no longer there."""
    sql = "SELECT held FROM trash WHERE id = $item AND NOT emptied"
    return [json.loads(text) for (text,) in db.execute(sql, {"item": item}).fetchall()]


def unlist(db: Database, item: str) -> None:
    db.execute("DELETE FROM trash WHERE id = $item", {"item": item})


def unlist_spent(session: Session) -> None:
    """Drop the removals whose pictures have all been let back."""
    session.run(
        """DELETE FROM trash WHERE collection = $me AND kind = 'images'
           AND NOT EXISTS (FROM files WHERE files.trash = trash.id)
           AND NOT EXISTS (FROM overwritten WHERE overwritten.trash = trash.id)"""
    )


def add_collection(session: Session, summary: str) -> TrashItem:
    sql = """SELECT coalesce(sum(size), 0) FROM files
             WHERE collection = $me AND source = $uploads AND (removed OR NOT gone)"""
    [(size,)] = session.run(sql, uploads=UPLOADS).fetchall()
    size += sum(file.stat().st_size for file in session.folder.glob("signatures/*"))
    session.run("DELETE FROM collections WHERE id = $me")
    return add(session, new_id(), "collection", summary, size, session.header._asdict())


def is_blank(session: Session) -> bool:
    """Whether the collection holds nothing that anyone could want back."""
    return not any(session.count(f"FROM {it} WHERE collection = $me") for it in ("files", "runs"))


def restore_collection(home: Path, item: str, longest_name: int) -> bool:
    """If its name has been taken since, it gets a number."""
    with transaction(home, write=True) as db:
        for fields in held(db, item):
            header, taken = Header(**fields), {it.name for it in collections.headers(db)}
            endings = (f" ({number})" if number > 1 else "" for number in count(1))
            names = (header.name[: longest_name - len(it)] + it for it in endings)
            collections.insert(db, header._replace(name=next(n for n in names if n not in taken)))
            unlist(db, item)
            return True
    return False


def empty(home: Path, items: list[TrashItem]) -> None:
    """Destroy items, and any whose emptying was cut off.

    They leave the list first, so that half of one is never restored.
    """
    for item in items:
        if item.kind == "collection":  # So that a full disk has room for the commit.
            derived.discard_all(CollectionStore(home, item.collection_id))
    with transaction(home, write=True) as db:
        sql = "UPDATE trash SET emptied = true WHERE id IN $ids"
        db.execute(sql, {"ids": [item.id for item in items]})
        doomed = _items(db, emptied=True)
    for item in doomed:
        store = CollectionStore(home, item.collection_id)
        if item.kind == "collection":
            _destroy_collection(store)
        else:
            _destroy(store, item.id)


def _destroy_collection(store: CollectionStore) -> None:
    _delete_folder(store.folder)
    with transaction(store.home, write=True) as db:
        sql = """SELECT table_name FROM duckdb_tables() SEMI JOIN
                 (FROM duckdb_columns() WHERE column_name = 'collection') USING (table_oid)"""
        for (table,) in db.execute(sql).fetchall():
            db.execute(f"DELETE FROM {table} WHERE collection = $id", {"id": store.id})


def _destroy(store: CollectionStore, item: str) -> None:
    """A removed file in a folder is still passed over afterwards."""
    _delete_folder(store.removed_uploads / item)
    mine = "collection = $me AND trash = $item"
    with store.session(write=True) as session:
        for sql in (
            f"DELETE FROM files WHERE {mine} AND (source = {UPLOADS} OR NOT removed)",
            f"UPDATE files SET trash = NULL WHERE {mine}",
            f"DELETE FROM overwritten WHERE {mine}",
            f"DELETE FROM rankings WHERE (collection, run) IN "
            f"(SELECT collection, run FROM runs WHERE {mine})",
            f"DELETE FROM runs WHERE {mine}",
        ):
            session.run(sql, item=item)
        unlist(session.db, item)


def _delete_folder(folder: Path) -> None:
    with disk_faults():
        if folder.exists():
            shutil.rmtree(folder)


def overwritten_since(session: Session, since: float) -> set[tuple[str, str]]:
    """The paths and fields whose values were changed after a time, in seconds since 1970."""
    sql = """SELECT path, field FROM images JOIN overwritten AS old USING (collection, id)
             WHERE collection = $me AND old.trash IN (SELECT id FROM trash WHERE time > $since)"""
    return set(session.run(sql, since=since).fetchall())
