"""A distance that is the cost of a matching."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from nearsight.engine.arrays import Floats
from nearsight.engine.explanation.flows import Flow, pair_flows
from nearsight.engine.settings import ResolvedSettings
from nearsight.explanation.base import Explanation, batches, distance_between
from nearsight.explanation.side import Side


@dataclass(frozen=True, eq=False)
class FlowExplanation(Explanation):
    """The explanation of EMD, IRM and a box.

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
