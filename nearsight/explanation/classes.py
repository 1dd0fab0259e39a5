"""A distance that is a sum over tolerance classes."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from nearsight.engine.arrays import Floats
from nearsight.engine.explanation.classes import Classes, ToleranceClass, pair_classes
from nearsight.engine.settings import ResolvedSettings
from nearsight.explanation import wording
from nearsight.explanation.base import Explanation, batches
from nearsight.explanation.side import Side
from nearsight.explanation.terms import Term, covering, remainder

_CONSIDERED = 200  # The heaviest classes, of which the main ones are picked.


@dataclass(frozen=True, eq=False)
class ClassExplanation(Explanation):
    """The explanation of tNM and of the tile measures that are made of classes.

    Attributes:
        classes: The pair's tolerance classes. Their contributions add up to `distance`.

    Example:
        >>> ns.explain("cat.jpg", "dog.jpg", measure="tnm").classes[0].contribution
    """

    classes: Classes

    @classmethod
    def of(cls, left: Side, right: Side, settings: ResolvedSettings) -> Self:
        classes = pair_classes(*batches(left, right, settings))
        return cls(left, right, settings, min(float(classes.contributions.sum()), 1.0), classes)

    @property
    def near(self) -> bool:
        """Whether the two are near sets (paper 1, Definition 5)."""
        return self.classes.near

    @cached_property
    def costs(self) -> tuple[Floats, Floats]:
        """A class's parts share its contribution by area."""
        return self.classes.costs((self.left.signature.weights, self.right.signature.weights))

    def _terms(self, alike: bool, most: int) -> list[Term]:
        """The heaviest classes overlap, so those that cover most between them are picked."""
        classes, rest = self.classes, self.classes.shared == alike
        heaviest = np.flatnonzero(rest)[np.argsort(-classes.weights[rest], kind="stable")]
        listed = [classes[at] for at in heaviest[: max(_CONSIDERED, most)]]
        left, right = (
            side.signature.weights * (np.isin(np.arange(len(side.signature)), parts) == alike)
            for side, parts in zip(self.sides, self.matched, strict=True)
        )
        picked = covering([(it.left, it.right) for it in listed], (left, right), most)
        rest[heaviest[picked]] = False
        total = float(classes.contributions[rest].sum())
        return [
            *(self._term(listed[at]) for at in picked),
            *remainder(classes.parts_in(rest), alike, total, int(rest.sum())),
        ]

    def _term(self, group: ToleranceClass) -> Term:
        left, right = (
            f"{wording.counted(len(parts), self.settings.method.parts)} "
            f"({wording.percent(self._area(side, parts))})"
            for side, parts in enumerate((group.left, group.right))
        )
        if group.ratio:
            split = "an even" if group.ratio == 1 else "an uneven"
            note = f"A class of look-alikes: {left} of the query and {right} of the result, "
            note += f"which is {split} split."
        else:
            count, own, other = (
                (left, *wording.SIDES) if len(group.left) else (right, "result", "query")
            )
            note = f"A class of {count} of the {own}, which nothing in the {other} can join."
        return Term(group.left, group.right, group.ratio > 0, group.contribution, note)

    def account(self) -> str:
        if self.distance == 0:
            return (
                "Every group of look-alikes is shared evenly, "
                "and differences within ε cost nothing."
            )
        lone = ~self.classes.shared
        share = self.classes.contributions[lone].sum() / self.distance
        rest = "" if lone.all() else " The rest comes from groups that the pictures share unevenly."
        return (
            f"It groups the {self.settings.method.parts} that are within ε of each other. "
            f"{lone.sum():,} of the {len(lone):,} groups hold one picture's alone, and make "
            f"{share:.0%} of the distance: a near miss costs as much as a far one.{rest}"
        )

    def treatment(self, side: int, part: int) -> str:
        counts = self.classes.memberships
        match = "within" if part in self.counterparts[side] else "beyond"
        nearest = f"Its nearest match is {self.gaps[side][part]:.2f} away, {match} ε."
        if self.costs[side][part] == 0:
            return f"{nearest} Its groups are shared evenly, which costs nothing."
        return (
            f"{nearest} It counts once for each group that it is in: {counts[side][part]:,.0f}, "
            f"against {np.concatenate(counts).mean():,.1f} on average."
        )
