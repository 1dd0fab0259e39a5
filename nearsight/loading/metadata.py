"""Read the metadata of images that were indexed without it, from their originals."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from nearsight.errors import NearsightError
from nearsight.files import names
from nearsight.files.content import digest_of, read_file
from nearsight.files.metadata.reading import metadata_of, read_metadata
from nearsight.files.values.names import Value
from nearsight.index_store import images, metadata
from nearsight.index_store.collections import CollectionStore
from nearsight.index_store.images import FileRow
from nearsight.progress import Progress, Reporter

_AT_A_TIME = 2000
# Files that are there but have changed, so that each filter does not read them again.
_changed: set[tuple[object, ...]] = set()


def is_untouched(row: FileRow, status: os.stat_result) -> bool:
    """Whether a rescan would pass over the file as unchanged."""
    same = (row.size, row.modified) == (status.st_size, status.st_mtime_ns)
    return same and row.changed in (None, status.st_ctime_ns)


def _state(row: FileRow, file: Path) -> tuple[object, ...]:
    status = file.stat()
    return row.digest, file, status.st_size, status.st_mtime_ns, status.st_ctime_ns


def read_original(row: FileRow, file: Path) -> dict[str, Value] | None:
    """Its fields, unless it is away or has changed. Of an untouched file, little is read."""
    with suppress(OSError, NearsightError):
        if is_untouched(row, file.stat()):
            with file.open("rb") as opened:
                return read_metadata(opened)
        state = _state(row, file)
        with suppress(NearsightError):
            if state not in _changed and digest_of(content := read_file(file)) == row.digest:
                return metadata_of(content)
        _changed.add(state)
    return None


def _unread(store: CollectionStore) -> Iterator[list[tuple[FileRow, Path]]]:
    """Some at a time. A source that is unplugged is passed over whole."""
    with store.session() as session:
        sources = [images.uploads(store), *images.sources(session)]
    for source in (it for it in sources if os.access(names.on_disk(it.root), os.F_OK)):
        after = ""
        while True:
            with store.session() as session:
                rows = metadata.unread(session, source.source, after, _AT_A_TIME)
            yield [(row, names.on_disk(source.root / row.file)) for row in rows]
            if len(rows) < _AT_A_TIME:
                break
            after = rows[-1].file


def _count_unread(store: CollectionStore) -> int:
    with store.session() as session:
        return len(metadata.unread_ids(session))


def can_read_more(store: CollectionStore) -> bool:
    for some in _unread(store) if _count_unread(store) else ():
        for row, file in some:
            with suppress(OSError):
                if os.access(file, os.R_OK) and _state(row, file) not in _changed:
                    return True
    return False


def read_lacking(store: CollectionStore, progress: Reporter) -> None:
    """It needs no lock: what it stores is known by content."""
    total, done = _count_unread(store), 0
    for some in _unread(store) if total else ():
        found = {}
        for row, file in some:
            if (fields := read_original(row, file)) is not None:
                found[row.digest] = fields
            progress(Progress("Reading dates and titles", min(done := done + 1, total), total))
        if found:
            with store.session(write=True) as session:
                metadata.write(session, found)
