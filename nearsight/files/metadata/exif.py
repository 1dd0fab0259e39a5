"""The directories of tags that EXIF, TIFF and most RAW files are made of.

Pillow reads them too, but does not tell where a value lies, which erasing it in place needs.
"""

import io
import re
import struct
from typing import IO, Any, NamedTuple

HEADER = re.compile(rb"II(?:[*+U]\0|R[OS])|MM(?:\0[*+]|OR)")  # With Olympus's and Panasonic's.
EXIF, GPS, SUB_PICTURES = 34665, 34853, 330

_UNITS = dict(zip((1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 16, 17, 18), (
    "B", "s", "H", "I", "II", "b", "s", "h", "i", "ii", "f", "d", "I", "Q", "q", "Q"
), strict=True))  # fmt: skip
_SIZES = {kind: struct.calcsize(f"<{unit}") for kind, unit in _UNITS.items()}
_MOST_TAGS, _MOST_BYTES = 1000, 16 << 20


class Tag(NamedTuple):
    """Its value is `size` bytes at `start`, from the beginning of the file."""

    kind: int
    start: int
    size: int


class Directory(NamedTuple):
    """It lies from `start` to `stop` in the file. `following` is the next one's offset, or 0."""

    tags: dict[int, Tag]
    start: int
    stop: int
    following: int


class Tiff:
    """The structure that starts at `base` in a file. Damage raises one of `formats.DAMAGE`."""

    def __init__(self, file: IO[bytes], base: int = 0) -> None:
        self._file, self._base, self._end = file, base, file.seek(0, io.SEEK_END)
        if not HEADER.match(head := self._read(base, 16)):
            raise ValueError("No TIFF header.")
        self._order = "<" if head.startswith(b"II") else ">"
        is_big = b"+" in head[2:4]
        self._count, self._offset, self._room = ("Q", "Q", 8) if is_big else ("H", "I", 4)
        [self.first] = struct.unpack_from(self._order + self._offset, head, self._room)

    def _read(self, start: int, size: int) -> bytes:
        self._file.seek(min(start, self._end))
        return self._file.read(min(size, _MOST_BYTES))

    def directory(self, offset: int) -> Directory:
        start, counter = self._base + offset, struct.Struct(self._order + self._count)
        entry = struct.Struct(f"{self._order}HH{self._offset * 2}")
        [count] = counter.unpack(self._read(start, counter.size))
        if count > _MOST_TAGS or offset < 8:
            raise ValueError("No directory.")
        first, length = start + counter.size, count * entry.size
        table, tags = self._read(first, length + self._room), {}
        whole = table[: min(length, len(table) - len(table) % entry.size)]
        for row, (tag, kind, units, at) in enumerate(entry.iter_unpack(whole), start=1):
            size = units * _SIZES.get(kind, 0)
            place = first + row * entry.size - self._room if size <= self._room else self._base + at
            if size and place + size <= self._end:
                tags[tag] = Tag(kind, place, size)
        following = int.from_bytes(table[length:], "little" if self._order == "<" else "big")
        return Directory(tags, start, first + len(table), following)

    def content(self, tag: Tag) -> bytes:
        return self._read(tag.start, tag.size)

    def numbers(self, tag: Tag) -> list[Any]:
        """A fraction with a denominator of 0 counts as 0."""
        if (unit := _UNITS[tag.kind]) == "s":
            return []
        found = struct.iter_unpack(self._order + unit, self.content(tag))
        return [it[0] if len(it) == 1 else it[0] / it[1] if it[1] else 0 for it in found]
