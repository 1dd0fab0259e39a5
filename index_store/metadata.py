"""What files say about themselves. It is known by content, so a change of it is no revision."""

from collections.abc import Mapping, Sequence
from typing import Any

import pyarrow as pa

from nearsight.index_store.collections import Session
from nearsight.index_store.images import FileRow, rows

_COLUMNS = pa.schema(
    {
        **dict.fromkeys(("digest", "taken", "camera", "title", "description"), pa.string()),
        "keywords": pa.list_(pa.string()),
        "rating": pa.int32(),
        **dict.fromkeys(("latitude", "longitude"), pa.float64()),
    }
)
_IMAGES = "(FROM images WHERE collection = $me)"
_READ = "(FROM metadata WHERE collection = $me)"
_UNREAD = f"digest NOT IN (SELECT digest FROM {_READ})"


def write(session: Session, found: Mapping[str, Mapping[str, object]]) -> None:
    """Store the fields of content, by digest, unless another has done so."""
    table = pa.Table.from_pylist([{"digest": at, **it} for at, it in found.items()], _COLUMNS)
    sql = f"INSERT INTO metadata BY NAME SELECT $me AS collection, * FROM found WHERE {_UNREAD}"
    session.run(sql, found=table)


def unread_ids(session: Session) -> pa.Table:
    return session.table(f"SELECT id FROM {_IMAGES} WHERE {_UNREAD}")


def unread(session: Session, source: int, after: str, most: int) -> list[FileRow]:
    """The next of a source's images that are not read yet, in order of file."""
    chosen = f"""id IN (SELECT id FROM {_IMAGES} WHERE source = $source AND file > $after
                        AND {_UNREAD} ORDER BY file LIMIT $most)"""
    return rows(session, chosen, source=source, after=after, most=most)


def column(session: Session, field: str) -> pa.Table:
    """The `id` and `value` of each image that has the field: one row for each keyword."""
    name = _COLUMNS.field(field).name
    value = f"unnest({name})" if name == "keywords" else name
    sql = f"""SELECT id, {value} AS value FROM {_IMAGES} JOIN {_READ} USING (digest)
              WHERE {name} IS NOT NULL"""
    return session.table(sql)


def of_digests(session: Session, digests: Sequence[str]) -> dict[str, dict[str, Any]]:
    sql = f"""SELECT * EXCLUDE collection FROM {_READ}
              WHERE digest IN (SELECT unnest(string_split($digests, ',')))"""
    found = session.table(sql, digests=",".join(digests)).to_pylist()
    return {
        row.pop("digest"): {at: it for at, it in row.items() if it is not None} for row in found
    }


def forget_unused(session: Session) -> None:
    sql = """DELETE FROM metadata WHERE collection = $me
             AND digest NOT IN (SELECT digest FROM files WHERE collection = $me)"""
    session.run(sql)
