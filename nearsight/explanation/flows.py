"""A distance that is the cost of a matching."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from nearsight.engine.arrays import Floats, Indices
from nearsight.engine.explanation.flows import Flow, pair_flows
from nearsight.engine.settings import ResolvedSettings
from nearsight.explanation import wording
from nearsight.explanation.base import Explanation, batches, distance_between
from nearsight.explanation.side import Side
from nearsight.explanation.terms import Term, with_remainder


@dataclass(frozen=True, eq=False)
class FlowExplanation(Explanation):
    """The explanation of EMD and IRM.

    Attributes:
        flows: The matches, heaviest first. Their contributions add up to `distance`.

    Example:
        >>> ns.explain("cat.jpg", "dog.jpg", measure="emd").flows[0].amount
    """

    flows: list[Flow]

    @classmethod
    def of(cls, left: Side, right: Side, settings: ResolvedSettings) -> Self:
        x, y = batches(left, right, settings)
        flows = pair_flows(x, y, (left.signature.weights, right.signature.weights))
        return cls(left, right, settings, distance_between(x, y), flows)

    @cached_property
    def costs(self) -> tuple[Floats, Floats]:
        """A flow's two ends share its contribution equally."""
        left, right = (np.zeros(len(side.signature)) for side in self.sides)
        for flow in self.flows:
            left[flow.left] += flow.contribution / 2
            right[flow.right] += flow.contribution / 2
        return left, right

    @property
    def matched(self) -> tuple[Indices, Indices]:
        """The parts that are matched to a look-alike. The others had to make do with less."""
        reach = self._reach
        close = np.array([it[:2] for it in self.flows if it.distance <= reach], int).reshape(-1, 2)
        return np.unique(close[:, 0]), np.unique(close[:, 1])

    def _terms(self, alike: bool, most: int) -> list[Term]:
        """Close matches come by their area, and poor ones by their cost."""
        reach = self._reach
        flows = [it for it in self.flows if (it.distance <= reach) == alike]
        flows.sort(key=lambda it: -(it.amount if alike else it.contribution))
        verdict = "They look alike" if alike else "They differ, but all area must go somewhere"
        terms = [
            Term(
                np.array([it.left]),
                np.array([it.right]),
                alike,
                it.contribution,
                f"{verdict}: {it.amount:.1%} of the area is matched here, {it.distance:.2f} apart.",
            )
            for it in flows
        ]
        return with_remainder(terms, most)

    def account(self) -> str:
        if self.distance == 0:
            return super().account()
        far = [flow for flow in self.flows if flow.distance > self.distance]
        return (
            "It matches all of one picture's area to the other's, and pays for how different each "
            "match looks: a near miss costs little. The matches that are worse than average have "
            f"{sum(flow.amount for flow in far):.0%} of the area, and make "
            f"{sum(flow.contribution for flow in far) / self.distance:.0%} of the distance."
        )

    def treatment(self, side: int, part: int) -> str:
        flows = [flow for flow in self.flows if flow[side] == part]
        moved = sum(it.contribution for it in flows) / (sum(it.amount for it in flows) or 1)
        return (
            f"It counts by its area, all of which must be matched. Its matches are {moved:.2f} "
            f"away, against {self.distance:.2f} on average."
        )


@dataclass(frozen=True, eq=False)
class BoxExplanation(FlowExplanation):
    """The explanation of a box that was found by its look. `left` is what the box holds.

    Example:
        >>> photos.explain("cat.jpg", "dog.jpg", box=(40, 30, 200, 150)).summary()
    """

    @property
    def matched(self) -> tuple[Indices, Indices]:
        """The box's parts, and those of the other image that they went to."""
        left, right = np.array([it[:2] for it in self.flows]).T
        return np.unique(left), np.unique(right)

    def summary(self) -> str:
        reach, received = self._reach, np.zeros(len(self.right.signature))
        for flow in self.flows:
            received[flow.right] += flow.amount
        close = sum(it.amount for it in self.flows if it.distance <= reach) / received.sum()
        where = (
            "in" if self.right.labels is None else f"{wording.place_of(self.right, received)} of"
        )
        alike = wording.percent(close) if close else "none"
        return f"Your box fits best {where} the result, where {alike} of the box has a look-alike."

    def account(self) -> str:
        return (
            "It matches all that the box holds to the part of the result that suits it best, and "
            "pays for how different each match looks. The rest of the result costs nothing."
        )
