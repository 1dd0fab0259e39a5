"""A distance that comes from the regions that answer best to some words, or to a box."""

from dataclasses import dataclass

import numpy as np

from nearsight.engine.arrays import Floats, Indices
from nearsight.engine.matches import BOX_REACH, WORDS_REACH
from nearsight.explanation import wording
from nearsight.explanation.base import Explanation
from nearsight.explanation.terms import Term, with_remainder


@dataclass(frozen=True, eq=False)
class MatchExplanation(Explanation):
    """The explanation of words, and of a box under the subject probes.

    `left` has one point. For a box, its picture is what the box holds.

    Attributes:
        words: What was asked for, or `None` for a box.
        shares: How much of the match each region of `right` carries. They add up to 1.
        box: Where the match lies in `right`: X, Y, width and height, as shares of its sides.
        whole: The share that the whole picture has in the distance, beside the best regions.

    Example:
        >>> photos.explain(ns.Words("a cat"), "cat.jpg").shares.argmax()  # doctest: +SKIP
    """

    words: str | None
    shares: Floats
    box: tuple[float, float, float, float]
    whole: float

    @property
    def matched(self) -> tuple[Indices, Indices]:
        """The query's one point, and the regions of the other image that answer to it."""
        return np.array([0]), np.flatnonzero(self.shares)

    @property
    def _query(self) -> str:
        return "your box" if self.words is None else "your words"

    def summary(self) -> str:
        x, y, width, height = self.box
        where = f"{wording.place(x + width / 2, y + height / 2)} of the result"
        area = wording.percent(self._area(1, self.matched[1]))
        if self.distance > (BOX_REACH if self.words is None else WORDS_REACH):
            return f"Nothing in the result is much like {self._query}. The nearest lies {where}."
        return f"The best match for {self._query} lies {where}, and takes up {area} of it."

    def account(self) -> str:
        return (
            f"A pretrained model scores each region, and the whole picture, against {self._query}. "
            f"The best part counts for {1 - self.whole:.0%} and the whole for {self.whole:.0%}. "
            "A picture that has nothing to do with the query is about 1 away."
        )

    def treatment(self, side: int, part: int) -> str:
        if side == 0:
            return "The query is one point, which each region of the result is compared with."
        if not self.shares[part]:
            return f"It is no part of what matches {self._query}, and costs nothing."
        best = " It is the best of the regions." * bool(self.shares[part] == self.shares.max())
        return f"It carries {wording.percent(self.shares[part])} of the match.{best}"

    def _terms(self, alike: bool, most: int) -> list[Term]:
        """The rest of the image costs nothing, so there are no differences."""
        best = np.argsort(-self.shares, kind="stable")[: len(self.matched[1]) * alike]
        terms = [
            Term(np.array([0]), np.array([at]), True, None, self.treatment(1, at)) for at in best
        ]
        return with_remainder(terms, most)
