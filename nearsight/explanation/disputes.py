"""Why two measures disagree on a pair: what each makes of it, and of its parts, in words."""

from typing import NamedTuple

import numpy as np

from nearsight.explanation.pair import Explanation


class Dispute(NamedTuple):
    """A part of the left (0) or right (1) image, and its share of each of two distances."""

    side: int
    part: int
    area: float
    shares: tuple[float, float]


def disputes(a: Explanation, b: Explanation) -> list[Dispute]:
    """Every part, by how differently the two treat it. None, unless both itemise the same parts."""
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


def account(why: Explanation) -> str:
    """Where the distance comes from."""
    if why.distance == 0 and why.classes is not None:
        return "Every group of look-alikes is shared evenly, and differences within ε cost nothing."
    if why.distance == 0 or why.costs is None:
        return why.settings.method.summary
    if why.classes is not None:
        lone = ~why.classes.shared
        share = why.classes.contributions[lone].sum() / why.distance
        return (
            f"It groups the {why.settings.method.parts} that are within ε of each other. "
            f"{lone.sum():,} of the {len(lone):,} groups hold one picture's alone, and make "
            f"{share:.0%} of the distance: a near miss costs as much as a far one."
            + " The rest comes from groups that the pictures share unevenly."
            * int(not lone.all())
        )
    if why.flows is not None:
        far = [flow for flow in why.flows if flow.distance > why.distance]
        return (
            "It matches all of one picture's area to the other's, and pays for how different each "
            "match looks: a near miss costs little. The matches that are worse than average have "
            f"{sum(flow.amount for flow in far):.0%} of the area, and make "
            f"{sum(flow.contribution for flow in far) / why.distance:.0%} of the distance."
        )
    return (
        "Around each region, it weighs how much of each picture looks like it, and pays for the "
        f"imbalance. The first picture's regions make {why.costs[0].sum() / why.distance:.0%} of "
        "the distance."
    )


def treatment(why: Explanation, side: int, part: int) -> str:
    """Why one part adds what it does."""
    if why.classes is not None:
        counts = why.classes.memberships
        match = "within" if part in why.counterparts[side] else "beyond"
        nearest = f"Its nearest match is {why.gaps[side][part]:.2f} away, {match} ε."
        if why.costs and why.costs[side][part] == 0:
            return f"{nearest} Its groups are shared evenly, which costs nothing."
        return (
            f"{nearest} It counts once for each group that it is in: "
            f"{counts[side][part]:,.0f}, against "
            f"{np.concatenate(counts).mean():,.1f} on average."
        )
    if why.imbalances is not None:
        own, other, _ = why.imbalances[side]
        return f"It looks like {own[part]:.0%} of its picture, and {other[part]:.0%} of the other."
    if why.flows is None:
        return why.settings.method.summary
    flows = [flow for flow in why.flows if flow[side] == part]
    moved = sum(flow.contribution for flow in flows) / (sum(flow.amount for flow in flows) or 1)
    return (
        f"It counts by its area, all of which must be matched. Its matches are {moved:.2f} away, "
        f"against {why.distance:.2f} on average."
    )
