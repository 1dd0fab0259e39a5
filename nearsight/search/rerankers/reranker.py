"""What a reranker is given, and what it must provide."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

from nearsight.engine.arrays import Array, Indices, Mask
from nearsight.engine.ranking import Measured
from nearsight.loading.view import View
from nearsight.search.queries.kind import Example, Place


@dataclass(frozen=True)
class Proposal:
    """What a reranker has found out about an image, apart from the measure."""

    strength: float  # Higher is better.
    verified: bool = False
    place: Place | None = None


Proposer = Callable[[View, Sequence[Example], Sequence[Example], Indices], Mapping[int, Proposal]]


@dataclass(frozen=True)
class Ranking:
    """Measured images, best first. The rows of `measured` start with the `wanted` examples."""

    positions: Indices
    measured: Measured
    contents: Array  # The last tie-break.
    own: Mask  # Which of them are wanted examples themselves.
    wanted: int
    like: Sequence[Example]
    unlike: Sequence[Example]
    proposals: Mapping[int, Proposal]  # By position. All of them are among the measured.

    def in_order(self, order: Indices) -> "Ranking":
        return replace(
            self,
            positions=self.positions[order],
            measured=self.measured.at(order),
            contents=self.contents[order],
            own=self.own[order],
        )


@dataclass(frozen=True)
class Reranker:
    """A way to re-order results. It may look at other images, but never at labels.

    Attributes:
        name: What `rerank` calls it.
        summary: A sentence on what it does.
        depth: Given the number of candidates, how many of the best it needs measured.
        reorder: Gives the new order, as places in the ranking.
        caveat: Why the result is then not exact, or "" if it still is.
        propose: Finds candidates of its own, given the wanted and unwanted examples and the
            allowed images.
    """

    name: str
    summary: str
    depth: Callable[[View, int], int]
    reorder: Callable[[View, Ranking], Indices]
    caveat: str = ""
    propose: Proposer | None = None
