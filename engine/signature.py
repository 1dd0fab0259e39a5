"""A signature (paper 1, §3): a weighted set of points that describes one image."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from nearsight.engine.arrays import Array, Floats
from nearsight.engine.checks import checked_array, checked_rows
from nearsight.engine.pipeline import reading
from nearsight.engine.settings import ResolvedSettings, Settings
from nearsight.errors import NearsightError


@dataclass(frozen=True, eq=False, init=False)
class Signature:
    """A weighted set of points that describes one image: one point for each of its parts.

    Attributes:
        features: The points, shaped (n, d) and already scaled.
        weights: Each point's share of the picture, shaped (n,). They are made to sum to 1.
        settings: How it was made from a picture, or `None` for plain arrays.

    Example:
        >>> ns.Signature([[0.0], [1.0]], [1, 3]).weights
        array([0.25, 0.75])
    """

    features: Floats
    weights: Floats
    settings: Settings | None

    def __init__(self, features: ArrayLike, weights: ArrayLike, settings: Settings | None = None):
        rows, shares = checked_rows(features), checked_array(weights, "weights")
        if shares.shape != (len(rows),):
            raise NearsightError(f"The weights must have shape ({len(rows)},), not {shares.shape}.")
        if shares.min() < 0 or not shares.any():
            raise NearsightError("The weights must not be negative, nor all zero.")
        shares /= math.fsum(shares)  # Unlike a plain sum, the same in any order.
        rows.flags.writeable = shares.flags.writeable = False
        vars(self).update(features=rows, weights=shares, settings=settings)

    @classmethod
    def from_table(cls, table: Array, settings: ResolvedSettings) -> "Signature":
        """The signature in a stored table of unscaled probe values and areas."""
        features, areas, _ = reading(settings).points(table, np.array([0, len(table)]))
        origin = Settings(
            settings.measure, settings.probes, None, None, settings.tile, settings.colours
        )
        return cls(features, areas, origin)

    def __len__(self) -> int:
        return len(self.weights)

    def __repr__(self) -> str:
        origin = f", probes={self.settings.probes!r}" if self.settings else ""
        return f"<Signature of {len(self)} parts, {self.features.shape[1]} features each{origin}>"
