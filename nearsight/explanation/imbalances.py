"""A distance that is a sum over the parts of both images."""

from dataclasses import dataclass
from typing import Self

from nearsight.engine.arrays import Floats
from nearsight.engine.explanation.imbalances import Imbalances, pair_imbalances
from nearsight.engine.settings import ResolvedSettings
from nearsight.explanation.base import Explanation, batches, distance_between
from nearsight.explanation.side import Side


@dataclass(frozen=True, eq=False)
class ImbalanceExplanation(Explanation):
    """The explanation of soft tNM.

    Attributes:
        imbalances: The terms of each image's parts. Their contributions add up to `distance`.

    Example:
        >>> ns.explain("cat.jpg", "dog.jpg", measure="soft-tnm").imbalances[0].contributions
    """

    imbalances: tuple[Imbalances, Imbalances]

    @classmethod
    def of(cls, left: Side, right: Side, settings: ResolvedSettings) -> Self:
        x, y = batches(left, right, settings)
        terms = pair_imbalances(x, y, (left.signature.weights, right.signature.weights))
        return cls(left, right, settings, distance_between(x, y), terms)

    @property
    def costs(self) -> tuple[Floats, Floats]:
        """Each part has a term of its own."""
        return self.imbalances[0].contributions, self.imbalances[1].contributions

    def account(self) -> str:
        if self.distance == 0:
            return super().account()
        return (
            "Around each region, it weighs how much of each picture looks like it, and pays for "
            "the imbalance. The first picture's regions make "
            f"{self.costs[0].sum() / self.distance:.0%} of the distance."
        )

    def treatment(self, side: int, part: int) -> str:
        own, other, _ = self.imbalances[side]
        return (
            f"It looks like {own[part]:.0%} of its picture, and {other[part]:.0%} of the other, "
            "where each region counts by the square root of its area."
        )
