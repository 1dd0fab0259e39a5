"""Looking at what is in a collection."""

import unicodedata
from collections.abc import Iterable

import numpy as np

from nearsight.collection.handle import Handle
from nearsight.engine.arrays import Indices
from nearsight.files.csv_cells import to_csv
from nearsight.files.folders import Skipped
from nearsight.files.pictures import Picture, read_picture
from nearsight.index_store import images
from nearsight.loading.snapshot import Image, Snapshot
from nearsight.search.query import Query, picture_source


def _folded(text: str) -> str:
    return unicodedata.normalize("NFC", text).casefold()  # macOS stores accents apart.


def _matching(snapshot: Snapshot, category: str | None, named: str) -> Indices:
    positions = snapshot.in_category(category)
    if not (wanted := _folded(named)):
        return positions
    found = [wanted in _folded(path) for path in snapshot.column("path", positions)]
    return positions[np.array(found, np.bool_)]


class Browsing(Handle):
    def __len__(self) -> int:
        return len(Snapshot.of(self._store))

    def categories(self) -> dict[str, int]:
        """The number of images in each category. Those with none are under ""."""
        names, codes = Snapshot.of(self._store).categories
        return dict(sorted(zip(names, np.bincount(codes).tolist(), strict=True)))

    def images(
        self, category: str | None = None, start: int = 0, stop: int | None = None, named: str = ""
    ) -> list[Image]:
        """A slice of the images, in order of path. `named` is text in the path, in either case."""
        snapshot = Snapshot.of(self._store)
        return snapshot.images(_matching(snapshot, category, named)[start:stop])

    def count(self, category: str | None = None, named: str = "") -> int:
        return len(_matching(Snapshot.of(self._store), category, named))

    def images_at(self, paths: Iterable[str]) -> list[Image]:
        """Those of these images that are in the collection, in order of path."""
        snapshot, wanted = Snapshot.of(self._store), set(paths)
        return snapshot.images(at for at, it in enumerate(snapshot.column("path")) if it in wanted)

    def image(self, path: str) -> Image:
        snapshot = Snapshot.of(self._store)
        return snapshot.images([snapshot.position(path)])[0]

    def thumbnail(self, image: Image) -> bytes:
        """A JPEG of at most 384 pixels a side."""
        return image.thumbnail(self._store)

    def picture(self, query: Query) -> Picture:
        """A query's upright pixels, as every measure sees them."""
        return read_picture(picture_source(Snapshot.of(self._store), query))

    def sources(self) -> list[str]:
        with self._store.session() as session:
            return [source.location for source in images.sources(session)]

    def skipped(self) -> list[Skipped]:
        """What the last indexing left out, and why."""
        with self._store.session() as session:
            return [Skipped(*row) for row in images.skipped(session)]

    def labels_csv(self) -> bytes:
        snapshot = Snapshot.of(self._store)
        rows = zip(snapshot.column("path"), snapshot.column("category"), strict=True)
        return to_csv(["path", "category"], rows)
