"""The parts of a pair on which two measures disagree most."""

from typing import NamedTuple

from nearsight.explanation.base import Explanation


class Dispute(NamedTuple):
    """A part of the left (0) or right (1) image, and its share of each of two distances."""

    side: int
    part: int
    area: float
    shares: tuple[float, float]


def disputes(a: Explanation, b: Explanation) -> list[Dispute]:
    """List every part of a pair, by how differently two measures treat it.

    The list is empty unless both itemise the same parts.

    Args:
        a: The pair's explanation under one measure.
        b: The same pair's under another.

    Example:
        >>> both = [ns.explain("cat.jpg", "dog.jpg", measure=it) for it in ("tnm", "emd")]
        >>> ns.disputes(*both)[0].shares
    """
    cuts = {(it.settings.method.parts, it.settings.tile) for it in (a, b)}
    if a.costs is None or b.costs is None or len(cuts) > 1 or not (a.distance or b.distance):
        return []
    found = [
        Dispute(
            side, part, float(area), (float(x / (a.distance or 1)), float(y / (b.distance or 1)))
        )
        for side, image in enumerate(a.sides)
        for part, (area, x, y) in enumerate(
            zip(image.signature.weights, a.costs[side], b.costs[side], strict=True)
        )
    ]
    return sorted(found, key=lambda it: -abs(it.shares[0] - it.shares[1]))
