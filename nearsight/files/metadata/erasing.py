"""Erase GPS positions from a picture's bytes. Its pixels and its other metadata stay as they are.

Positions are overwritten where they lie, so no offset in the file changes. That reaches the
previews within a file too, whatever its format. Only what is compressed is written anew.
"""

import io
import re
import zlib
from collections.abc import Iterator
from contextlib import suppress

from nearsight.errors import NearsightError
from nearsight.files import formats
from nearsight.files.metadata import blocks, exif
from nearsight.files.metadata.reading import metadata_of
from nearsight.files.quiet import quiet

_STUCK = "Its GPS position cannot be erased; export it with positions, or leave it out."
_NAME = rb"[\w.-]{1,40}:\w{0,40}?(?:GPS|Gps|[Ll]atitude|[Ll]ongt?itude)\w{0,40}"
_TEXT = rb"[\t\r\n -~]"  # Never the bytes that divide a long packet between a JPEG's segments.
_PROPERTY = re.compile(
    rb"""\s%b\s*=\s*(["'])%b{0,500}?\1|<%b(?:\s[^<>\xff]*)?/>|<(%b)\b%b{0,5000}?</\2\s*>"""
    % (_NAME, _TEXT, _NAME, _NAME, _TEXT)
)
_LEFT_OVER = re.compile(rb"""<%b[\s>]|\s%b\s*=\s*["']""" % (_NAME, _NAME))
_IN_A_VIDEO = re.compile(rb"\xa9xyz.{4,20}?[+-][\d.]+[+-][\d.+-]+/", re.DOTALL)  # A motion photo's.
_MOST_DIRECTORIES = 10_000


def without_position(content: bytes) -> bytes:
    """The same bytes if they have no position. Raises if one cannot be erased."""
    by_format = {"PNG": _png, "JXL": _jpeg_xl}
    try:
        with quiet():
            erased = by_format.get(formats.format_of(content) or "", _erased)(content)
            file = io.BytesIO(erased)
            inner = [it.file.read() for it in blocks.blocks(file) if it.file is not file]
            if "latitude" in metadata_of(erased) or any(_erased(it) != it for it in inner):
                raise NearsightError(_STUCK)
    except NearsightError:
        raise
    except (zlib.error, *formats.DAMAGE) as error:
        raise NearsightError(_STUCK) from error
    return erased


def _erased(content: bytes) -> bytes:
    out, file = bytearray(content), io.BytesIO(content)
    for found in exif.HEADER.finditer(content):
        with suppress(*formats.DAMAGE):  # Mostly four bytes that only look like a header.
            before = content[max(found.start() - 10, 0) : found.start()]
            tiff = exif.Tiff(file, found.start(), _end(before, found.start()))
            if before.endswith(b"CMT4"):
                _erase_directory(out, tiff, tiff.first)
            for directory in _with_positions(tiff):
                with suppress(*formats.DAMAGE):
                    _erase_directory(out, tiff, tiff.numbers(directory.tags[exif.GPS])[0])
                out[directory.start : directory.stop] = tiff.without(directory, exif.GPS)
    start = 0
    while (start := content.find(b"<rdf:RDF", start)) >= 0:
        stop = end if (end := content.find(b"</rdf:RDF>", start)) >= 0 else len(content)
        out[start:stop] = _PROPERTY.sub(lambda it: b" " * len(it[0]), out[start:stop])
        if _LEFT_OVER.search(out, start, stop):
            raise NearsightError(_STUCK)
        start = stop
    for found in _IN_A_VIDEO.finditer(content):
        digits = slice(found.start() + 8, found.end())
        out[digits] = re.sub(rb"\d", b"0", content[digits])
    return bytes(out)


def _end(before: bytes, start: int) -> int | None:
    """Where a JPEG's segment ends. A damaged offset must not lead into the pixels."""
    is_segment = before.startswith(b"\xff\xe1") and before.endswith(b"Exif\0\0")
    return start - 8 + int.from_bytes(before[2:4]) if is_segment else None


def _with_positions(tiff: exif.Tiff) -> Iterator[exif.Directory]:
    """Among every page and sub-picture, the directories that point to a position."""
    waiting, seen = [tiff.first], {0}
    while waiting and len(seen) < _MOST_DIRECTORIES:
        if (offset := waiting.pop()) in seen:
            continue
        seen.add(offset)
        with suppress(*formats.DAMAGE):
            directory = tiff.directory(offset)
            waiting.append(directory.following)
            for tag in directory.tags.keys() & {exif.EXIF, exif.SUB_PICTURES}:
                waiting += tiff.numbers(directory.tags[tag])[:_MOST_DIRECTORIES]
            if exif.GPS in directory.tags:
                yield directory


def _erase_directory(out: bytearray, tiff: exif.Tiff, offset: int) -> None:
    directory = tiff.directory(offset)
    for tag in directory.tags.values():
        out[tag.start : tag.start + tag.size] = bytes(tag.size)
    out[directory.start : directory.stop] = bytes(directory.stop - directory.start)


def _png(content: bytes) -> bytes:
    parts, end = [content[:8]], 8
    for name, start, size in blocks.png_chunks(io.BytesIO(content)):
        data, end = content[start : start + size], start + size + 4
        clean = _png_text(name, data) if name in blocks.PNG_TEXTS else (name, data)
        clean = (name, _erased(data)) if name not in (b"IDAT", *blocks.PNG_TEXTS) else clean
        if clean == (name, data):
            parts.append(content[start - 8 : end])
        elif clean:
            checksum = zlib.crc32(b"".join(clean)).to_bytes(4)
            parts += [len(clean[1]).to_bytes(4), *clean, checksum]
    return b"".join([*parts, _erased(content[end:])])


def _png_text(name: bytes, data: bytes) -> tuple[bytes, bytes] | None:
    """ImageMagick repeats each EXIF tag as a text of its own, and those are dropped."""
    keyword, text = blocks.png_text(name, data)
    if re.search(rb"(?i)gps|latitude|longitude", keyword):
        return None
    if (clean := _erased(text)) == text:
        return name, data
    if not keyword.startswith(blocks.PNG_PROFILE):
        return b"iTXt", keyword + bytes(5) + clean
    profile = f"\n{keyword.split()[-1].decode()}\n{len(clean):8}\n{clean.hex()}\n"
    return b"tEXt", keyword + b"\0" + profile.encode()


def _jpeg_xl(content: bytes) -> bytes:
    parts, end = [], 0
    for box in blocks.jpeg_xl_boxes(io.BytesIO(content)):
        if (clean := _erased(box.content)) != box.content:
            parts += [content[end : box.start], (len(clean) + 8).to_bytes(4), box.name, clean]
            end = box.stop
    return b"".join([*parts, content[end:]])
