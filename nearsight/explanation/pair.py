"""Explanations as data: why a pair is as near as it is."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Unpack

import numpy as np

from nearsight.engine.arrays import Floats, Indices, PartMap, Pixels
from nearsight.engine.batch import Batch
from nearsight.engine.explanation.terms import (
    Classes,
    Flow,
    Imbalances,
    pair_classes,
    pair_flows,
    pair_imbalances,
)
from nearsight.engine.pipeline import cut, describe, reading
from nearsight.engine.segmentation.regions import stretch
from nearsight.engine.settings import Settings
from nearsight.engine.signature import Signature
from nearsight.engine.threads import spread
from nearsight.engine.tolerance.graph import SLACK
from nearsight.files.pictures import read_picture
from nearsight.pairs import Comparable, Options, inherited, settle_pair


@dataclass(frozen=True, eq=False)
class Side:
    """One image of a pair. `labels` gives each pixel of `picture` its row of the signature.

    Both are `None` if only a signature was given.
    """

    signature: Signature
    picture: Pixels | None = None
    labels: PartMap | None = None

    @classmethod
    def of(cls, picture: Pixels, settings: Settings) -> "Side":
        recipe = reading(settings).recipe
        parts = cut(picture, recipe)
        signature = Signature.from_table(describe(parts, recipe), settings)
        return cls(signature, picture, stretch(parts.labels, *picture.shape[:2]))

    @cached_property
    def centres(self) -> Floats:
        """Each part's centre of mass as (x, y), in pixels of `picture`."""
        if self.labels is None:
            return np.empty((0, 2))
        labels, count = self.labels.ravel(), len(self.signature)
        sums = [np.bincount(labels, axis.ravel(), count) for axis in np.indices(self.labels.shape)]
        return (
            np.column_stack(sums[::-1]) / np.maximum(np.bincount(labels, None, count), 1)[:, None]
        )


@dataclass(frozen=True, eq=False)
class Explanation:
    """A pair's distance with what it is made of: `classes`, `flows` or `imbalances`.

    A measure has at most one of them. Their contributions add up to `distance`.
    """

    left: Side
    right: Side
    settings: Settings
    distance: float
    classes: Classes | None = None
    flows: list[Flow] | None = None
    imbalances: tuple[Imbalances, Imbalances] | None = None

    @classmethod
    def of(cls, left: Side, right: Side, settings: Settings) -> "Explanation":
        x, y = (Batch.of([side.signature], settings) for side in (left, right))
        if (classes := pair_classes(x, y)) is not None:
            return cls(left, right, settings, min(float(classes.contributions.sum()), 1.0), classes)
        distance = float(y.distances(x[0], np.array([0]))[0, 0])
        areas = left.signature.weights, right.signature.weights
        flows, imbalances = pair_flows(x, y, areas), pair_imbalances(x, y, areas)
        return cls(left, right, settings, distance, None, flows, imbalances)

    @property
    def sides(self) -> tuple[Side, Side]:
        return self.left, self.right

    @cached_property
    def costs(self) -> tuple[Floats, Floats] | None:
        """What each part of each image adds to the distance, or `None` if it is not itemised.

        A class's parts share its contribution by area, and a flow's two ends share it equally.
        """
        if self.classes is not None:
            return self.classes.costs((self.left.signature.weights, self.right.signature.weights))
        if self.imbalances is not None:
            return self.imbalances[0].contributions, self.imbalances[1].contributions
        if self.flows is None:
            return None
        left, right = (np.zeros(len(side.signature)) for side in self.sides)
        for flow in self.flows:
            left[flow.left] += flow.contribution / 2
            right[flow.right] += flow.contribution / 2
        return left, right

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

    @property
    def near(self) -> bool | None:
        """Whether the two are near sets (paper 1, Definition 5). `None` for a measure with no ε."""
        return None if self.classes is None else self.classes.near

    @cached_property
    def gaps(self) -> tuple[Floats, Floats]:
        """How far each part of each image is from the nearest part of the other."""
        from scipy.spatial import KDTree

        x, y = (Batch.of([side.signature], self.settings) for side in self.sides)
        left, right = (
            KDTree(b.stack.rows).query(a.stack.rows)[0][a.places] for a, b in ((x, y), (y, x))
        )
        return left, right

    @property
    def counterparts(self) -> tuple[Indices, Indices]:
        """The parts of each image within ε of a part of the other: those in a shared class."""
        reach = (self.settings.epsilon or 0.0) * (1 + SLACK)
        return np.flatnonzero(self.gaps[0] <= reach), np.flatnonzero(self.gaps[1] <= reach)

    def _at(self, epsilon: float) -> Settings:
        """These settings at another ε. The rounding keeps its proportion to ε."""
        old, rounding = self.settings.epsilon, self.settings.rounding
        rounding = rounding * epsilon / old if old and rounding is not None else None
        changed = replace(self.settings, epsilon=epsilon, rounding=rounding, exact=False)
        return settle_pair(self.left.signature, self.right.signature, **vars(changed))

    def at(self, epsilon: float) -> "Explanation":
        return Explanation.of(self.left, self.right, self._at(epsilon))

    def curve(self, epsilons: Sequence[float]) -> Floats:
        """Nearness, 1 − distance, against ε (paper 2, Fig. 7): rows of (ε, nearness, error)."""

        def point(epsilon: float) -> list[float]:
            pair = Batch.of([self.left.signature, self.right.signature], self._at(epsilon))
            [[distance, error]] = pair.distances(pair[0], np.array([1]))
            return [epsilon, 1 - distance, error]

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


def explain(a: Comparable, b: Comparable, **options: Unpack[Options]) -> Explanation:
    """Explain the distance between two pictures or signatures."""
    settings = inherited(Settings(**options), a, b)
    left, right = (
        Side(it)
        if isinstance(it, Signature)
        else Side.of(read_picture(it).rgb, settings.resolved())
        for it in (a, b)
    )
    return Explanation.of(
        left, right, settle_pair(left.signature, right.signature, **vars(settings))
    )
