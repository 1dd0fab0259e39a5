"""Two related pictures, and where they differ."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from nearsight.engine.arrays import Floats, Mask, Pixels
from nearsight.errors import NearsightError
from nearsight.files.pictures import read_picture
from nearsight.index_store.collections import CollectionStore
from nearsight.loading.snapshot import Image

_PIXELS = 1_200_000  # Enough to read a page's print.


@dataclass(frozen=True, eq=False)
class RelatedSide:
    """How one picture of a related pair differs from the other.

    Attributes:
        picture: Its RGB pixels.
        shared: Which of them the other picture shows too.
        changed: Which of those differ, apart from any change of tone or light.
    """

    picture: Pixels
    shared: Mask
    changed: Mask


@dataclass(frozen=True)
class Related:
    """Two pictures that are no true copies, but of which one seems to be made from the other.

    Attributes:
        images: The two. The second is the edited one, as far as that can be told.
        relation: What was done, such as "mirrored" or "cropped, grey". Or else what they are:
            "burst", "same form" or "almost the same".

    Example:
        >>> [(it.paths, it.relation) for it in photos.related()]
    """

    images: tuple[Image, Image]
    relation: str
    _placement: Floats = field(repr=False, compare=False)
    _store: CollectionStore = field(repr=False, compare=False)

    @property
    def paths(self) -> list[str]:
        """Those of the two images."""
        return [it.path for it in self.images]

    def to_dict(self) -> dict[str, Any]:
        """Plain data, as `nearsight duplicates --related --json` prints it."""
        return {"paths": self.paths, "relation": self.relation}

    def differences(self) -> tuple[RelatedSide, RelatedSide]:
        """One for each image: from its original or, while that is away, from its thumbnail."""
        from nearsight.engine.copies.changes import Changes, refined  # OpenCV is slow to import.

        first, second = map(self._pixels, self.images)
        there = refined(first, second, self._placement)
        back = np.linalg.inv(there).astype(float)
        one, other = Changes.of(second, first, back), Changes.of(first, second, there)
        return RelatedSide(first, one.overlap, one.changed), RelatedSide(
            second, other.overlap, other.changed
        )

    def _pixels(self, image: Image) -> Pixels:
        try:
            return read_picture(image.content(), _PIXELS).rgb
        except NearsightError:
            return read_picture(image.thumbnail(self._store)).rgb
