"""A collection's sources, and its files: the images, and those that are removed or gone."""

import json
import secrets
from collections.abc import Collection, Iterable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa

from nearsight.index_store.collections import CollectionStore, Session

UPLOADS = 0
# In place of the ctime of a file that a whole run has seen to be gone. Nothing is an edit of it.
SEEN_GONE = -1
Origin = tuple[int, str]  # A source, and a file within it.


class Source(NamedTuple):
    source: int
    location: str
    is_file: bool
    prefix: str

    @property
    def root(self) -> Path:
        """The folder that its images' files are relative to."""
        return Path(self.location).parent if self.is_file else Path(self.location)


class FileRow(NamedTuple):
    """A row of the table `files`, which `schema.sql` explains."""

    path: str = ""
    source: int = UPLOADS
    file: str = ""
    folder: str = ""
    digest: str = ""
    size: int = 0
    modified: int = 0
    width: int = 0
    height: int = 0
    changed: int | None = None
    id: int = 0
    turn: int = 0
    label: str | None = None
    removed: bool = False
    gone: bool = False
    trash: str | None = None
    unchecked: bool = False

    @property
    def origin(self) -> Origin:
        return self.source, self.file


class Changes(NamedTuple):
    """`arrived` has the new and changed files, in order. The lists hold what was known."""

    unchanged: int
    arrived: pa.Table
    changed: list[FileRow]
    gone: list[FileRow]


_PRESENT = "(FROM files WHERE collection = $me AND NOT gone)"


def rows(session: Session, test: str, table: str = "files", /, **values: object) -> list[FileRow]:
    """The rows of `files` or `images` that pass an SQL test, which calls each `it`."""
    sql = f"""SELECT * EXCLUDE collection FROM {table} AS it
              WHERE collection = $me AND ({test}) ORDER BY source, file, turn"""
    return [FileRow(*row) for row in session.run(sql, **values).fetchall()]


def uploads(store: CollectionStore) -> Source:
    return Source(UPLOADS, str(store.uploads), False, "")


def sources(session: Session) -> list[Source]:
    sql = "SELECT * EXCLUDE collection FROM sources WHERE collection = $me ORDER BY source"
    return [Source(*row) for row in session.run(sql).fetchall()]


def set_sources(session: Session, chosen: Iterable[Source]) -> None:
    session.run("DELETE FROM sources WHERE collection = $me")
    session.insert("sources", [source._asdict() for source in chosen])
    session.mark_changed()


def dropped(session: Session) -> dict[int, str]:
    """The trash item of each dropped source whose number is still its own."""
    sql = """SELECT held, id FROM trash
             WHERE collection = $me AND kind = 'source' AND NOT emptied ORDER BY time"""
    items = {json.loads(held)[0]: item for held, item in session.run(sql).fetchall()}
    return {at: items[at] for at in items.keys() - {it.source for it in sources(session)}}


def _after_highest(session: Session, column: str) -> int:
    sql = f"SELECT coalesce(max({column}), 0) + 1 FROM files WHERE collection = $me"
    [(following,)] = session.run(sql).fetchall()
    return int(following)


def next_source(session: Session) -> int:
    """The first number that no source has, and that no row remembers."""
    return max(_after_highest(session, "source"), 1, *(it.source + 1 for it in sources(session)))


def next_turn(session: Session) -> int:
    """Turns put in order the runs that added files, and the removals between them."""
    return _after_highest(session, "turn")


def new_id() -> int:
    return secrets.randbits(63)


def count(session: Session, source: int) -> int:
    """The number of a source's images."""
    return session.count("FROM images WHERE collection = $me AND source = $source", source=source)


def count_removed(session: Session) -> int:
    """The number of removed pictures that are still in their folders."""
    return session.count(f"FROM {_PRESENT} WHERE removed")


def of_sources(session: Session, chosen: Collection[int], table: str = "images") -> list[FileRow]:
    return rows(session, "source IN $chosen", table, chosen=list(chosen))


def with_ids(session: Session, ids: Iterable[int]) -> dict[int, FileRow]:
    return {it.id: it for it in rows(session, "id IN (SELECT unnest($ids))", ids=list(ids))}


def at_paths(session: Session, paths: Iterable[str]) -> dict[str, FileRow]:
    """The images that have any of these paths."""
    found = rows(session, "path IN (SELECT unnest($paths))", "images", paths=list(paths))
    return {row.path: row for row in found}


def taken(session: Session, paths: Iterable[str]) -> set[str]:
    """Those of `paths` that images already have."""
    sql = "SELECT path FROM images WHERE collection = $me AND path IN (SELECT unnest($paths))"
    return {path for (path,) in session.run(sql, paths=list(paths)).fetchall()}


def in_trash(session: Session, item: str) -> list[FileRow]:
    return rows(session, "trash = $item", item=item)


def removed(session: Session) -> list[FileRow]:
    return rows(session, "removed")


def compare(session: Session, found: pa.Table, whole: Collection[int]) -> Changes:
    """Compare a listing's `source`, `file`, `size`, `modified` and `changed` with what is known.

    Files that it lacks are gone only from the sources that it lists `whole`.
    """
    same = """ON (known.source, known.file, known.size, known.modified)
                 = (found.source, found.file, found.size, found.modified)
              AND coalesce(known.changed = found.changed, true)"""
    kept = f"FROM {_PRESENT} AS known SEMI JOIN found {same} WHERE NOT removed"
    sql = f"FROM found ANTI JOIN {_PRESENT} AS known {same} ORDER BY source, file"
    arrived = session.table(sql, found=found)
    listed = "EXISTS (FROM {} WHERE source = it.source AND file = it.file)".format
    missing = f"NOT gone AND source IN $whole AND NOT {listed('found')}"
    return Changes(
        session.count(kept, found=found),
        arrived,
        rows(session, f"NOT gone AND {listed('arrived')}", arrived=arrived) if len(arrived) else [],
        rows(session, missing, found=found, whole=list(whole)),
    )


def lacks_ctimes(session: Session, among: list[int]) -> bool:
    """Whether any file of these sources comes from an older format, which kept none."""
    found = f"FROM {_PRESENT} WHERE changed IS NULL AND source IN $among"
    return session.count(found, among=among) > 0


def fill_in_ctimes(session: Session, found: pa.Table) -> None:
    sql = """UPDATE files SET changed = found.changed FROM found
             WHERE collection = $me AND files.changed IS NULL AND NOT gone
             AND files.source = found.source AND files.file = found.file"""
    session.run(sql, found=found)


def found_unchanged(session: Session, source: int, found: pa.Table, most: int) -> dict[str, str]:
    """If a listing has most of a source's images, untouched: some of its files and their digests.

    Folders within it may have other names.
    """
    name = "parse_filename({}.file, 'forward_slash')".format
    pairs = f"""FROM (FROM images WHERE collection = $me AND source = $source) AS known JOIN found
                ON {name("known")} = {name("found")} AND known.size = found.size
                AND known.modified = found.modified
                AND coalesce(known.changed = found.changed, known.file = found.file)"""
    matched = session.count(f"FROM (SELECT DISTINCT id {pairs})", source=source, found=found)
    if 2 * matched <= count(session, source):
        return {}
    sql = f"""SELECT found.file, arg_max(digest, known.file = found.file) {pairs}
              GROUP BY 1 ORDER BY hash(found.file) LIMIT $most"""
    return dict(session.run(sql, source=source, found=found, most=most).fetchall())


def has_size(session: Session, source: int, found: pa.Table) -> pa.Table:
    """The files in a listing that have the size of one of a source's images, likeliest first."""
    sql = """WITH known AS (FROM images WHERE collection = $me AND source = $source)
             SELECT file FROM found SEMI JOIN known USING (size)
             ORDER BY file NOT IN (SELECT file FROM known), hash(file)"""
    return session.table(sql, source=source, found=found)


def has_content(session: Session, source: int, digest: str) -> bool:
    found = "FROM images WHERE collection = $me AND source = $source AND digest = $digest"
    return session.count(found, source=source, digest=digest) > 0


def with_digests(session: Session, digests: Iterable[str]) -> list[FileRow]:
    return rows(session, "digest IN (SELECT unnest($digests))", "images", digests=list(digests))


def uploaded(session: Session, files: Iterable[str]) -> dict[str, str]:
    """The path of each of these uploaded files that is an image."""
    sql = """SELECT file, path FROM images
             WHERE collection = $me AND source = $source AND file IN (SELECT unnest($files))"""
    return dict(session.run(sql, source=UPLOADS, files=list(files)).fetchall())


def sizes(session: Session, digests: Iterable[str]) -> dict[str, tuple[int, int]]:
    """The width and height of the content among `digests` that has been decoded."""
    sql = """SELECT DISTINCT digest, (width, height) FROM files
             WHERE collection = $me AND width > 0 AND digest IN (SELECT unnest($digests))"""
    return dict(session.run(sql, digests=list(digests)).fetchall())


def set_sizes(session: Session, found: Mapping[str, tuple[int, int]]) -> None:
    """Store the width and height of content that has been decoded again, by digest."""
    sizes = [{"digest": digest, "w": w, "h": h} for digest, (w, h) in found.items()]
    sql = """UPDATE files SET width = w, height = h, unchecked = false FROM sizes
             WHERE collection = $me AND files.digest = sizes.digest"""
    session.run(sql, sizes=pa.Table.from_pylist(sizes))
    session.mark_changed()


def table(session: Session) -> pa.Table:
    """Every image with its category, in order of path."""
    # macOS stores accents decomposed, which would split a category into two that look the same.
    return session.table(
        """SELECT path, nfc_normalize(coalesce(label, folder)) AS category,
                  digest, width, height, source, file, id
           FROM images WHERE collection = $me ORDER BY path"""
    )


def put(session: Session, new: Sequence[FileRow]) -> None:
    """Add images of one turn. A row that has the id of another marks that one's file as gone."""
    if replaced := [row.id for row in new if row.id]:
        mark_gone(session, replaced, new[0].turn)
    insert(session, [row._replace(id=new_id()) for row in new])
    session.mark_changed()


def insert(session: Session, new: Sequence[FileRow]) -> None:
    if new:
        columns = dict(zip(FileRow._fields, zip(*new, strict=True), strict=True))
        sql = "INSERT INTO files BY NAME SELECT $me AS collection, * FROM incoming"
        session.run(sql, incoming=pa.table(columns))


def save(session: Session, changed: Sequence[FileRow]) -> None:
    """Write rows in place of those that have their ids."""
    if changed:
        delete(session, (row.id for row in changed))
        insert(session, changed)


def delete(session: Session, ids: Iterable[int]) -> None:
    sql = "DELETE FROM files WHERE collection = $me AND id IN (SELECT unnest($ids))"
    session.run(sql, ids=list(ids))
    session.mark_changed()


def mark_gone(session: Session, ids: Iterable[int], turn: int) -> None:
    """A removal then passes only to a file of this turn or later, never to a copy that was kept."""
    sql = """UPDATE files SET gone = true, turn = if(removed, $turn, turn)
             WHERE collection = $me AND id IN (SELECT unnest($ids))"""
    session.run(sql, ids=list(ids), turn=turn)
    session.mark_changed()


def move_to_trash(session: Session, source: int, item: str) -> None:
    """Set a whole source's files aside."""
    sql = """UPDATE files SET gone = true, trash = if(removed, trash, $item),
                              turn = if(removed, $turn, turn)
             WHERE collection = $me AND source = $source AND NOT gone"""
    session.run(sql, source=source, item=item, turn=next_turn(session))
    session.mark_changed()


def lift_removals(session: Session) -> None:
    """Let removed files be found again, like files that were away. Uploads are left."""
    sql = """UPDATE files SET removed = false, gone = true, trash = NULL
             WHERE collection = $me AND removed AND source != $uploads"""
    session.run(sql, uploads=UPLOADS)
