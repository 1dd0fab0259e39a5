"""A box drawn on a picture, and what it holds."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from nearsight.engine.arrays import Pixels
from nearsight.engine.checks import checked_array
from nearsight.engine.segmentation.bounds import Place
from nearsight.errors import NearsightError
from nearsight.files.pictures import PICTURE_PIXELS, read_picture
from nearsight.loading.snapshot import Snapshot
from nearsight.search.queries.lookup import PictureQuery, picture_source


@dataclass(frozen=True)
class Box:
    """One part of a picture, as a query.

    Beside a box, a whole picture stands for the part of it that the first box matches. So a
    result can be given as a further example, wanted or not.

    Attributes:
        picture: A picture, or an image from the collection.
        bounds: X, Y, width and height, in pixels of the upright original.

    Example:
        >>> photos.search([ns.Box("cat.jpg", (40, 30, 200, 150)), "cats/0.png"])
    """

    picture: PictureQuery
    bounds: Sequence[float]

    def __post_init__(self) -> None:
        numbers = checked_array(self.bounds, "box's numbers")
        if numbers.shape != (4,) or numbers[2:].min() <= 0:
            raise NearsightError(
                "A box is X, Y, width and height, and the last two must be positive."
            )
        vars(self).update(bounds=tuple(numbers.tolist()))


class Content(NamedTuple):
    picture: Pixels
    crop: Pixels
    place: Place


def content_of(snapshot: Snapshot, box: Box, max_pixels: int = PICTURE_PIXELS) -> Content:
    picture = read_picture(picture_source(snapshot, box.picture), max_pixels)
    x, y, w, h = box.bounds
    (width, height), (rows, columns, _) = picture.size, picture.rgb.shape
    left, right = (np.clip([x, x + w], 0, width) / width).tolist()
    top, bottom = (np.clip([y, y + h], 0, height) / height).tolist()
    if (right - left) * (bottom - top) <= 0:
        raise NearsightError(f"The box lies outside the picture, which is {width}×{height} pixels.")
    crop = picture.rgb[
        int(top * rows) : math.ceil(bottom * rows), int(left * columns) : math.ceil(right * columns)
    ]
    place = left, top, right - left, bottom - top
    return Content(picture.rgb, np.ascontiguousarray(crop), place)
