"""What every explanation of a pair can say, whatever its measure."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import numpy as np

from nearsight.engine.arrays import Floats, Indices
from nearsight.engine.batch import Batch
from nearsight.engine.checks import checked_count
from nearsight.engine.probes import PROBE_SETS, probe_set
from nearsight.engine.settings import MODEL_PROBES, ResolvedSettings
from nearsight.engine.threads import spread
from nearsight.engine.tolerance.graph import SLACK
from nearsight.errors import NearsightError
from nearsight.explanation import wording
from nearsight.explanation.side import Side
from nearsight.explanation.terms import Members, Term, neighbourhoods, with_remainder
from nearsight.pairs import settle_pair

_ALIKE_COLOURS = 10.0  # In CIELAB. Nearer colours pass for shades of one.
_MOST_TERMS = 1000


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
        example: Which of a search's examples `left` is, counted from 0.

    Example:
        >>> why = ns.explain("cat.jpg", "dog.jpg")
        >>> print(why.distance, why.summary(), why.account())
    """

    left: Side
    right: Side
    settings: ResolvedSettings
    distance: float
    example: int = field(default=0, kw_only=True)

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

    def summary(self) -> str:
        """A plain sentence or two on what this pair has in common."""
        probes, matched = self.settings.probes, self.matched
        left, right = (self._area(at, matched[at]) for at in (0, 1))
        # A list of probes may be blind to much that a person sees.
        lead = "These" if probes in (None, *PROBE_SETS) else "As far as these probes see, the"
        if not (left or right):
            return f"{lead} two have no parts that are near enough to count as alike."
        told = (
            f"{lead} two have {wording.amount(min(left, right))} in common: "
            f"{wording.percent(left)} of the query and {wording.percent(right)} of the result"
        )
        if probes in MODEL_PROBES:
            return f"{told} show the same kind of thing."
        colours = " and ".join(wording.common_colours(self.sides, matched))
        return f"{told} look alike" + (f", largely in {colours}." if colours else ".")

    def _area(self, side: int, parts: Indices) -> float:
        return float(self.sides[side].signature.weights[parts].sum())

    def terms(self, most: int = 5) -> list[Term]:
        """The `most` main things in common and their remainder, then the same for differences.

        If the distance is a sum, their contributions add up to it.
        """
        most = checked_count(most, "The number of terms", _MOST_TERMS)
        return [*self._terms(True, most), *self._terms(False, most)]

    def _terms(self, alike: bool, most: int) -> list[Term]:
        """Each term is the largest part that is left, with those that look like it."""
        (x, y), count = batches(*self.sides, self.settings), len(self.left.signature)
        rows = np.vstack([x.stack.rows[x.places], y.stack.rows[y.places]])
        areas = np.concatenate([side.signature.weights for side in self.sides])
        matched = np.isin(np.arange(len(rows)), np.r_[self.matched[0], self.matched[1] + count])
        order = np.argsort(-areas, kind="stable")
        costs = None if self.costs is None else np.concatenate(self.costs)
        terms = []
        for group in neighbourhoods(rows, order[matched[order] == alike], self._reach):
            members = group[group < count], group[group >= count] - count
            cost = None if costs is None else float(costs[group].sum())
            terms.append(Term(*members, alike, cost, self._note(members, alike)))
        # A group whose look-alikes have all gone to earlier ones makes no pair, so it comes last.
        terms.sort(key=lambda it: alike and not (len(it.left) and len(it.right)))
        return with_remainder(terms, most)

    def _note(self, members: Members, alike: bool) -> str:
        left, right = (wording.percent(self._area(at, members[at])) for at in (0, 1))
        if len(members[0]) and len(members[1]):
            return f"This is {left} of the query, and looks like {right} of the result."
        share, own, other = (
            (left, *wording.SIDES) if len(members[0]) else (right, "result", "query")
        )
        there = "is matched in" if alike else "has no look-alike in"
        return f"This {share} of the {own} {there} the {other}."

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
    def _reach(self) -> float:
        """How far apart look-alikes may be: ε, or else the probes' usual ε."""
        settings, reach = self.settings, self.settings.epsilon
        if reach is None and settings.probes:
            reach = probe_set(settings.probes).epsilon
        elif reach is None:  # Plain arrays have no scale but this pair's own.
            reach = _ALIKE_COLOURS if settings.colours else self.distance
        return reach * (1 + SLACK)

    @property
    def counterparts(self) -> tuple[Indices, Indices]:
        """The parts of each image within ε of a part of the other: those in a shared class."""
        left, right = (np.flatnonzero(gaps <= self._reach) for gaps in self.gaps)
        return left, right

    @property
    def matched(self) -> tuple[Indices, Indices]:
        """The parts of each image that make the two alike."""
        return self.counterparts

    def _at(self, epsilon: float) -> ResolvedSettings:
        """These settings at another ε. The rounding keeps its proportion to ε."""
        old, rounding = self.settings.epsilon, self.settings.rounding
        rounding = rounding * epsilon / old if old and rounding is not None else None
        changed = replace(self.settings, epsilon=epsilon, rounding=rounding, exact=False)
        return settle_pair(self.left.signature, self.right.signature, settings=changed)

    def at(self, epsilon: float) -> Self:
        """The same pair's explanation at another `epsilon`."""
        return replace(self.of(self.left, self.right, self._at(epsilon)), example=self.example)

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
            rows = rows @ np.linalg.svd(rows, full_matrices=False)[2][:2].T
        flat = np.pad(rows, ((0, 0), (0, 2 - rows.shape[1])))
        return flat[: len(self.left.signature)], flat[len(self.left.signature) :]


def batches(left: Side, right: Side, settings: ResolvedSettings) -> tuple[Batch, Batch]:
    return Batch.of([left.signature], settings), Batch.of([right.signature], settings)


def distance_between(x: Batch, y: Batch) -> float:
    return float(y.distances(x[0], np.array([0]))[0, 0])
