"""Probes from a pretrained vision model."""

from functools import cache

import numpy as np

from nearsight.engine.arrays import Array, Floats, Singles
from nearsight.engine.models import dinov2
from nearsight.engine.probes.probe import Probe, ProbeSet
from nearsight.engine.segmentation.partition import Partition
from nearsight.engine.segmentation.regions import stretch

WIDTH = 192  # Half the model's. A third of it costs 0.03 of mAP.
_WHOLE_PICTURE = 0.7  # The class token's weight beside a part's own patches.


def _unit(rows: Array) -> Floats:
    return np.asarray(rows / np.linalg.norm(rows, axis=-1, keepdims=True), np.float64)


@cache
def _projection(width: int) -> Floats:
    """Fixed random orthonormal directions, which keep distances with nothing to learn."""
    turn = np.linalg.qr(np.random.RandomState(0).normal(size=(width, width)))[0]
    return np.ascontiguousarray(turn[:, :WIDTH])


def pool(found: Singles, parts: Partition) -> Floats:
    """For each part, the mean of the patches that it covers plus some of the class token."""
    from scipy import sparse

    side, units = dinov2.PATCHES_A_SIDE, _unit(found)
    patches = stretch(np.arange(side * side).reshape(side, side), *parts.labels.shape)
    ones = np.ones(patches.size)
    overlap = sparse.coo_array(
        (ones, (parts.labels.ravel(), patches.ravel())), (len(parts.areas), side * side)
    )
    pooled = np.vstack([units[0], overlap.tocsr() @ units[1:]])
    # A matrix product would wake BLAS's threads, which then spin on the other cores.
    compact = _unit(np.einsum("nk,kw->nw", pooled, _projection(found.shape[1])))
    return _unit(compact[1:] + _WHOLE_PICTURE * compact[0])


def _compute(parts: Partition) -> Floats:
    return pool(dinov2.tokens(parts.picture), parts)


PROBES = [
    Probe(f"semantic-{k + 1}", "A feature of the pretrained model", _compute, k)
    for k in range(WIDTH)
]
SEMANTIC = ProbeSet(
    "semantic",
    "What things are, as a pretrained model sees them. Slower to index, and much the best.",
    {probe.name: probe.scale for probe in PROBES},
    epsilon=0.7,
    size_weight=0.0,
)
