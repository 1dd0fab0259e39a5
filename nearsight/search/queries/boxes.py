"""A box drawn on a picture as a query: it finds that part inside other images."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from nearsight.engine import boxes
from nearsight.engine.batch import Batch
from nearsight.engine.boxes import Part, PartScorer
from nearsight.engine.checks import checked_array
from nearsight.engine.explanation.flows import flows_of
from nearsight.engine.probes import probe_set
from nearsight.engine.segmentation.partition import Partition
from nearsight.engine.segmentation.regions import stretch
from nearsight.engine.settings import ResolvedSettings, Settings
from nearsight.errors import NearsightError
from nearsight.explanation.flows import FlowExplanation
from nearsight.explanation.side import Side
from nearsight.files.pictures import read_picture
from nearsight.loading.snapshot import Snapshot
from nearsight.loading.view import View
from nearsight.search.candidates import Shortlister
from nearsight.search.queries.kind import Example, QueryKind
from nearsight.search.queries.lookup import PictureQuery, own_position, picture_source
from nearsight.search.queries.pictures import side, whole_example

_LONGER_SHORTLIST = 8  # A part is much harder to predict from a whole image's keys.
# An unwanted part was matched to the box, so right results are near it too. At full strength it
# brings up whatever is far from both, which lowers mAP on Corel and COCO photos. Half raises it.
_REPULSION = 0.5


@dataclass(frozen=True)
class Box:
    """One part of a picture, as a query.

    Beside a box, a whole picture stands for the part of it that the first box matches. So a
    result can be given as a further example, wanted or not.

    Attributes:
        picture: A picture, or an image from the collection.
        bounds: X, Y, width and height, in pixels of the upright original.

    Example:
        >>> photos.search([ns.Box("cat.jpg", (40, 30, 200, 150)), "cats/0.png"])
    """

    picture: PictureQuery
    bounds: Sequence[float]

    def __post_init__(self) -> None:
        numbers = checked_array(self.bounds, "box's numbers")
        if numbers.shape != (4,) or numbers[2:].min() <= 0:
            raise NearsightError(
                "A box is X, Y, width and height, and the last two must be positive."
            )
        vars(self).update(bounds=tuple(numbers.tolist()))


def _settings(asked: Settings, _: ResolvedSettings, __: Sequence[object]) -> ResolvedSettings:
    """The measure is always partial EMD. A collection's defaults were chosen for whole pictures."""
    return replace(asked, measure="emd", probes=asked.probes or boxes.PROBES).resolved()


def _parts(snapshot: Snapshot, box: Box, settings: ResolvedSettings) -> dict[Part, Partition]:
    picture, (x, y, w, h) = read_picture(picture_source(snapshot, box.picture)), box.bounds
    (width, height), (rows, columns, _) = picture.size, picture.rgb.shape
    left, right = np.clip([x, x + w], 0, width) / width
    top, bottom = np.clip([y, y + h], 0, height) / height
    if (share := (right - left) * (bottom - top)) <= 0:
        raise NearsightError(f"The box lies outside the picture, which is {width}×{height} pixels.")
    crop = picture.rgb[
        int(top * rows) : math.ceil(bottom * rows), int(left * columns) : math.ceil(right * columns)
    ]
    return boxes.cut_at_each_share(np.ascontiguousarray(crop), float(share), settings)


def _describe(view: View, queries: Sequence[Box | PictureQuery]) -> list[Example]:
    drawn = {
        at: list(_parts(view.snapshot, it, view.settings))
        for at, it in enumerate(queries)
        if isinstance(it, Box)
    }
    first, examples = PartScorer(drawn[min(drawn)]), []
    for at, query in enumerate(queries):
        if isinstance(query, Box):
            parts, position = drawn[at], own_position(view.snapshot, query.picture)
        else:
            whole = whole_example(view, query)
            parts, position = [first.found_in(whole.signatures)], whole.position
        signatures = Batch.of([part.signature for part in parts], view.settings)
        examples.append(Example(PartScorer(parts), signatures, position, _REPULSION, query))
    return examples


def _shortlister(view: View) -> Shortlister:
    probes = view.settings.probes or boxes.PROBES
    epsilon = boxes.SHORTLIST_EPSILON if probes == boxes.PROBES else probe_set(probes).epsilon
    settings = replace(view.settings, epsilon=epsilon)
    return Shortlister(replace(view, settings=settings), _LONGER_SHORTLIST)


def _explain(
    snapshot: Snapshot, box: Box, other: PictureQuery, settings: ResolvedSettings
) -> FlowExplanation:
    """The left side is the box's content, and the flows end where it matched."""
    right, parts = side(snapshot, other, settings), _parts(snapshot, box, settings)
    target = Batch.of([right.signature], settings)
    part, matching, distance = PartScorer(list(parts)).best_match(target)
    crop = parts[part].picture
    left = Side(part.signature, crop, stretch(parts[part].labels, *crop.shape[:2]))
    weights = part.signature.weights, right.signature.weights
    flows = flows_of(matching, part.batch, target, weights)
    return FlowExplanation(left, right, settings, distance, flows)


BOXES = QueryKind(_settings, _describe, _shortlister, _explain)
