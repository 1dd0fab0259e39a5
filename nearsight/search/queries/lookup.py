"""Find a query's picture in the collection, or else its pixels."""

import os
from pathlib import Path

from nearsight.engine.signature import Signature
from nearsight.errors import NearsightError
from nearsight.files import names
from nearsight.files.content import digest_of, read_file
from nearsight.files.pictures import ImageSource
from nearsight.loading.snapshot import Image, Snapshot
from nearsight.pairs import Comparable
from nearsight.search.results import Hit

PictureQuery = Comparable | Image | Hit


def own_position(snapshot: Snapshot, query: PictureQuery) -> int | None:
    """Find a query by its content or, if it names no file, by its path in the collection."""
    query = query.image if isinstance(query, Hit) else query
    if isinstance(query, Image):
        digest, file = query.digest, query.file
    elif isinstance(query, bytes):
        digest, file = digest_of(query), None
    elif isinstance(query, str | os.PathLike):
        if (file := _file_at(query)) is None:
            return snapshot.find(Path(query).as_posix())
        if file.stat().st_size > names.FILE_BYTES_LIMIT:
            raise NearsightError(f"{file}: {names.TOO_LARGE}")
        digest = digest_of(read_file(file))
    else:
        return None
    copies = snapshot.with_digest(digest).tolist()
    files = [image.file for image in snapshot.images(copies)]
    return copies[files.index(file) if file in files else 0] if copies else None


def picture_source(snapshot: Snapshot, query: PictureQuery) -> ImageSource:
    """Something to read the query's pixels from."""
    if isinstance(query, Signature):
        raise NearsightError("This needs a picture, and a signature has no pixels.")
    if isinstance(query, str | os.PathLike) and _file_at(query) is None:
        position = own_position(snapshot, query)
        return query if position is None else snapshot.images([position])[0]
    return query


def _file_at(typed: str | os.PathLike[str]) -> Path | None:
    path = names.on_disk(Path(typed))
    return path.resolve() if os.path.isfile(path) else None  # noqa: PTH113  It never raises.
