"""The subject probes: a few learned regions, in the space where the model also puts words.

SigLIP 2's patches are clustered, and its pooling head is run over each cluster alone. Some of
DINOv2's view of the same patches is added, which has no words but tells shapes apart.

A table has a row for the whole picture, then one for each region. A row is a vector in signed
bytes, then a bit for each patch that it was pooled from, and last its area in patches.
"""

from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np

from nearsight.engine.arrays import Array, Floats, Indices, PartMap, Pixels, Singles
from nearsight.engine.kernels.points import Points
from nearsight.engine.models import dinov2, siglip2
from nearsight.engine.probes.probe import ProbeSet
from nearsight.engine.segmentation.partition import Partition
from nearsight.engine.transport.ground import ground_distances

SIDE = siglip2.PATCHES_A_SIDE
REGIONS = 16  # The most that fit in 16 KB. With 12, an object's name loses 0.015 of mAP.
_SHAPE_WIDTH = 128  # A third of DINOv2's width. More gains nothing, and 64 loses 0.01 for boxes.
_SHAPE_WEIGHT = 0.4  # Beside SigLIP 2's unit vector. From 0.3 to 0.5 does as well.
WIDTH = siglip2.WIDTH + _SHAPE_WIDTH
STEPS = 400  # Stored values in one unit. A byte then holds all that photos were seen to give.
_OWN_REGION = 0.7  # In a signature, a region's weight beside the whole picture's.
MEASURE = "irm"  # The quickest. On these probes, EMD and soft tNM rank no better.
_NEIGHBOURHOOD = [7, 5, 1]  # About a normal curve, in whole numbers so that ties are exact.
_EVERY_PATCH = np.ones((1, SIDE * SIDE), bool)

# Stored tables are keyed by this. Raise its number with any change to them, or to the centres.
IDENTITY = f"subject-2+{siglip2.WEIGHTS.identity}+{dinov2.WEIGHTS.identity}"
CENTRES = Path(__file__).with_name("subject-centres.npy")


class Centres(NamedTuple):
    """What all vectors of a kind share, which says nothing about one of them.

    They are constants, so that no distance depends on a collection. `scripts/centres` made them.
    """

    picture: Singles
    region: Singles
    noun: Singles


@cache
def centres() -> Centres:
    return Centres(*np.load(CENTRES).astype(np.float32))


def unit(rows: Array) -> Array:
    lengths = np.sqrt(np.einsum("...w,...w->...", rows, rows))
    return np.asarray(rows / np.maximum(lengths, 1e-12)[..., None])


@cache
def _projection(width: int) -> Singles:
    """Fixed random orthonormal directions, one in each row."""
    random = np.random.RandomState(0)  # The one generator whose stream NumPy never changes.
    turn = np.linalg.qr(random.normal(size=(width, width)))[0]
    return np.ascontiguousarray(turn.T[:_SHAPE_WIDTH], np.float32)


class Patches(NamedTuple):
    """What the two models make of each patch of one grid, row by row."""

    meanings: Singles
    shapes: Singles

    @classmethod
    def of(cls, picture: Pixels, rounded: bool = True) -> "Patches":
        return cls(siglip2.tokens(picture, rounded), dinov2.tokens(picture, SIDE, rounded)[1:])

    def pool(self, masks: Array) -> Singles:
        """A vector for each row of `masks`, which says how much each patch counts."""
        # A matrix product would wake BLAS's threads, which then spin on the other cores.
        shapes = unit(np.einsum("np,pk->nk", masks.astype(np.float32), unit(self.shapes)))
        compact = np.einsum("nk,wk->nw", shapes, _projection(shapes.shape[1]))
        return np.hstack([siglip2.pool(self.meanings, masks), compact])

    def regions(self) -> Array:
        """A mask for each cluster of like patches. Ward's method needs no random start."""
        from scipy.cluster.hierarchy import fcluster, linkage

        rows = unit(self.meanings.astype(np.float64))
        points = Points(rows, np.ones(len(rows)), np.ones(len(rows)))
        gaps = ground_distances(points, points)[np.triu_indices(len(rows), 1)]
        labels = fcluster(linkage(gaps, "ward"), REGIONS, "maxclust")
        return np.asarray(labels == np.unique(labels)[:, None])

    def masks(self) -> Array:
        return np.vstack([_EVERY_PATCH, self.regions()])

    def table(self) -> Array:
        masks = self.masks()
        return packed(self.pool(masks), masks)


def packed(pooled: Singles, masks: Array) -> Array:
    """The table of a whole picture's vector and mask, and its regions'."""
    rows = np.vstack([centred(pooled[:1], whole=True), centred(pooled[1:], whole=False)])
    stored = np.clip(np.rint(rows * STEPS), -127, 127).astype(np.int8)
    areas = np.r_[SIDE * SIDE, np.bincount(_tidied(masks[1:]).ravel())].astype(np.uint8)
    return np.hstack([stored, np.column_stack([np.packbits(masks, axis=1), areas]).view(np.int8)])


def centred(pooled: Singles, whole: bool) -> Singles:
    """Pooled vectors of whole pictures or of regions, less their centre."""
    rows = pooled - (centres().picture if whole else centres().region)
    rows[:, siglip2.WIDTH :] = _SHAPE_WEIGHT * unit(rows[:, siglip2.WIDTH :])
    return rows


def _masks(table: Array) -> Array:
    return np.unpackbits(table[:, WIDTH:].view(np.uint8), axis=1, count=SIDE * SIDE)


def _tidied(masks: Array) -> PartMap:
    """Give each patch to the cluster that has most around it. Each keeps its most central one."""
    maps = masks.reshape(-1, SIDE, SIDE).astype(np.int64)
    near = np.abs(np.arange(SIDE)[:, None] - np.arange(SIDE))
    weights = np.select([near == 0, near == 1, near == 2], _NEIGHBOURHOOD)
    votes = (weights @ maps @ weights).reshape(len(maps), -1)
    labels = votes.argmax(axis=0)
    labels[(votes * masks).argmax(axis=1)] = np.arange(len(maps))
    return np.asarray(labels.reshape(SIDE, SIDE), np.int32)


def cluster_map(table: Array) -> Indices:
    """The row in the signature that each patch went into."""
    return np.asarray(_masks(table[1:]).argmax(axis=0).reshape(SIDE, SIDE))


def region_map(table: Array) -> PartMap:
    """The regions as they are shown and weighed. The clusters themselves are too scattered."""
    return _tidied(_masks(table[1:]))


def points(tables: Array, starts: Indices) -> tuple[Floats, Floats, Indices]:
    """The features, areas and starts of the signatures of tables that lie end to end.

    Each region is seen in the light of its whole picture. Unrelated ones are about 1 apart.
    """
    firsts = starts - np.arange(len(starts))
    features = np.empty((firsts[-1], WIDTH))
    # One table at a time stays in the processor's cache, and needs no large copies.
    for at, (start, stop) in enumerate(pairwise(starts.tolist())):
        rows = unit(tables[start:stop, :WIDTH].astype(np.float32))
        features[start - at : stop - at - 1] = 0.5**0.5 * unit(_OWN_REGION * rows[1:] + rows[0])
    areas = np.delete(tables[:, -1].view(np.uint8), starts[:-1])
    return features, areas.astype(np.float64), firsts


@dataclass(frozen=True, eq=False)
class Subjects(Partition):
    """A picture that the model has cut up and described. `labels` is its grid of patches."""

    table: Array

    @classmethod
    def of(cls, picture: Pixels) -> "Subjects":
        table = Patches.of(picture).table()
        return cls(picture, picture, region_map(table), table)


SUBJECT = ProbeSet(
    "subject",
    "What things are, as a pretrained model that also reads words sees them. Much the best.",
    {f"subject-{k + 1}": 1.0 for k in range(WIDTH)},
    epsilon=0.7,
    size_weight=0.0,
)
