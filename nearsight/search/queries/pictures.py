"""Whole pictures and signatures as queries. What is stored for one is not computed again."""

from collections.abc import Sequence

import numpy as np

from nearsight.engine.arrays import Array, Pixels
from nearsight.engine.batch import Batch
from nearsight.engine.pipeline import SUBJECTS, cut, describe, reading, unpack_regions
from nearsight.engine.probes.subject import region_map
from nearsight.engine.ranking import WholeScorer
from nearsight.engine.segmentation.regions import stretch
from nearsight.engine.settings import ResolvedSettings, Settings
from nearsight.engine.signature import Signature
from nearsight.errors import NearsightError
from nearsight.explanation.base import Explanation
from nearsight.explanation.pair import explain_sides
from nearsight.explanation.side import Side
from nearsight.files.pictures import read_picture
from nearsight.loading.kinds import REGION_MAPS
from nearsight.loading.snapshot import Image, Snapshot
from nearsight.loading.view import View
from nearsight.pairs import made_with, signature_of, table_of
from nearsight.search.candidates import Shortlister
from nearsight.search.queries.kind import Example, QueryKind
from nearsight.search.queries.lookup import PictureQuery, own_position, picture_source


def _settings(
    asked: Settings, defaults: ResolvedSettings, queries: Sequence[PictureQuery]
) -> ResolvedSettings:
    return asked.resolved(*made_with(queries), defaults)


def whole_example(view: View, query: PictureQuery) -> Example:
    position = own_position(view.snapshot, query)
    if position is not None and view.tables.ids[position] >= 0:
        batch = view.load(np.array([position]))
    elif isinstance(query, Signature):
        batch = Batch.of([signature_of(query, view.settings)], view.settings)
    else:
        table = table_of(picture_source(view.snapshot, query), view.settings)
        batch = Batch.of_tables([table], view.settings)
    return Example(WholeScorer(batch), batch, position, query=query)


def side(snapshot: Snapshot, query: PictureQuery, settings: ResolvedSettings) -> Side:
    """A query with its parts, which are the stored ones if it is in the collection."""
    if isinstance(query, Signature):
        return Side(signature_of(query, settings))
    if (recipe := reading(settings).recipe) == SUBJECTS:
        return subject_side(snapshot, query, settings)[0]
    position = own_position(snapshot, query)
    if position is not None and recipe.parts == "regions":
        [image] = snapshot.images([position])
        table, regions = (snapshot.stored(image, key) for key in (recipe.key, REGION_MAPS))
        if table is not None and regions is not None:
            picture = _look(snapshot, query, image)
            labels = stretch(unpack_regions(regions), *picture.shape[:2])
            return Side(Signature.from_table(table, settings), picture, labels)
    return Side.of(read_picture(picture_source(snapshot, query)).rgb, settings)


def subject_side(
    snapshot: Snapshot, query: PictureQuery, settings: ResolvedSettings
) -> tuple[Side, Array]:
    """A query with its learned regions, and the table that they are in."""
    position = own_position(snapshot, query)
    images = snapshot.images([] if position is None else [position])
    if images and (table := snapshot.stored(images[0], SUBJECTS.key)) is not None:
        picture = _look(snapshot, query, images[0])
    else:
        picture = read_picture(picture_source(snapshot, query)).rgb
        table = describe(cut(picture, SUBJECTS), SUBJECTS)
    labels = stretch(region_map(table), *picture.shape[:2])
    return Side(Signature.from_table(table, settings), picture, labels), table


def _look(snapshot: Snapshot, query: PictureQuery, image: Image) -> Pixels:
    try:
        return read_picture(picture_source(snapshot, query)).rgb
    except NearsightError:  # Its drive is unplugged, and only the look is needed.
        return read_picture(image.thumbnail(snapshot.store)).rgb


def _explain(
    snapshot: Snapshot,
    like: Sequence[PictureQuery],
    at: int,
    other: PictureQuery,
    settings: ResolvedSettings,
) -> Explanation:
    left, right = (side(snapshot, it, settings) for it in (like[at], other))
    return explain_sides(left, right, settings)


PICTURES = QueryKind(
    _settings,
    lambda view, queries: [whole_example(view, it) for it in queries],
    Shortlister.of,
    _explain,
    symmetric=True,
)
