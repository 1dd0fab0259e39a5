"""A collection's sources, images, labels and skipped files."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa

from nearsight.index_store.collections import CollectionStore, Session

UPLOADS = 0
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


class ImageRow(NamedTuple):
    path: str
    source: int
    file: str
    folder: str
    digest: str
    size: int
    modified: int
    width: int
    height: int


class SeenFile(NamedTuple):
    """A file as it was last seen. One that the user has `removed` has no path."""

    source: int
    file: str
    digest: str = ""
    size: int = -1
    modified: int = -1
    path: str = ""
    width: int = 0
    height: int = 0

    @property
    def origin(self) -> Origin:
        return self.source, self.file

    @property
    def removed(self) -> bool:
        return not self.path


class Changes(NamedTuple):
    """`arrived` has the new and changed files, in order. The lists hold what was known."""

    unchanged: int
    arrived: pa.Table
    changed: list[SeenFile]
    gone: list[SeenFile]


_KNOWN = """(SELECT source, file, digest, size, modified, path, width, height
             FROM images WHERE collection = $me UNION ALL
             SELECT source, file, digest, size, modified, '', 0, 0
             FROM excluded WHERE collection = $me) AS known"""


def _texts(texts: Iterable[str]) -> pa.Table:
    return pa.table({"text": pa.array(list(texts), pa.string())})


def _delete(session: Session, table: str, paths: Iterable[str]) -> None:
    sql = f"DELETE FROM {table} WHERE collection = $me AND path IN (FROM chosen)"
    session.run(sql, chosen=_texts(paths))


def uploads(store: CollectionStore) -> Source:
    return Source(UPLOADS, str(store.uploads), False, "")


def sources(session: Session) -> list[Source]:
    sql = "SELECT * EXCLUDE collection FROM sources WHERE collection = $me ORDER BY source"
    return [Source(*row) for row in session.run(sql).fetchall()]


def set_sources(session: Session, rows: Sequence[Source]) -> None:
    session.run("DELETE FROM sources WHERE collection = $me")
    session.insert("sources", [row._asdict() for row in rows])
    session.mark_changed()


def of_sources(session: Session, chosen: Collection[int]) -> list[ImageRow]:
    sql = "SELECT * EXCLUDE collection FROM images WHERE collection = $me AND source IN $chosen"
    return [ImageRow(*row) for row in session.ask(sql, chosen=list(chosen)).fetchall()]


def compare(session: Session, found: pa.Table, whole: Collection[int]) -> Changes:
    """Compare a listing's `source`, `file`, `size` and `modified` with what is known.

    Files that it lacks are gone only from the sources that it lists `whole`.
    """
    same = "USING (source, file, size, modified)"
    sql = f"SELECT count(*) FROM {_KNOWN} SEMI JOIN found {same} WHERE path != ''"
    [(unchanged,)] = session.run(sql, found=found).fetchall()
    arrived = session.table(f"FROM found ANTI JOIN {_KNOWN} {same} ORDER BY source, file")
    sql = f"FROM {_KNOWN} SEMI JOIN arrived USING (source, file) ORDER BY ALL"
    changed = [SeenFile(*row) for row in session.run(sql, arrived=arrived).fetchall()]
    sql = f"""FROM {_KNOWN} ANTI JOIN found USING (source, file)
              WHERE source IN (FROM whole) ORDER BY ALL"""
    gone = session.run(sql, whole=pa.table({"source": pa.array(whole, pa.int64())})).fetchall()
    return Changes(unchanged, arrived, changed, [SeenFile(*row) for row in gone])


def at_paths(session: Session, paths: Iterable[str]) -> list[SeenFile]:
    sql = f"""SELECT {", ".join(SeenFile._fields)} FROM images
              WHERE collection = $me AND path IN (FROM chosen)"""
    return [SeenFile(*row) for row in session.run(sql, chosen=_texts(paths)).fetchall()]


def uploaded(session: Session, files: Iterable[str]) -> dict[str, str]:
    """The path of each of these uploaded files that is an image."""
    sql = f"""SELECT file, path FROM images
              WHERE collection = $me AND source = {UPLOADS} AND file IN (FROM chosen)"""
    return dict(session.run(sql, chosen=_texts(files)).fetchall())


def sizes(session: Session, digests: Iterable[str]) -> dict[str, tuple[int, int]]:
    """The width and height of the content among `digests` that an image has."""
    sql = """SELECT DISTINCT digest, (width, height) FROM images
             WHERE collection = $me AND digest IN (FROM chosen)"""
    return dict(session.run(sql, chosen=_texts(digests)).fetchall())


def taken(session: Session, paths: Iterable[str]) -> set[str]:
    """Those of `paths` that images already have."""
    sql = "SELECT path FROM images WHERE collection = $me AND path IN (FROM chosen)"
    return {path for (path,) in session.run(sql, chosen=_texts(paths)).fetchall()}


def table(session: Session) -> pa.Table:
    """Every image with its category, in order of path."""
    # macOS stores accents decomposed, which would split a category into two that look the same.
    return session.table(
        """SELECT path, nfc_normalize(coalesce(category, folder)) AS category,
                  digest, width, height, source, file
           FROM (FROM images WHERE collection = $me)
           LEFT JOIN (FROM labels WHERE collection = $me) USING (path) ORDER BY path"""
    )


def put(session: Session, rows: Sequence[ImageRow]) -> None:
    """Add images, replacing any with the same path."""
    _delete(session, "images", (row.path for row in rows))
    session.insert("images", [row._asdict() for row in rows])
    session.mark_changed()


def drop(session: Session, paths: Iterable[str]) -> None:
    _delete(session, "images", paths)
    session.mark_changed()


def vacate(session: Session, moves: Mapping[str, str], shared: Iterable[str] = ()) -> None:
    """Drop the images at old paths, and hand their labels on. `shared` paths also keep theirs."""
    sql = "SELECT path, category FROM labels WHERE collection = $me AND path IN (FROM chosen)"
    carried = {moves[old]: to for old, to in session.run(sql, chosen=_texts(moves)).fetchall()}
    set_labels(session, dict.fromkeys(moves.keys() - shared) | carried)
    drop(session, moves)


def excluded(session: Session) -> list[SeenFile]:
    """The files of images that the user removed, which a rescan must not bring back."""
    sql = "SELECT * EXCLUDE collection FROM excluded WHERE collection = $me"
    return [SeenFile(*row) for row in session.run(sql).fetchall()]


def set_excluded(session: Session, files: Iterable[SeenFile]) -> None:
    session.run("DELETE FROM excluded WHERE collection = $me")
    columns = ("source", "file", "digest", "size", "modified")
    session.insert("excluded", [{name: getattr(it, name) for name in columns} for it in files])


def set_labels(session: Session, categories: Mapping[str, str | None]) -> None:
    """Label images by path. `None` takes a label away."""
    _delete(session, "labels", categories)
    given = [{"path": path, "category": to} for path, to in categories.items() if to is not None]
    session.insert("labels", given)
    session.mark_changed()


def skipped(session: Session) -> list[tuple[str, str]]:
    sql = "SELECT path, reason FROM skipped WHERE collection = $me ORDER BY path"
    return session.run(sql).fetchall()


def set_skipped(session: Session, rows: Iterable[tuple[str, str]]) -> None:
    session.run("DELETE FROM skipped WHERE collection = $me")
    session.insert("skipped", [{"path": path, "reason": reason} for path, reason in rows])
