"""One image of a pair that is being explained."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from nearsight.engine.arrays import Floats, PartMap, Pixels
from nearsight.engine.pipeline import cut, describe, reading
from nearsight.engine.segmentation.regions import stretch
from nearsight.engine.settings import ResolvedSettings
from nearsight.engine.signature import Signature


@dataclass(frozen=True, eq=False)
class Side:
    """One image of a pair. `labels` gives each pixel of `picture` its row of the signature.

    A pixel that is in no part has -1. Both are `None` if only a signature was given.
    """

    signature: Signature
    picture: Pixels | None = None
    labels: PartMap | None = None

    @classmethod
    def of(cls, picture: Pixels, settings: ResolvedSettings) -> "Side":
        """Cut and describe a picture."""
        recipe = reading(settings).recipe
        parts = cut(picture, recipe)
        signature = Signature.from_table(describe(parts, recipe), settings)
        return cls(signature, picture, stretch(parts.labels, *picture.shape[:2]))

    @cached_property
    def centres(self) -> Floats:
        """Each part's centre of mass as (x, y), in pixels of `picture`."""
        if self.labels is None:
            return np.empty((0, 2))
        inside, count = self.labels >= 0, len(self.signature)
        labels = self.labels[inside]
        sums = [np.bincount(labels, axis, count) for axis in np.nonzero(inside)]
        return (
            np.column_stack(sums[::-1]) / np.maximum(np.bincount(labels, None, count), 1)[:, None]
        )
