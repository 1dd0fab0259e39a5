"""Explanations as data: why a pair is near, and what the pipeline makes of one picture."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Unpack

import numpy as np

from engine.arrays import Array, Floats, Indices, Labels, Mask, Pixels, Singles
from engine.measures.batch import Batch
from engine.measures.explanation import Classes, Flow, pair_classes, pair_flows
from engine.pipeline import base_recipe, cut, describe, reading
from engine.probes.paper import texture_stages
from engine.segmentation.bandwidth import bandwidths
from engine.segmentation.regions import stretch
from engine.settings import Settings
from engine.signature import Signature
from engine.threads import spread
from engine.tolerance.classes import membership_counts
from engine.tolerance.graph import SLACK, tolerance_graph
from nearsight.intake.pictures import ImageSource, read_picture
from nearsight.pairs import Comparable, Options, inherited, settle_pair


@dataclass(frozen=True, eq=False)
class Side:
    """One image of a pair. `labels` gives each pixel of `picture` its row of the signature.

    Both are `None` if only a signature was given.
    """

    signature: Signature
    picture: Pixels | None = None
    labels: Labels | None = None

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
    """A pair's distance with what it is made of: `classes` or `flows`, as the measure has.

    Their contributions add up to `distance`.
    """

    left: Side
    right: Side
    settings: Settings
    distance: float
    classes: Classes | None
    flows: list[Flow] | None

    @classmethod
    def of(cls, left: Side, right: Side, settings: Settings) -> "Explanation":
        x, y = (Batch.of([side.signature], settings) for side in (left, right))
        if (classes := pair_classes(x, y)) is not None:
            return cls(
                left, right, settings, min(float(classes.contributions.sum()), 1.0), classes, None
            )
        flows = pair_flows(x, y, (left.signature.weights, right.signature.weights))
        return cls(
            left, right, settings, float(y.distances(x[0], np.array([0]))[0, 0]), None, flows
        )

    @property
    def near(self) -> bool | None:
        """Whether the two are near sets (paper 1, Definition 5). `None` for a measure with no ε."""
        return None if self.classes is None else self.classes.near

    @property
    def counterparts(self) -> tuple[Indices, Indices]:
        """The parts of each image within ε of a part of the other: those in a shared class."""
        from scipy.spatial import KDTree

        x, y = (Batch.of([it.signature], self.settings) for it in (self.left, self.right))
        reach = (self.settings.epsilon or 0.0) * (1 + SLACK)
        left, right = (
            np.flatnonzero((KDTree(b.stack.rows).query(a.stack.rows)[0] <= reach)[a.places])
            for a, b in ((x, y), (y, x))
        )
        return left, right

    def _at(self, epsilon: float) -> Settings:
        """These settings at another ε. The rounding keeps its proportion to ε."""
        old, rounding = self.settings.epsilon, self.settings.rounding
        rounding = rounding * epsilon / old if old and rounding is not None else None
        changed = replace(self.settings, epsilon=epsilon, rounding=rounding, exact=False)
        return settle_pair(self.left.signature, self.right.signature, changed)[0]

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
    return Explanation.of(left, right, settle_pair(left.signature, right.signature, settings)[0])


@dataclass(frozen=True, eq=False)
class Stages:
    """The maps of paper 1, Fig. 5, with the bandwidths and the regions, at the working size."""

    picture: Pixels
    range: Singles
    edges: Mask
    dilated: Mask
    texture: Singles
    lab: Singles
    bandwidth: Singles
    regions: Labels


def stages(image: ImageSource) -> Stages:
    parts = cut(read_picture(image).rgb, base_recipe())
    maps = vars(texture_stages(parts.lab[0]))
    return Stages(
        parts.rgb, **maps, lab=parts.lab, bandwidth=bandwidths(parts.lab), regions=parts.labels
    )


@dataclass(frozen=True, eq=False)
class TileClasses:
    """Paper 2, Fig. 6, with one cell for each tile.

    `equivalence` numbers the sets of tiles with one description, in order of that description.
    `memberships` counts the tolerance classes that each tile is in.
    """

    equivalence: Indices
    memberships: Indices
    settings: Settings


def tile_classes(
    image: ImageSource,
    probes: str = "grey",
    tile: int | None = None,
    epsilon: float | None = None,
    rounding: float | None = None,
) -> TileClasses:
    settings = Settings("tile-nm", probes, epsilon, tile=tile, rounding=rounding).resolved()
    picture = read_picture(image).rgb
    batch = Batch.of([Side.of(picture, settings).signature], settings)
    counts = membership_counts(tolerance_graph(batch.stack.rows, settings.epsilon or 0.0))
    cells: Array = batch.places.reshape(-(-len(picture) // (settings.tile or 1)), -1)
    return TileClasses(cells, counts[cells], settings)
