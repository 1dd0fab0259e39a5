"""A pair's tolerance classes, and what each adds to its distance."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from nearsight.engine.arrays import Floats, Indices, Mask
from nearsight.engine.batch import Batch
from nearsight.engine.tolerance.classes import VIEW_BUDGET, list_classes
from nearsight.engine.tolerance.graph import are_near, tolerance_graph, union


class ToleranceClass(NamedTuple):
    """`left` and `right` are its parts in each image. `weight` is W over the sum of all W."""

    left: Indices
    right: Indices
    weight: float
    ratio: float
    contribution: float


@dataclass(frozen=True, eq=False)
class Classes:
    """A pair's classes by falling contribution, as a sequence and as one array for each number.

    The contributions add up to the distance. `near` is paper 1's Definition 5.
    """

    weights: Floats
    ratios: Floats
    contributions: Floats
    near: bool
    _members: Indices
    _spans: Indices
    _vertices: tuple[Indices, Indices]

    @property
    def shared(self) -> Mask:
        """Which classes have parts of both images."""
        return self.ratios > 0

    def __len__(self) -> int:
        return len(self.weights)

    def __getitem__(self, index: int) -> ToleranceClass:
        members = self._members[slice(*self._spans[index])]
        left, right = (np.flatnonzero(np.isin(side, members)) for side in self._vertices)
        numbers = self.weights[index], self.ratios[index], self.contributions[index]
        return ToleranceClass(left, right, *map(float, numbers))

    def __iter__(self) -> Iterator[ToleranceClass]:
        return map(self.__getitem__, range(len(self)))

    def _sums(self, values: Floats) -> tuple[Floats, Floats]:
        """For each part of each image, the sum of `values` over the classes that it is in."""
        stored = np.argsort(self._spans[:, 0])
        sizes = np.diff(self._spans[stored]).ravel()
        sums = np.bincount(self._members, np.repeat(values[stored], sizes)).astype(np.float64)
        return sums[self._vertices[0]], sums[self._vertices[1]]

    @property
    def memberships(self) -> tuple[Floats, Floats]:
        """The number of classes that each part of each image is in."""
        return self._sums(np.ones(len(self)))

    def parts_in(self, chosen: Mask) -> tuple[Indices, Indices]:
        """The parts of each image that are in any of the `chosen` classes."""
        left, right = self._sums(chosen.astype(np.float64))
        return np.flatnonzero(left), np.flatnonzero(right)

    def costs(self, areas: tuple[Floats, Floats]) -> tuple[Floats, Floats]:
        """What each part adds to the distance, if a class's members share its cost by area."""
        by_vertex = np.bincount(np.concatenate(self._vertices), np.concatenate(areas))
        stored = np.argsort(self._spans[:, 0])
        totals = np.empty(len(self))
        totals[stored] = np.add.reduceat(by_vertex[self._members], self._spans[stored, 0])
        left, right = self._sums(self.contributions / np.where(totals > 0, totals, 1))
        return left * areas[0], right * areas[1]


def pair_classes(left: Batch, right: Batch) -> Classes:
    """The classes of two single signatures whose measure is made of classes."""
    class_terms, epsilon = left.settings.method.class_terms, left.settings.epsilon or 0.0
    assert class_terms
    z = union(left[0], right[0])
    graph = tolerance_graph(z.rows, epsilon)
    members, ends = list_classes(graph, np.ones(len(graph), np.int64), VIEW_BUDGET)
    terms = np.empty((len(ends), 3))
    class_terms(z, members, ends, epsilon, terms)
    weights = terms[:, 0] / terms[:, 0].sum()
    contributions = weights * terms[:, 2]
    order = np.lexsort((-weights, -contributions))
    return Classes(
        weights[order],
        terms[order, 1],
        contributions[order],
        are_near(z, graph),
        members,
        np.column_stack([np.r_[0, ends[:-1]], ends])[order],
        (np.flatnonzero(z.in_x)[left.places], np.flatnonzero(z.in_y)[right.places]),
    )
