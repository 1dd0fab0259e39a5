"""How much of each image lies around each part of a pair, and what that adds to its distance."""

from typing import NamedTuple

import numpy as np

from nearsight.engine.arrays import Floats
from nearsight.engine.batch import Batch


class Imbalances(NamedTuple):
    """For each part of one image, how much of its `own` image and of the `other` lies around it."""

    own: Floats
    other: Floats
    contributions: Floats


def pair_imbalances(
    left: Batch, right: Batch, weights: tuple[Floats, Floats]
) -> tuple[Imbalances, Imbalances]:
    """Each side's terms of a distance that is a sum over points."""
    point_terms = left.settings.method.point_terms
    assert point_terms

    def of(side: Batch, facing: Batch, areas: Floats) -> Imbalances:
        x, places = side[0], side.places
        own, other, terms = point_terms(x, facing[0], side.settings.epsilon or 0.0)
        shares = areas / np.where(x.mass > 0, x.mass, 1)[places]  # Among parts that were merged.
        return Imbalances(own[places], other[places], terms[places] * shares)

    return of(left, right, weights[0]), of(right, left, weights[1])
