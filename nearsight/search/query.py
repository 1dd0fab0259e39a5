"""From whatever a user asks with to a signature, reusing a stored one where there is one."""

import os
from pathlib import Path
from typing import NamedTuple

import numpy as np

from nearsight.engine.pipeline import reading, unpack_regions
from nearsight.engine.segmentation.regions import stretch
from nearsight.engine.settings import Settings
from nearsight.engine.signature import Signature
from nearsight.errors import NearsightError
from nearsight.explanation.pair import Side
from nearsight.files import names
from nearsight.files.content import digest_of, read_file
from nearsight.files.pictures import ImageSource, read_picture
from nearsight.loading.kinds import REGION_MAPS
from nearsight.loading.snapshot import Image, Snapshot
from nearsight.loading.view import View
from nearsight.pairs import Comparable, signature_of

Query = Comparable | Image


class Example(NamedTuple):
    """`position` is the query's own place, if it is in the collection."""

    signature: Signature
    position: int | None


def own_position(snapshot: Snapshot, query: Query) -> int | None:
    """Find a query by its content or, if it names no file, by its path in the collection."""
    if isinstance(query, Image):
        digest, file = query.digest, query.file
    elif isinstance(query, bytes):
        digest, file = digest_of(query), None
    elif isinstance(query, str | os.PathLike):
        if not os.path.isfile(query):  # noqa: PTH113
            return snapshot.find(Path(query).as_posix())
        file = Path(query).resolve()
        if file.stat().st_size > names.FILE_BYTES_LIMIT:
            raise NearsightError(f"{file}: {names.TOO_LARGE}")
        digest = digest_of(read_file(file))
    else:
        return None
    copies = snapshot.with_digest(digest).tolist()
    files = [image.file for image in snapshot.images(copies)]
    return copies[files.index(file) if file in files else 0] if copies else None


def picture_source(snapshot: Snapshot, query: Query) -> ImageSource:
    """Something to read the query's pixels from."""
    if isinstance(query, Signature):
        raise NearsightError("This needs a picture, and a signature has no pixels.")
    if isinstance(query, str | os.PathLike) and not os.path.isfile(query):  # noqa: PTH113
        position = own_position(snapshot, query)
        return query if position is None else snapshot.images([position])[0].content()
    return query.content() if isinstance(query, Image) else query


def side(snapshot: Snapshot, query: Query, settings: Settings) -> Side:
    """A query with its parts, which are the stored ones if it is in the collection."""
    if isinstance(query, Signature):
        return Side(signature_of(query, settings))
    position, recipe = own_position(snapshot, query), reading(settings).recipe
    if position is not None and recipe.parts == "regions":
        [image] = snapshot.images([position])
        table, regions = (snapshot.stored(image, key) for key in (recipe.key, REGION_MAPS))
        if table is not None and regions is not None:
            try:
                picture = read_picture(picture_source(snapshot, query)).rgb
            except NearsightError:  # Its drive is unplugged, and only the look is needed.
                picture = read_picture(image.thumbnail(snapshot.store)).rgb
            labels = stretch(unpack_regions(regions), *picture.shape[:2])
            return Side(Signature.from_table(table, settings), picture, labels)
    return Side.of(read_picture(picture_source(snapshot, query)).rgb, settings)


def example(view: View, query: Query) -> Example:
    position = own_position(view.snapshot, query)
    if position is not None:
        [table] = view.tables(np.array([position]))
        return Example(Signature.from_table(table, view.settings), position)
    source = query.content() if isinstance(query, Image) else query
    return Example(signature_of(source, view.settings), None)
