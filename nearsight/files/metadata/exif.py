"""The directories of tags that EXIF, TIFF and most RAW files are made of.

Pillow reads them too, but does not tell where a value lies, which erasing it in place needs.
"""

import io
import re
import struct
from typing import IO, Any, NamedTuple

HEADER = re.compile(rb"II(?:[*+U]\0|R[OS])|MM(?:\0[*+]|OR)")  # With Olympus's and Panasonic's.
EXIF, GPS, SUB_PICTURES = 34665, 34853, 330

# How `struct` reads each type of value. Text and plain bytes are both "s".
_UNITS = {1: "B", 2: "s", 3: "H", 4: "I", 5: "II", 6: "b", 7: "s", 8: "h", 9: "i", 10: "ii"}
_UNITS |= {11: "f", 12: "d", 13: "I", 16: "Q", 17: "q", 18: "Q"}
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
    """The structure from `base` to `end` in a file. Damage raises one of `formats.DAMAGE`."""

    def __init__(self, file: IO[bytes], base: int = 0, end: int | None = None) -> None:
        size = file.seek(0, io.SEEK_END)
        self._file, self._base, self._end = file, base, min(end or size, size)
        if not HEADER.match(head := self._read(base, 16)):
            raise ValueError("No TIFF header.")
        self._order = "<" if head.startswith(b"II") else ">"
        is_big = b"+" in head[2:4]
        self._count, self._offset, self._room = ("Q", "Q", 8) if is_big else ("H", "I", 4)
        [self.first] = struct.unpack_from(self._order + self._offset, head, self._room)

    def _read(self, start: int, size: int) -> bytes:
        self._file.seek(start := min(start, self._end))
        return self._file.read(min(size, _MOST_BYTES, self._end - start))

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

    def without(self, directory: Directory, tag: int) -> bytes:
        """A directory's bytes with one tag less, and padded to their old length."""
        whole = self._read(directory.start, directory.stop - directory.start)
        counter, length = struct.Struct(self._order + self._count), 4 + 2 * self._room
        end = counter.size + counter.unpack_from(whole)[0] * length
        entries = [whole[at : at + length] for at in range(counter.size, end, length)]
        kept = [it for it in entries if not it.startswith(struct.pack(f"{self._order}H", tag))]
        shorter = b"".join([counter.pack(len(kept)), *kept, whole[end:]])
        return shorter.ljust(len(whole), b"\0")

    def content(self, tag: Tag) -> bytes:
        return self._read(tag.start, tag.size)

    def numbers(self, tag: Tag) -> list[Any]:
        """A fraction with a denominator of 0 counts as 0."""
        if (unit := _UNITS[tag.kind]) == "s":
            return []
        found = struct.iter_unpack(self._order + unit, self.content(tag))
        return [it[0] if len(it) == 1 else it[0] / it[1] if it[1] else 0 for it in found]
