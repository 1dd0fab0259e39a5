"""Compare two files: first their thumbnails, then every frame at the detail of the smaller."""

import threading
from contextlib import nullcontext
from dataclasses import astuple
from itertools import repeat, zip_longest
from typing import Any

import numpy as np
from PIL import Image as Pillow

from nearsight.duplicates.originals import Originals
from nearsight.engine.arrays import Floats
from nearsight.engine.copies.compression import Compression, Version
from nearsight.engine.copies.matching import Match, match, screen
from nearsight.errors import NearsightError
from nearsight.files.decoders.shrinking import shrink_factor
from nearsight.files.frames import Encoding, read_encoding, read_frames
from nearsight.files.pictures import Picture
from nearsight.loading.kinds import THUMBNAIL_SIDE

_MOST_PIXELS = 26_000_000  # A larger picture is halved until it fits.
_MOST_TIMES = 64  # So is one with this many times the pixels of the other.
_LARGE, _LARGE_AT_ONCE = 4_000_000, 3  # Pairs of more pixels take turns, to bound the memory.
_SIMILAR_SIZE = 0.7  # Pictures whose areas are nearer than this are halved equally often.
# The JPEG qualities that stand in for another lossy format, and for a palette.
_LOSSY_QUALITY, _PALETTE_QUALITY = 50, 95
# The roughest that a thumbnail may be: of a small file, and of one that it averages well.
_THUMBNAIL_QUALITIES = 30, 85


class Judge:
    def __init__(self, originals: Originals) -> None:
        self._originals, self._large = originals, threading.Semaphore(_LARGE_AT_ONCE)
        self.puzzling: set[int] = set()  # Those that differed from another only in full.

    def verdict(self, first: int, second: int) -> Match | None:
        """Whether two contents are one picture. If they may be and one is away, it raises."""
        originals, turned = self._originals, first > second
        pair = sorted((first, second))
        question = "match", *map(originals.digest, pair)
        alike, found = originals.notes.answer(question, lambda: self._compare(pair))
        if not found:
            self.puzzling.update(pair if alike else ())
            return None
        for content in pair:
            originals.best(content)
        (one, other), source, misfit = found
        if turned:
            return Match((other, one), None if source is None else 1 - source, misfit)
        return Match((one, other), source, misfit)

    def _compare(self, pair: list[int]) -> tuple[bool, Any]:
        """Whether the thumbnails match, and the fields of the files' match."""
        originals = self._originals
        sizes = [(it.width, it.height) for k in pair for it in originals.names(k, 1)]
        averaged = min(map(max, sizes)) >= 2 * THUMBNAIL_SIDE
        compression = Compression.like_quality(_THUMBNAIL_QUALITIES[averaged])
        first, second = (Version(originals.thumbnail(it), compression) for it in pair)
        if (place := screen(first, second, sizes[0] == sizes[1])) is None:
            return False, None
        with self._large if max(w * h for w, h in sizes) > _LARGE else nullcontext():
            contents = [originals.read(it) for it in pair]
            try:
                found = _match_files(contents, _pixel_limits(sizes), place)
            except NearsightError:  # What cannot be seen whole is a copy of nothing.
                found = None
        return True, found and astuple(found)


def _pixel_limits(sizes: list[tuple[int, int]]) -> list[int]:
    """How large to read two pictures. The one with more pixels still has more."""
    pixels = [width * height for width, height in sizes]
    larger = int(np.argmax(pixels))
    limits = [min(_MOST_PIXELS, _MOST_TIMES * min(pixels))] * 2
    if (factor := shrink_factor(sizes[larger], limits[larger])) == 1:
        return [_MOST_PIXELS] * 2
    left = int(np.prod(-(-np.array(sizes[larger]) // factor)))
    similar = min(pixels) > _SIMILAR_SIZE * max(pixels)
    limits[1 - larger] = left if similar else int(_SIMILAR_SIZE * left)
    return limits


def _version(frame: Picture, header: Encoding) -> Version:
    compression = Compression()
    if header.jpeg:
        compression = Compression.of_jpeg(header.jpeg)
    elif header.lossy or header.palette:
        compression = Compression.like_quality(_LOSSY_QUALITY if header.lossy else _PALETTE_QUALITY)
    image = Pillow.fromarray(frame.rgb)
    return Version(image, compression.shrunk(round(max(frame.size) / max(image.size))))


def _match_files(contents: list[bytes], limits: list[int], place: Floats) -> Match | None:
    headers, matches = [read_encoding(it) for it in contents], []
    frames = map(read_frames, contents, limits)
    versions = (
        map(_version, each, repeat(header)) for each, header in zip(frames, headers, strict=True)
    )
    for first, second in zip_longest(*versions):
        if not (found := first and second and match(first, second, place)):
            return None
        matches.append(found)
    one, other = (all(it.covers[k] for it in matches) for k in (0, 1))
    source = next((it.source for it in matches if it.source is not None), None)
    # Saving again loses a camera's tags, and never makes them.
    merits = [(it.of_the_shot, source == k, it.deep, it.tags) for k, it in enumerate(headers)]
    source = None if merits[0] == merits[1] else int(merits[1] > merits[0])
    return Match((one, other), source, max(it.misfit for it in matches)) if one or other else None
