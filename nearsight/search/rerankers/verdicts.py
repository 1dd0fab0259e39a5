"""Check one pair as the geometry reranker would, to explain a hit."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from nearsight.engine.keypoints.alignment import Alignment, align
from nearsight.engine.keypoints.verification import FEW, LEAST_EVIDENCE, objection
from nearsight.loading.snapshot import Snapshot
from nearsight.search.queries import Query
from nearsight.search.rerankers.things import Thing, thing_of, usable

_UNSEEN = "one has neither a thumbnail nor its original at hand"


class Verdict(NamedTuple):
    example: int
    alignment: Alignment | None
    objection: str | None

    @property
    def worth(self) -> tuple[bool, float]:
        return self.objection is None, self.alignment.evidence if self.alignment else 0.0


def best_verdict(
    snapshot: Snapshot, like: Sequence[Query], other: Query, only: int | None = None
) -> Verdict | None:
    """That of the example that matches best, or of the `only` one. `None` if none has pixels."""
    if (theirs := thing_of(snapshot, other)) is None:
        return None
    found = [
        Verdict(at, *_checked(ours, theirs, mirrored))
        for at, query in enumerate(like)
        if only in (None, at) and usable(query, like) and (ours := thing_of(snapshot, query))
        for mirrored in (False, True)
    ]
    return max(found, key=lambda it: it.worth, default=None)


def _checked(ours: Thing, theirs: Thing, mirrored: bool) -> tuple[Alignment | None, str | None]:
    if ours.digest and ours.digest == theirs.digest:
        places, size = ours.keypoints.places, ours.keypoints.size
        points = np.column_stack([places.real, places.imag])
        return Alignment(np.eye(3), (points, points), (size, size), False, np.inf), None
    alignment = align(ours.keypoints, theirs.keypoints, mirrored)
    if alignment is None or alignment.evidence < LEAST_EVIDENCE:
        return None, FEW
    if ours.grey is None or theirs.grey is None:
        return alignment, _UNSEEN
    return alignment, objection(alignment, ours.grey, theirs.grey)
