"""Images' fields and sets, and the earlier values that the trash holds. Values are JSON."""

from collections.abc import Mapping, Sequence

import pyarrow as pa

from nearsight.index_store.collections import Session

# An image's path and digest, a field, and its value. `None` takes that away.
Given = tuple[str, str, str, str | None]

_GIVEN = pa.schema(dict.fromkeys(("path", "digest", "field", "value"), pa.string()))
_IMAGES = "(FROM images WHERE collection = $me)"
_FIELDS = "(FROM fields WHERE collection = $me)"
_HELD = "(FROM overwritten WHERE collection = $me AND trash = $item AND field != 'category')"
_CHANGED = f"""FROM {_IMAGES} JOIN given USING (path, digest)
               LEFT JOIN {_FIELDS} AS old USING (id, field)
               WHERE old.value IS DISTINCT FROM given.value"""
_HEIRS = "(SELECT unnest($olds) AS id, unnest($news) AS heir, unnest(range(len($olds))) AS place)"


def given(rows: Sequence[Given]) -> pa.Table:
    return pa.table(list(zip(*rows, strict=True)) or [()] * len(_GIVEN), schema=_GIVEN)


def counts(session: Session) -> dict[str, int]:
    """How many images have each field."""
    sql = f"SELECT field, count(*) FROM {_FIELDS} SEMI JOIN {_IMAGES} USING (id) GROUP BY 1"
    return dict(sorted(session.run(sql).fetchall()))


def spellings(session: Session) -> list[str]:
    """Every field's name, even if only removed files have it."""
    return [it for (it,) in session.run(f"SELECT DISTINCT field FROM {_FIELDS}").fetchall()]


def column(session: Session, field: str) -> pa.Table:
    return session.table(f"SELECT id, value FROM {_FIELDS} WHERE field = $field", field=field)


def starting_with(session: Session, prefix: str) -> pa.Table:
    """Like `column`, with the rest of each such field's name as the value."""
    sql = f"""SELECT id, field[length($prefix) + 1:] AS value FROM {_FIELDS}
              WHERE starts_with(field, $prefix)"""
    return session.table(sql, prefix=prefix)


def of_images(session: Session, ids: Sequence[int]) -> list[tuple[int, str, str]]:
    sql = f"""SELECT id, field, value FROM {_FIELDS}
              WHERE id IN (SELECT unnest(string_split($ids, ','))::BIGINT) ORDER BY field"""
    return session.run(sql, ids=",".join(map(str, ids))).fetchall()


def overwrite(session: Session, values: pa.Table, item: str) -> None:
    """Apply the `given` values, keeping the old ones under a trash item."""
    sql = f"""INSERT INTO overwritten SELECT $me, $item, id, field, old.value, given.value
              {_CHANGED}"""
    if len(values) and session.run(sql, item=item, given=values).fetchall() != [(0,)]:
        _apply(session, item, "replacement")


def differ(session: Session, values: pa.Table) -> bool:
    """Whether the `given` values would change any."""
    return session.count(_CHANGED, given=values) > 0


def rename(session: Session, field: str, to: str | None, item: str) -> None:
    """Give a field another name in every row, removed ones too, or with `None` take it away."""
    sql = f"""INSERT INTO overwritten
              SELECT $me, $item, id, field, value, NULL FROM {_FIELDS} WHERE field = $field
              UNION ALL SELECT $me, $item, id, $to, NULL, value FROM {_FIELDS}
              WHERE field = $field AND $to IS NOT NULL
              AND id NOT IN (SELECT id FROM {_FIELDS} WHERE field = $to)"""
    if session.run(sql, item=item, field=field, to=to).fetchall() != [(0,)]:
        _apply(session, item, "replacement")


def restore(session: Session, item: str, later: str) -> None:
    """Put an item's values back. Any that were given since go under the item `later`."""
    sql = f"""INSERT INTO overwritten SELECT $me, $later, id, field, now.value, old.value
              FROM {_HELD} AS old JOIN {_FIELDS} AS now USING (id, field)
              WHERE now.value IS DISTINCT FROM replacement
              AND now.value IS DISTINCT FROM old.value"""
    session.run(sql, item=item, later=later)
    _apply(session, item, "value")


def _apply(session: Session, item: str, column: str) -> None:
    sql = f"""DELETE FROM fields USING {_HELD} AS old
              WHERE fields.collection = $me AND fields.id = old.id AND fields.field = old.field"""
    session.run(sql, item=item)
    sql = f"""INSERT INTO fields SELECT DISTINCT ON (id, field) $me, id, field, {column}
              FROM {_HELD} WHERE {column} IS NOT NULL ORDER BY field"""
    session.run(sql, item=item)
    session.mark_changed()


def inherit(
    session: Session, pairs: Sequence[tuple[int, int]], item: str | None = None
) -> Mapping[int, str]:
    """Give the second row of each pair those fields of the first that it lacks.

    Restoring the trash `item` takes them away again. Returns, for each first row whose heir has
    another value of its own, that field.
    """
    if not pairs or not session.count(f"FROM {_FIELDS}"):
        return {}
    ids = {"olds": [old for old, _ in pairs], "news": [new for _, new in pairs]}
    offered = f"{_FIELDS} AS old JOIN {_HEIRS} USING (id)"
    own = f"{_FIELDS} AS own ON own.id = heir AND own.field = old.field"
    lacking = f"""(SELECT heir, old.field, arg_min(old.value, place) AS value
                   FROM {offered} ANTI JOIN {own} GROUP BY ALL)"""
    if item:
        sql = f"INSERT INTO overwritten SELECT $me, $item, heir, field, NULL, value FROM {lacking}"
        session.run(sql, item=item, **ids)
    session.run(f"INSERT INTO fields SELECT $me, * FROM {lacking}", **ids)
    session.mark_changed()
    sql = f"""SELECT old.id, min(old.field) FROM {offered} JOIN {own}
              WHERE own.value != old.value GROUP BY 1"""
    return dict(session.run(sql, **ids).fetchall())


def forget_unused(session: Session) -> None:
    sql = """DELETE FROM fields WHERE collection = $me
             AND id NOT IN (SELECT id FROM files WHERE collection = $me)"""
    session.run(sql)
