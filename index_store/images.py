"""A collection's sources, images, labels and skipped files."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa

from index_store.collections import Session, Shelf

UPLOADS = 0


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


def _paths(paths: Iterable[str]) -> pa.Table:
    return pa.table({"path": pa.array(list(paths), pa.string())})


def _delete(session: Session, table: str, paths: Iterable[str]) -> None:
    sql = f"DELETE FROM {table} WHERE collection = $me AND path IN (FROM chosen)"
    session.run(sql, chosen=_paths(paths))


def uploads(shelf: Shelf) -> Source:
    return Source(UPLOADS, str(shelf.uploads), False, "")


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


def taken(session: Session, paths: Iterable[str]) -> set[str]:
    """Those of `paths` that images already have."""
    sql = "SELECT path FROM images WHERE collection = $me AND path IN (FROM chosen)"
    return {path for (path,) in session.run(sql, chosen=_paths(paths)).fetchall()}


def table(session: Session) -> pa.Table:
    """Every image with its category, in order of path."""
    return session.table(
        """SELECT path, coalesce(category, folder) AS category, digest, width, height, source, file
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


def vacate(session: Session, moves: Mapping[str, str]) -> None:
    """Drop the images at old paths, and hand their labels to the new paths."""
    sql = "SELECT path, category FROM labels WHERE collection = $me AND path IN (FROM chosen)"
    carried = {moves[old]: to for old, to in session.run(sql, chosen=_paths(moves)).fetchall()}
    set_labels(session, dict.fromkeys(moves) | carried)
    drop(session, moves)


def excluded(session: Session) -> set[tuple[int, str]]:
    """The (source, file) of images that the user removed, which a rescan must not bring back."""
    return set(session.run("SELECT source, file FROM excluded WHERE collection = $me").fetchall())


def set_excluded(session: Session, files: Iterable[tuple[int, str]]) -> None:
    session.run("DELETE FROM excluded WHERE collection = $me")
    session.insert("excluded", [{"source": source, "file": file} for source, file in files])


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
