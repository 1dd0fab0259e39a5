"""Images' labels, and the earlier ones that the trash holds."""

from collections.abc import Sequence

import pyarrow as pa

from nearsight.index_store import fields
from nearsight.index_store.collections import Session

_GIVEN = pa.schema({"path": pa.string(), "digest": pa.string(), "label": pa.string()})
_MINE = "(FROM images WHERE collection = $me)"


def given(paths: Sequence[str], digests: Sequence[str], labels: Sequence[str | None]) -> pa.Table:
    """Labels for the images that have these paths and digests. `None` takes a label away."""
    return pa.table([paths, digests, labels], schema=_GIVEN)


def first_stale(session: Session, labels: pa.Table) -> str | None:
    """A path among the `given` that no longer has its digest."""
    sql = f"SELECT min(path) FROM given ANTI JOIN {_MINE} USING (path, digest)"
    [(path,)] = session.run(sql, given=labels).fetchall()
    return None if path is None else str(path)


def overwrite(session: Session, labels: pa.Table, item: str) -> None:
    """Apply the `given` labels, keeping the old ones under a trash item."""
    sql = f"""INSERT INTO overwritten SELECT $me, $item, id, 'category', old.label, given.label
              FROM {_MINE} AS old JOIN given USING (path, digest)
              WHERE old.label IS DISTINCT FROM given.label"""
    if session.run(sql, item=item, given=labels).fetchall() != [(0,)]:
        _apply(session, item, "replacement")


def changes(session: Session, item: str) -> tuple[int, bool]:
    """Of how many files an item holds earlier values, and whether all of those are labels."""
    sql = """SELECT count(DISTINCT id), bool_and(field = 'category') FROM overwritten
             WHERE collection = $me AND trash = $item"""
    [(count, only_labels)] = session.run(sql, item=item).fetchall()
    return int(count), bool(only_labels)


def note_inherited(session: Session, item: str, ids: Sequence[int]) -> None:
    """Restoring the item will take away the labels that these images have just inherited."""
    sql = f"""INSERT INTO overwritten SELECT $me, $item, id, 'category', NULL, label FROM {_MINE}
              WHERE label IS NOT NULL AND id IN (SELECT unnest($ids))"""
    session.run(sql, item=item, ids=list(ids))


def only_new(session: Session, item: str, turn: int) -> bool:
    """Whether an item changed nothing but images of this turn, and overwrote nothing."""
    rows = f"""FROM overwritten AS old JOIN {_MINE} USING (id)
               WHERE old.trash = $item AND (old.value IS NOT NULL OR turn < $turn)"""
    return not session.count(rows, item=item, turn=turn)


def restore(session: Session, item: str, later: str) -> None:
    """Put an item's labels and fields back. Any given since go under the item `later`."""
    sql = """INSERT INTO overwritten SELECT $me, $later, id, field, files.label, old.value
             FROM files JOIN overwritten AS old USING (collection, id)
             WHERE collection = $me AND old.trash = $item AND field = 'category'
             AND files.label IS DISTINCT FROM replacement
             AND files.label IS DISTINCT FROM old.value"""
    session.run(sql, item=item, later=later)
    fields.restore(session, item, later)
    _apply(session, item, "value")
    forget(session, item)


def _apply(session: Session, item: str, column: str) -> None:
    sql = f"""UPDATE files SET label = old.{column} FROM overwritten AS old
              WHERE files.collection = $me AND old.trash = $item AND files.id = old.id
              AND field = 'category'"""
    session.run(sql, item=item)
    session.mark_changed()


def forget(session: Session, item: str) -> None:
    session.run("DELETE FROM overwritten WHERE collection = $me AND trash = $item", item=item)


def share_history(session: Session, olds: Sequence[int], news: Sequence[int]) -> None:
    """Whatever restores the values of a row among `olds` now also restores its partner's."""
    sql = """INSERT INTO overwritten SELECT DISTINCT ON (trash, heir, field)
                 collection, trash, heir, field, value, replacement
             FROM overwritten AS old
             JOIN (SELECT unnest($olds) AS id, unnest($news) AS heir) USING (id)
             WHERE collection = $me
             AND NOT EXISTS (FROM overwritten
                             WHERE trash = old.trash AND id = heir AND field = old.field)"""
    if olds:
        session.run(sql, olds=list(olds), news=list(news))
