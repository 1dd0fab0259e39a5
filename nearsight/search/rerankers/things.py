"""What a query shows, for the check of geometry: its keypoints and its grey pixels."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from nearsight.engine.arrays import Pixels
from nearsight.engine.keypoints.detection import (
    QUERY_PIXELS,
    QUERY_POINTS,
    find_keypoints,
    to_grey,
)
from nearsight.engine.keypoints.points import Keypoints
from nearsight.engine.signature import Signature
from nearsight.errors import NearsightError
from nearsight.files.pictures import PICTURE_PIXELS, read_picture
from nearsight.loading.kinds import KEYPOINTS
from nearsight.loading.snapshot import Image, Snapshot
from nearsight.loading.tables import Tables
from nearsight.search.queries import Box, Query, Words
from nearsight.search.queries.boxes.box import content_of
from nearsight.search.queries.lookup import PictureQuery, own_position, picture_source

_MOST_FOR_A_BOX = 16_000_000  # A picture is read with up to so many pixels, to cut a box from.


@dataclass(frozen=True, eq=False)
class Thing:
    """`grey` is `None` for a stored picture that has neither a thumbnail nor its original."""

    keypoints: Keypoints
    grey: Pixels | None
    digest: str | None = None  # If it is a whole picture of the collection.

    @classmethod
    def of(cls, rgb: Pixels) -> "Thing":
        """A picture from outside, which is described more richly than those that are stored."""
        keypoints = find_keypoints(rgb, QUERY_PIXELS, QUERY_POINTS)
        return cls(keypoints, to_grey(rgb, PICTURE_PIXELS))


def stored_grey(snapshot: Snapshot, image: Image) -> Pixels | None:
    try:
        return to_grey(read_picture(image.thumbnail(snapshot.store)).rgb, PICTURE_PIXELS)
    except NearsightError:
        return None


def whole_thing(snapshot: Snapshot, query: PictureQuery, tables: Tables | None = None) -> Thing:
    """A picture of the collection is taken as it is stored. `tables` spare looking that up."""
    if (position := own_position(snapshot, query)) is None:
        return Thing.of(read_picture(picture_source(snapshot, query)).rgb)
    [image] = snapshot.images([position])
    grey = stored_grey(snapshot, image)
    if tables and tables.ids[position] >= 0:
        keypoints = Keypoints.unpacked(tables.read(np.array([position]))[0])
    elif (stored := snapshot.stored(image, KEYPOINTS)) is not None:
        keypoints = Keypoints.unpacked(stored)
    else:
        keypoints = find_keypoints(np.zeros((1, 1), np.uint8) if grey is None else grey)
    return Thing(keypoints, grey, image.digest)


def boxed_thing(snapshot: Snapshot, box: Box) -> Thing:
    """A small box is cut from a larger copy of the picture, so that it has all its detail."""
    content = content_of(snapshot, box)
    # A picture that was shrunk has over a quarter of the pixels that it was allowed.
    shrunk, share = 4 * content.picture[..., 0].size > PICTURE_PIXELS, math.prod(content.place[2:])
    if shrunk and (wanted := min(2 * QUERY_PIXELS / share, _MOST_FOR_A_BOX)) > PICTURE_PIXELS:
        content = content_of(snapshot, box, round(wanted))
    return Thing.of(content.crop)


def thing_of(snapshot: Snapshot, query: Query, tables: Tables | None = None) -> Thing | None:
    """`None` for a query that has no pixels, such as words or a signature."""
    if isinstance(query, Box):
        return boxed_thing(snapshot, query)
    return None if isinstance(query, Signature | Words) else whole_thing(snapshot, query, tables)


def usable(query: Query, among: Sequence[Query]) -> bool:
    """Beside a box, a whole picture stands for a part of itself, which geometry does not know."""
    return isinstance(query, Box) or not any(isinstance(it, Box) for it in among)
