"""The task that workers run for one file, and the batching of its results into the store."""

import time
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from nearsight.engine.arrays import Array
from nearsight.engine.pipeline import PIPELINE, Recipe, cut, describe, pack_regions, unpack_regions
from nearsight.errors import NearsightError
from nearsight.files.pictures import encode_jpeg, read_picture
from nearsight.index_store import derived, images, records
from nearsight.index_store.collections import CollectionStore
from nearsight.index_store.images import FileRow
from nearsight.loading.kinds import REGION_MAPS, THUMBNAIL_SIDE, THUMBNAILS

# A batch is stored when it reaches any of these. It is the most that a crash can lose.
_BATCH_IMAGES, _BATCH_SECONDS, _BATCH_BYTES = 512, 3.0, 64 << 20


@dataclass(frozen=True)
class Analysis:
    size: tuple[int, int]
    arrays: dict[str, Array] = field(default_factory=dict)
    thumbnail: bytes | None = None


def analyse(
    content: bytes, recipes: Sequence[Recipe], regions: Array | None = None
) -> Analysis | str:
    """A file's tables, or why it is no picture. `regions` is its stored region map, if any."""
    try:
        picture = read_picture(content)
    except NearsightError as error:
        return str(error)
    arrays, thumbnail = {}, None
    for recipe in recipes:
        parts = cut(picture.rgb, recipe, None if regions is None else unpack_regions(regions))
        if recipe.parts == "regions" and regions is None:
            regions = arrays[REGION_MAPS] = pack_regions(parts.labels)
            thumbnail = encode_jpeg(picture.rgb, THUMBNAIL_SIDE)
        arrays[recipe.key] = describe(parts, recipe)
    return Analysis(picture.size, arrays, thumbnail)


class Batcher:
    """Collects results and commits them a batch at a time, and on leaving for any reason.

    If it is `renewing`, they replace all that was computed from the same content.
    """

    def __init__(self, store: CollectionStore, renewing: bool = False) -> None:
        self._store, self._renewing = store, renewing
        self._begin()

    def _begin(self) -> None:
        self.rows: list[FileRow] = []  # Not yet committed.
        self._arrays: dict[tuple[str, int], dict[str, Array]] = defaultdict(dict)
        self._sizes: dict[str, tuple[int, int]] = {}
        self._count = self._bytes = 0
        self._due = time.monotonic() + _BATCH_SECONDS

    def add(
        self, digest: str, analysis: Analysis, row: FileRow | None = None, pipeline: int = PIPELINE
    ) -> None:
        """`row` is the image to add with the arrays, and `pipeline` what found their regions."""
        for recipe, array in analysis.arrays.items():
            self._arrays[recipe, pipeline][digest] = array
            self._bytes += array.nbytes
        self._sizes[digest] = analysis.size
        if row:
            self.rows.append(row)
        if analysis.thumbnail:
            derived.save(self._store, THUMBNAILS, digest, analysis.thumbnail)
        self._count += 1
        if (
            self._count >= _BATCH_IMAGES
            or self._bytes >= _BATCH_BYTES
            or time.monotonic() > self._due
        ):
            self._commit()

    def _commit(self) -> None:
        rows, arrays, sizes = self.rows, self._arrays, self._sizes
        self._begin()
        if rows or arrays:
            with self._store.session(write=True) as session:
                if self._renewing:
                    records.forget(session, sizes)
                    images.set_sizes(session, sizes)
                for (recipe, pipeline), by_digest in arrays.items():
                    records.write(session, recipe, by_digest, pipeline)
                if rows:
                    images.put(session, rows)

    def __enter__(self) -> "Batcher":
        return self

    def __exit__(self, *_: object) -> None:
        self._commit()
