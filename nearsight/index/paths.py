"""The paths by which users know images. No two images of a collection share one."""

import posixpath
from collections.abc import Iterable, Mapping, Sequence
from itertools import count

from nearsight.index_store import images
from nearsight.index_store.collections import Session
from nearsight.index_store.images import UPLOADS, FileRow, Source

_UPLOADS = Source(UPLOADS, "uploads", False, "")


def numbered(name: str, number: int) -> str:
    return f"{name or 'root'}{f' ({number})' if number > 1 else ''}/"


def _path(row: FileRow, sources: Mapping[int, Source], number: int = 0) -> str:
    source = sources[row.source]
    return (numbered(source.root.name, number) if number else "") + source.prefix + row.file


def with_paths(
    session: Session, rows: Sequence[FileRow], promised: Iterable[str] = ()
) -> list[FileRow]:
    """Give rows their folders and, where they have none, paths that are not `promised` either.

    A path that is taken gets its own source's name in front.
    """
    sources = {it.source: it for it in [_UPLOADS, *images.sources(session)]}
    paths = {at: row.path for at, row in enumerate(rows) if row.path}
    paths |= {at: _path(row, sources) for at, row in enumerate(rows) if row.removed}
    taken = {*promised, *(row.path for row in rows if not row.removed)}
    for number in count():
        wanted = {at: _path(row, sources, number) for at, row in enumerate(rows) if at not in paths}
        if not wanted:
            break
        taken |= images.taken(session, wanted.values())
        for at, path in wanted.items():
            if path not in taken:
                paths[at] = path
                taken.add(path)
    return [
        row._replace(path=paths[at], folder=posixpath.dirname(_path(row, sources)))
        for at, row in enumerate(rows)
    ]


def place(session: Session, rows: Sequence[FileRow]) -> None:
    """Save rows that have new places. Those with no path get one, perhaps another's old one."""
    if rows:
        images.delete(session, (row.id for row in rows))
        images.insert(session, with_paths(session, rows))
