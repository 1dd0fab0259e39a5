"""The scene of each kind of explanation."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

import nearsight as ns
from nearsight.dashboard.figures.outlines import path
from nearsight.dashboard.figures.scenes import Cutout, Light, Row, Scene, data_url, light, panels
from nearsight.engine.opencv import cv2
from nearsight.explanation.wording import SIDES, percent

_ROWS = {True: "What matched", False: "What differs"}
_MOST_LINES = 40  # More would hide the pictures.


def apportioned(values: Sequence[float], total: int) -> list[int]:
    """Round each value up or down, so that they still add up to their rounded `total`."""
    whole = np.floor(values).astype(int)
    whole[np.argsort(whole - np.array(values), kind="stable")[: total - whole.sum()]] += 1
    return list(whole.tolist())


def _label(why: ns.Explanation, term: ns.Term, first: int = 0) -> str:
    if term.gathered:
        return f"{term.gathered:,} more"
    areas = zip(why.sides[first:], term.members[first:], strict=True)
    shares = (percent(it.signature.weights[at].sum()) for it, at in areas if len(at))
    return " · ".join(shares).replace("under ", "<")


def of_terms(why: ns.Explanation, terms: Sequence[ns.Term]) -> Scene:
    """What is shown of each term is rounded so that the page's numbers add up exactly."""
    both, distance, summed = panels(why.sides), f"{why.distance:.3f}", why.costs is not None
    thousandths = [1000 * (it.contribution or 0) for it in terms]
    adds = apportioned(thousandths, round(1000 * float(distance)) * summed)
    rows, sums = [], []
    for alike, title in _ROWS.items():
        own = [(it, add) for it, add in zip(terms, adds, strict=True) if it.alike == alike]
        cutouts = [
            Cutout(
                light(both, it.members, it.note, join=not it.gathered),
                _label(why, it),
                f"+{add / 1000:.3f}" * summed,
            )
            for it, add in own
        ]
        if cutouts:
            subtotal = f"{sum(add for _, add in own) / 1000:.3f}"
            rows.append(Row(title, f"adds {subtotal}" * summed, cutouts))
            sums.append(f"{subtotal} from {title.lower()}")
    caption = "What matched is outlined, and the rest is hatched. Point at a cut-out to find it."
    lit = light(both, why.matched, caption)
    if not any(lit.shapes):
        lit = Light([], "Nothing matched. Point at a cut-out to find it.")
    total = f"{' + '.join(sums)} = distance {distance}" * summed
    return Scene([it.placed for it in both], lit, rows, total)


def of_match(why: ns.MatchExplanation, terms: Sequence[ns.Term]) -> Scene:
    """Words have no picture, so then there is only the result's."""
    first = int(why.left.picture is None)
    shown, (x, y, width, height) = panels(why.sides[first:]), why.box
    shares = apportioned([100 * why.shares[it.right].sum() for it in terms], 100)
    cutouts = [
        Cutout(
            light(shown, it.members[first:], it.note),
            _label(why, it, 1) + " of the area" * (not it.gathered),
            f"{share}%",
        )
        for it, share in zip(terms, shares, strict=True)
    ]
    corners = np.array([[x, y], [x + width, y], [x + width, y + height], [x, y + height]])
    frame = path([corners * shown[-1].size + shown[-1].corner])
    caption = "The regions that match are outlined, and the dashes frame the place that was found."
    lit = replace(light(shown, why.matched[first:], caption), frame=frame)
    row = Row(_ROWS[True], "with each region's share of the match", cutouts)
    return Scene([it.placed for it in shown], lit, [row])


def of_object(why: ns.ObjectExplanation) -> Scene:
    """The lines are an even sample, from top to bottom, of the points that agree."""
    left, right = both = panels(why.sides)
    placed = [it.placed for it in both]
    if why.homography is None or why.outline is None or len(why.outline) < 3:
        return Scene(placed, Light([], "No part of one picture lines up with the other."))
    ends = np.hstack([left.points(why.points[0]), right.points(why.points[1])])
    count = min(len(ends), _MOST_LINES)
    lines = ends[np.argsort(ends[:, 1])[np.linspace(0, len(ends) - 1, count).astype(int)]]
    source = cv2.perspectiveTransform(why.outline[None], np.linalg.inv(why.homography))[0]
    shapes = [path([left.points(np.asarray(source))]), path([right.points(why.outline)])]
    caption = "The part that both pictures show is outlined."
    if not why.verified:
        caption = "The outline is where one would lie in the other, if they were the same thing."
    if count:
        some = f"{count} of the " * (count < len(ends))
        caption += f" Lines join {some}{len(ends):,} points that match."
    lit = Light(shapes, caption, lines.round(1).tolist())
    return Scene(placed, lit, overlay=data_url(why.overlay(1.0)))


def of_disputes(two: Sequence[ns.Explanation], disputes: Sequence[ns.Dispute]) -> Scene:
    both, titles, cutouts = panels(two[0].sides), [it.settings.method.title for it in two], []
    for it in disputes:
        told = (
            f"{title}: {share:.1%} of the distance. {why.treatment(it.side, it.part)}"
            for why, title, share in zip(two, titles, it.shares, strict=True)
        )
        caption = "\n".join([f"This is {percent(it.area)} of the {SIDES[it.side]}.", *told])
        members = [[it.part] * (it.side == side) for side in (0, 1)]
        shares = (f"{title} {share:.1%}" for title, share in zip(titles, it.shares, strict=True))
        cutouts.append(Cutout(light(both, members, caption), "\n".join(shares)))
    lit = Light([], "Point at a cut-out to read why each measure charges what it does.")
    rows = [Row("Where they disagree most", "with its share of each distance", cutouts)]
    return Scene([it.placed for it in both], lit, rows)
