"""Search with a box drawn on the query, and show where it matched."""

import math
from collections.abc import Sequence
from functools import partial

import numpy as np

from nearsight.engine.batch import Batch
from nearsight.engine.boxes import SETTINGS, Part, score_parts
from nearsight.engine.checks import checked_array
from nearsight.engine.explanation.terms import flows_of
from nearsight.engine.ranking import rank, score_top
from nearsight.engine.segmentation.regions import stretch
from nearsight.engine.transport.partial import partial_plan
from nearsight.errors import NearsightError
from nearsight.explanation.pair import Explanation, Side
from nearsight.files.pictures import read_picture
from nearsight.loading.snapshot import Snapshot
from nearsight.loading.view import View
from nearsight.search.candidates import Shortlister, caveat
from nearsight.search.query import Query, picture_source, side
from nearsight.search.results import Hit, Result

Box = Sequence[float]


def _parts(snapshot: Snapshot, query: Query, box: Box) -> list[Part]:
    numbers = checked_array(box, "box's numbers")
    if numbers.shape != (4,) or numbers[2:].min() <= 0:
        raise NearsightError("A box is X, Y, width and height, and the last two must be positive.")
    picture = read_picture(picture_source(snapshot, query))
    (width, height), (rows, columns, _) = picture.size, picture.rgb.shape
    left, right = np.clip([numbers[0], numbers[0] + numbers[2]], 0, width) / width
    top, bottom = np.clip([numbers[1], numbers[1] + numbers[3]], 0, height) / height
    if (share := (right - left) * (bottom - top)) <= 0:
        raise NearsightError(f"The box lies outside the picture, which is {width}×{height} pixels.")
    crop = picture.rgb[
        int(top * rows) : math.ceil(bottom * rows), int(left * columns) : math.ceil(right * columns)
    ]
    return Part.at_each_share(np.ascontiguousarray(crop), float(share))


def search_box(view: View, query: Query, box: Box, top: int, category: str | None) -> Result:
    parts, positions = _parts(view.snapshot, query, box), view.snapshot.in_category(category)
    if len(positions) == 0:
        return Result([], view.settings, [])
    described = Batch.of([part.signature for part in parts], view.settings)
    shortlist = Shortlister.of_parts(view).shortlist(described, positions, top)
    positions, caveats = (positions, []) if shortlist is None else (shortlist, [caveat(shortlist)])
    [distances] = score_top(partial(score_parts, parts), view.each, positions, top).distances
    positions, distances = positions[distances < np.inf], distances[distances < np.inf]
    order = rank(distances, distances, view.snapshot.contents(positions))[:top]
    hits = map(Hit.of, view.snapshot.images(positions[order]), distances[order].tolist())
    return Result(list(hits), view.settings, caveats, shortlist is not None)


def explain_box(snapshot: Snapshot, query: Query, other: Query, box: Box) -> Explanation:
    """The left side is the box's content, and the flows end where it matched."""
    settings = SETTINGS.resolved()
    right = side(snapshot, other, settings)
    target = Batch.of([right.signature], settings)
    solved = {
        part: partial_plan(part.batch[0], target[0], part.share)
        for part in _parts(snapshot, query, box)
    }
    part = min(solved, key=lambda part: solved[part][1])
    plan, distance = solved[part]
    crop = part.regions.picture
    left = Side(part.signature, crop, stretch(part.regions.labels, *crop.shape[:2]))
    flows = flows_of(plan, part.batch, target, (part.signature.weights, right.signature.weights))
    return Explanation(left, right, settings, distance, None, flows)
