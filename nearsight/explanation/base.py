"""What every explanation of a pair can say, whatever its measure."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from nearsight.engine.arrays import Floats, Indices
from nearsight.engine.batch import Batch
from nearsight.engine.settings import ResolvedSettings
from nearsight.engine.threads import spread
from nearsight.engine.tolerance.graph import SLACK
from nearsight.errors import NearsightError
from nearsight.explanation.side import Side
from nearsight.pairs import settle_pair


@dataclass(frozen=True, eq=False)
class Explanation:
    """A pair's distance, with the parts that were compared.

    A measure whose distance is a sum has a kind of its own, which holds the terms:
    `ClassExplanation`, `FlowExplanation` or `ImbalanceExplanation`.

    Attributes:
        left: The query, with its signature, pixels and parts.
        right: The other image.
        settings: How they were compared.
        distance: Lower is nearer.

    Example:
        >>> why = ns.explain("cat.jpg", "dog.jpg")
        >>> print(why.distance, why.account())
    """

    left: Side
    right: Side
    settings: ResolvedSettings
    distance: float

    @classmethod
    def of(cls, left: Side, right: Side, settings: ResolvedSettings) -> Self:
        """Measure the pair, and keep what this kind of explanation is made of."""
        return cls(left, right, settings, distance_between(*batches(left, right, settings)))

    @property
    def sides(self) -> tuple[Side, Side]:
        """`left` and `right`."""
        return self.left, self.right

    @property
    def costs(self) -> tuple[Floats, Floats] | None:
        """What each part of each image adds to the distance, or `None` if it is not itemised."""
        return None

    def account(self) -> str:
        """A few sentences on where the distance comes from."""
        return self.settings.method.summary

    def treatment(self, side: int, part: int) -> str:
        """Why row `part` of the left (`side` 0) or right (1) signature adds what it does."""
        return self.settings.method.summary

    @property
    def burdens(self) -> tuple[Floats, Floats] | None:
        """Each part's share of the distance over its share of the area. The average is 1."""
        if self.costs is None:
            return None
        left, right = (
            2 * costs / np.maximum(side.signature.weights * self.distance, 1e-300)
            for side, costs in zip(self.sides, self.costs, strict=True)
        )
        return left, right

    @cached_property
    def gaps(self) -> tuple[Floats, Floats]:
        """How far each part of each image is from the nearest part of the other."""
        from scipy.spatial import KDTree

        x, y = batches(*self.sides, self.settings)
        left, right = (
            KDTree(b.stack.rows).query(a.stack.rows)[0][a.places] for a, b in ((x, y), (y, x))
        )
        return left, right

    @property
    def counterparts(self) -> tuple[Indices, Indices]:
        """The parts of each image within ε of a part of the other: those in a shared class."""
        reach = (self.settings.epsilon or 0.0) * (1 + SLACK)
        return np.flatnonzero(self.gaps[0] <= reach), np.flatnonzero(self.gaps[1] <= reach)

    def _at(self, epsilon: float) -> ResolvedSettings:
        """These settings at another ε. The rounding keeps its proportion to ε."""
        old, rounding = self.settings.epsilon, self.settings.rounding
        rounding = rounding * epsilon / old if old and rounding is not None else None
        changed = replace(self.settings, epsilon=epsilon, rounding=rounding, exact=False)
        return settle_pair(self.left.signature, self.right.signature, settings=changed)

    def at(self, epsilon: float) -> Self:
        """The same pair's explanation at another `epsilon`."""
        return self.of(self.left, self.right, self._at(epsilon))

    def curve(self, epsilons: Iterable[float]) -> Floats:
        """A row of (ε, 1 − distance, its error) for each of `epsilons` (paper 2, Fig. 7)."""

        def point(epsilon: float) -> list[float]:
            pair = Batch.of([self.left.signature, self.right.signature], self._at(epsilon))
            [[distance, error]] = pair.distances(pair[0], np.array([1]))
            return [epsilon, 1 - distance, error]

        if not isinstance(epsilons, Iterable):
            raise NearsightError("A curve needs a list of ε values.")
        return np.array(spread(point, list(epsilons)))

    @cached_property
    def plane(self) -> tuple[Floats, Floats]:
        """Both images' parts on the two main axes of their joint feature space, (n, 2) each."""
        rows = np.vstack([self.left.signature.features, self.right.signature.features])
        if rows.shape[1] > 2:
            rows = rows - rows.mean(axis=0)
            rows = rows @ np.linalg.eigh(rows.T @ rows)[1][:, ::-1][:, :2]
        flat = np.pad(rows, ((0, 0), (0, 2 - rows.shape[1])))
        return flat[: len(self.left.signature)], flat[len(self.left.signature) :]


def batches(left: Side, right: Side, settings: ResolvedSettings) -> tuple[Batch, Batch]:
    return Batch.of([left.signature], settings), Batch.of([right.signature], settings)


def distance_between(x: Batch, y: Batch) -> float:
    return float(y.distances(x[0], np.array([0]))[0, 0])
