"""A collection's images as they stood at one revision. It is shared, and never changes."""

import os
import zlib
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any
from unicodedata import normalize

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from cachetools import LRUCache

from nearsight.engine.arrays import Array, Indices
from nearsight.engine.forks import ForkSafeLock
from nearsight.errors import NearsightError
from nearsight.files import names
from nearsight.files.content import digest_of, read_file
from nearsight.files.pictures import encode_jpeg, read_picture
from nearsight.files.values.names import BUILT_IN, Value, is_position
from nearsight.index_store import derived, images, records
from nearsight.index_store.collections import CollectionStore, Session
from nearsight.loading.details import Details
from nearsight.loading.kinds import THUMBNAIL_SIDE, THUMBNAILS

_MANY = 1000  # For fewer paths, bisecting beats hashing a large collection's.
_PAGE = 4000  # So many images have their fields loaded together.
_latest: LRUCache[CollectionStore, "Snapshot"] = LRUCache(4)
_latest_lock = ForkSafeLock()


@dataclass(frozen=True)
class Image:
    """An image in a collection. It can be a query.

    Attributes:
        path: What it is known by in the collection.
        category: Its label or else its folder, if it has either.
        width: Of the upright original, in pixels.
        height: Likewise.
        digest: A hash of its content.
        file: Where its original is.

    Example:
        >>> photos.image("cats/0.png").category
        'cats'
    """

    path: str
    category: str | None
    width: int
    height: int
    digest: str = field(repr=False)
    file: Path = field(repr=False)
    _id: int = field(default=0, repr=False, compare=False)
    _details: Details | None = field(default=None, repr=False, compare=False)

    def _further(self) -> dict[str, Value]:
        return self._details.fields(self._id, self.digest, self.file) if self._details else {}

    @property
    def fields(self) -> dict[str, Value]:
        """Each field that it has, by name, as stored when first asked for. See also `gps`."""
        own = {"path": self.path, "folder": self.path.rpartition("/")[0], "category": self.category}
        found = own | {"width": self.width, "height": self.height} | self._further()
        ordered = dict.fromkeys(BUILT_IN) | found
        return {
            at: it for at, it in ordered.items() if it not in (None, "") and not is_position(at, it)
        }

    @property
    def gps(self) -> dict[str, Value]:
        """The fields that say where it was taken, such as latitude. `fields` leaves them out."""
        return {name: it for name, it in self._further().items() if is_position(name, it)}

    @property
    def file_size(self) -> int:
        """In bytes, or 0 if the file is out of reach."""
        with suppress(OSError):
            return self.file.stat().st_size
        return 0

    def check_file(self) -> None:
        """Raise as `content` would. A file whose size and times are as they were is not read."""
        with suppress(OSError):
            status, readable = self.file.stat(), os.access(self.file, os.R_OK)
            if readable and self._details and self._details.is_untouched(self._id, status):
                return
        self.content()

    def content(self) -> bytes:
        """The original file's bytes, which must be those that were indexed."""
        try:
            content = read_file(self.file)
        except NearsightError as error:
            reason = f"{self.file}: {error} Reconnect its folder, or index the collection again."
            raise NearsightError(reason) from error
        if digest_of(content) != self.digest:
            raise NearsightError(f"{self.file} has changed; index the collection again.")
        return content

    def thumbnail(self, store: CollectionStore) -> bytes:
        """The stored JPEG, or else one that is made from the original."""
        if (saved := derived.load(store, THUMBNAILS, self.digest)) is not None:
            return bytes(saved)
        thumbnail = encode_jpeg(read_picture(self.content()).rgb, THUMBNAIL_SIDE)
        derived.save(store, THUMBNAILS, self.digest, thumbnail)
        return thumbnail


class Snapshot:
    """Images are known by their position in order of path."""

    def __init__(self, store: CollectionStore, session: Session) -> None:
        self.store, self.revision = store, session.header.revision
        self._table = images.table(session).combine_chunks()
        sources = [images.uploads(store), *images.sources(session)]
        self._roots = {source.source: source.root for source in sources}

    @classmethod
    def of(cls, store: CollectionStore, session: Session | None = None) -> "Snapshot":
        if session is None:
            revision = store.header().revision
            with _latest_lock:
                if store in _latest and _latest[store].revision == revision:
                    return _latest[store]
            with store.session() as opened:
                return cls.of(store, opened)
        with _latest_lock:
            if store not in _latest or _latest[store].revision != session.header.revision:
                _latest[store] = cls(store, session)
            return _latest[store]

    def __len__(self) -> int:
        return len(self._table)

    def column(self, name: str, positions: Indices | None = None) -> list[str]:
        """Paths, categories or digests. No category is the empty one."""
        values = self._table[name]
        chosen: list[str] = (
            values if positions is None else values.take(_arrow(positions))
        ).to_pylist()
        return chosen

    def values(self, name: str) -> pa.ChunkedArray:
        """A whole column, which may also be of widths, heights or ids."""
        return self._table[name]

    def _pages(self, positions: Iterable[int]) -> Iterator[tuple[Any, Details]]:
        table = self._table.take(_arrow(np.fromiter(positions, np.int64)))
        for start in range(0, len(table), _PAGE):
            rows = table.slice(start, _PAGE).to_pylist()
            details = Details(self.store, [it["id"] for it in rows], [it["digest"] for it in rows])
            yield from ((row, details) for row in rows)

    def images(self, positions: Iterable[int]) -> list[Image]:
        return [
            Image(
                row["path"],
                row["category"] or None,
                row["width"],
                row["height"],
                row["digest"],
                _file(self._roots[row["source"]], row["file"]),
                row["id"],
                details,
            )
            for row, details in self._pages(positions)
        ]

    def given(self, positions: Indices) -> list[dict[str, Value]]:
        """The fields and sets that people gave each of these images."""
        return [details.given(row["id"]) for row, details in self._pages(positions)]

    def find(self, path: str) -> int | None:
        """Accents may be typed composed and stored decomposed, or the other way round."""
        paths, path = self._table["path"], names.printable(path)
        for spelt in dict.fromkeys([path, normalize("NFC", path), normalize("NFD", path)]):
            position = bisect_left(paths, spelt, key=lambda value: value.as_py())
            if position < len(self) and paths[position].as_py() == spelt:
                return position
        return None

    def position(self, path: str) -> int:
        if (position := self.find(path)) is None:
            raise NearsightError(f'The collection has no image "{path}".')
        return position

    def image(self, path: str) -> Image:
        return self.images([self.position(path)])[0]

    def find_all(self, paths: Sequence[str]) -> list[int | None]:
        """Like `find`, in time that suits many paths."""
        if len(paths) < _MANY:
            return list(map(self.find, paths))
        wanted = pa.array(map(names.printable, paths), pa.string())
        found = pc.index_in(wanted, self._table["path"]).to_pylist()
        return [
            self.find(path) if at is None else at for path, at in zip(paths, found, strict=True)
        ]

    def positions(self, paths: Sequence[str]) -> Indices:
        """Like `position`, in time that suits many paths."""
        found = zip(paths, self.find_all(paths), strict=True)
        return np.array([self.position(path) if at is None else at for path, at in found], np.int64)

    def places(self) -> dict[str, str]:
        """By path, where each image's file is. An upload's folder would say nothing about it."""
        roots = {source: root.as_posix() for source, root in self._roots.items()}
        rows = zip(*(self._table[it].to_pylist() for it in ("path", "source", "file")), strict=True)
        return {
            path: path if source == images.UPLOADS else f"{roots[source]}/{file}"
            for path, source, file in rows
        }

    def with_digest(self, digest: str) -> Indices:
        return _positions(pc.starts_with(self._table["digest"], digest))

    @cached_property
    def categories(self) -> tuple[list[str], Indices]:
        """The distinct categories, the empty one too, and each image's place among them."""
        encoded = self._table["category"].combine_chunks().dictionary_encode()
        return encoded.dictionary.to_pylist(), np.from_dlpack(encoded.indices).astype(np.int64)

    def contents(self, positions: Indices) -> Array:
        """Keys that order images by their content. Identical files go by a hash of their path."""
        pairs = zip(self.column("digest", positions), self.column("path", positions), strict=True)
        return np.array([f"{digest}{zlib.crc32(path.encode()):08x}" for digest, path in pairs], "S")

    def stored(self, image: Image, recipe: str) -> Array | None:
        """What is stored for one image under a recipe's key."""
        with self.store.session() as session:
            found = records.stored(session, recipe, [image.digest]).values()
        return next(iter(records.read(self.store.folder, found)), None)


def _file(root: Path, name: str) -> Path:
    """Only a name with an escape can be spelt otherwise on the disk."""
    return names.on_disk(root / name) if "%" in name else root / name


# `pa.array` and `to_numpy` import pandas, which takes longer than a search.
def _arrow(positions: Indices) -> pa.Array:
    buffer = pa.py_buffer(np.ascontiguousarray(positions, np.int64))
    return pa.Array.from_buffers(pa.int64(), len(positions), [None, buffer])


def _positions(mask: pa.ChunkedArray) -> Indices:
    return np.array(pc.indices_nonzero(mask.combine_chunks()).to_pylist(), np.int64)
