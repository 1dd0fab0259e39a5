"""The few largest terms of a distance, in one form whatever the measure."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from nearsight.engine.arrays import Floats, Indices

Members = tuple[Indices, Indices]


@dataclass(frozen=True, eq=False)
class Term:
    """Some parts of a pair, and what they add to its distance.

    Attributes:
        left: Its rows in the query's signature. There may be none.
        right: Its rows in the other image's.
        alike: Whether it is something that the two have in common.
        contribution: What it adds, or `None` if the distance is not a sum.
        note: A sentence or two on why.
        gathered: For a remainder, the number of smaller terms that it holds. Otherwise 0.

    Example:
        >>> sum(it.contribution for it in ns.explain("cat.jpg", "dog.jpg").terms())
    """

    left: Indices
    right: Indices
    alike: bool
    contribution: float | None
    note: str
    gathered: int = 0

    @property
    def members(self) -> Members:
        """`left` and `right`."""
        return self.left, self.right


def remainder(members: Members, alike: bool, contribution: float | None, count: int) -> list[Term]:
    """One term for `count` smaller ones, or none if there are none."""
    kind = ("match", "matches") if alike else ("difference", "differences")
    note = f"The remainder: {count:,} more {kind[count != 1]}."
    return [Term(*members, alike, contribution, note, count)] if count else []


def with_remainder(terms: Sequence[Term], most: int) -> list[Term]:
    """The first `most` of some terms of one kind, and the others as one."""
    if not (rest := terms[most:]):
        return list(terms)
    left, right = (np.unique(np.concatenate([it.members[at] for it in rest])) for at in (0, 1))
    total = None if rest[0].contribution is None else sum(it.contribution or 0 for it in rest)
    return [*terms[:most], *remainder((left, right), rest[0].alike, total, len(rest))]


def covering(groups: Sequence[Members], areas: tuple[Floats, Floats], most: int) -> list[int]:
    """The places of `most` overlapping groups, each covering most of the area that is left.

    Of groups that cover as much, the earlier is taken.
    """
    (left, right), unused, chosen = (it.copy() for it in areas), list(range(len(groups))), []
    for _ in range(min(most, len(groups))):
        best = max(unused, key=lambda at: left[groups[at][0]].sum() + right[groups[at][1]].sum())
        left[groups[best][0]] = right[groups[best][1]] = 0
        unused.remove(best)
        chosen.append(best)
    return chosen


def neighbourhoods(rows: Floats, order: Indices, reach: float) -> Iterator[Indices]:
    """Split the rows in `order` into groups: the first that is left, with all within `reach`."""
    while len(order):
        near = np.linalg.norm(rows[order] - rows[order[0]], axis=1) <= reach
        yield order[near]
        order = order[~near]
