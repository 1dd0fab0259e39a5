"""Where each format keeps its EXIF, IPTC and XMP. No pixels are decoded."""

import io
import re
import struct
import zlib
from collections.abc import Iterator
from contextlib import suppress
from typing import IO, Literal, NamedTuple

from nearsight.errors import NearsightError
from nearsight.files import formats
from nearsight.files.metadata import exif

PNG_TEXTS = (b"tEXt", b"zTXt", b"iTXt")
PNG_PROFILE = b"Raw profile type"
_LARGEST = 16 << 20
_SEARCHED = 1 << 20  # In a format whose structure is not followed.
_RESOURCES: dict[int, "Kind"] = {1028: "iptc", 1058: "exif", 1060: "xmp"}
# Canon's CR3 has a TIFF structure for each directory. The fourth is the position's.
_IN_ANY_FILE = re.compile(rb"(?:Exif\0\0|Exif|CMT[124]|\0TTW.{4})(?=II\*\0|MM\0\*)", re.DOTALL)

Kind = Literal["exif", "gps", "iptc", "xmp"]


class Block(NamedTuple):
    kind: Kind
    file: IO[bytes]


class Chunk(NamedTuple):
    """A part of a PNG. Its `size` bytes of data are at `start`."""

    name: bytes
    start: int
    size: int


class Box(NamedTuple):
    """A JPEG XL file's EXIF or XMP, unpacked. The box lies from `start` to `stop`."""

    name: bytes
    content: bytes
    start: int
    stop: int


def blocks(file: IO[bytes]) -> Iterator[Block]:
    """Those that come before any damage."""
    file.seek(0)
    head = file.read(formats.HEAD_BYTES)
    walks = {"JPEG": _jpeg, "PNG": _png, "WEBP": _webp, "JXL": _jpeg_xl, "PSD": _psd}
    walks |= {"AVIF": _heif, "HEIF": _heif}
    if exif.HEADER.match(head):
        yield Block("exif", file)
    elif (format := formats.format_of(head)) in (*walks, "RAW", "JPEG2000", "GIF"):
        with suppress(NearsightError, zlib.error, *formats.DAMAGE):
            yield from walks.get(format or "", _anywhere)(file)


def _block(kind: Kind, content: bytes) -> Block:
    found = exif.HEADER.search(content, endpos=64) if kind == "exif" else None
    return Block(kind, io.BytesIO(content[found.start() :] if found else content))


def _jpeg(file: IO[bytes]) -> Iterator[Block]:
    file.seek(2)
    resources = b""
    while len(head := file.read(4)) == 4 and head[0] == 0xFF and head[1] != 0xDA:
        size = max(int.from_bytes(head[2:]) - 2, 0)
        if head[1] == 0xFF:  # Padding.
            file.seek(-3, io.SEEK_CUR)
        elif head[1] not in (0xE1, 0xED):
            file.seek(size, io.SEEK_CUR)
        elif (content := file.read(size)).startswith(b"Exif\0"):
            yield _block("exif", content)
        elif content.startswith(b"http://ns.adobe.com/xap/"):
            yield _block("xmp", content)
        elif content.startswith(b"Photoshop 3.0\0"):
            resources += content[14:]
    yield from _photoshop(resources)


def _photoshop(resources: bytes) -> Iterator[Block]:
    at = 0
    while resources.startswith(b"8BIM", at):
        number, name = struct.unpack_from(">HB", resources, at + 4)
        at += 6 + (name + 2) // 2 * 2 + 4
        size = int.from_bytes(resources[at - 4 : at])
        if number in _RESOURCES:
            yield _block(_RESOURCES[number], resources[at : at + size])
        at += size + size % 2


def _psd(file: IO[bytes]) -> Iterator[Block]:
    file.seek(26)
    file.seek(int.from_bytes(file.read(4)), io.SEEK_CUR)
    yield from _photoshop(file.read(min(int.from_bytes(file.read(4)), _LARGEST)))


def png_chunks(file: IO[bytes]) -> Iterator[Chunk]:
    at = 8
    while file.seek(at) and len(head := file.read(8)) == 8:
        yield (chunk := Chunk(head[4:], at + 8, int.from_bytes(head[:4])))
        if chunk.name == b"IEND":
            return
        at += chunk.size + 12


def png_text(name: bytes, content: bytes) -> tuple[bytes, bytes]:
    """A text chunk's keyword and its content. ImageMagick's profiles are hexadecimal no longer."""
    keyword, _, text = content.partition(b"\0")
    packed = name == b"zTXt" or (name == b"iTXt" and text[0] == 1)
    text = text[2:].split(b"\0", 2)[-1] if name == b"iTXt" else text[1:] if packed else text
    text = zlib.decompressobj().decompress(text, _LARGEST) if packed else text
    if keyword.startswith(PNG_PROFILE):
        text = bytes.fromhex(text.split(maxsplit=2)[-1].decode())
    return keyword, text


def _png(file: IO[bytes]) -> Iterator[Block]:
    for name, _, size in png_chunks(file):
        if name in (b"eXIf", b"exIf"):
            yield _block("exif", file.read(min(size, _LARGEST)))
        elif name in PNG_TEXTS:
            keyword, text = png_text(name, file.read(min(size, _LARGEST)))
            if text.startswith(b"8BIM"):
                yield from _photoshop(text)
            elif keyword.endswith(b"xmp"):
                yield _block("xmp", text)
            elif keyword.endswith((b"exif", b"APP1", b"iptc")):
                yield _block("iptc" if keyword.endswith(b"iptc") else "exif", text)


def _webp(file: IO[bytes]) -> Iterator[Block]:
    at = 12
    while file.seek(at) and len(head := file.read(8)) == 8:
        size = int.from_bytes(head[4:], "little")
        if head[:4] in (b"EXIF", b"XMP "):
            yield _block("exif" if head[:4] == b"EXIF" else "xmp", file.read(min(size, _LARGEST)))
        at += 8 + size + size % 2


def jpeg_xl_boxes(file: IO[bytes]) -> Iterator[Box]:
    end = file.seek(0, io.SEEK_END)
    file.seek(0)
    at = 12 if file.read(3) == bytes(3) else end  # A bare codestream has none.
    while at + 8 <= end:
        file.seek(at)
        size, name = struct.unpack(">I4s", file.read(8))
        size = int.from_bytes(file.read(8)) if size == 1 else size or end - at
        inner = file.read(4) if name == b"brob" else name
        if inner in (b"Exif", b"xml ") and 0 < (left := at + size - file.tell()) <= _LARGEST:
            content = file.read(left)
            yield Box(inner, _unpacked(content) if name == b"brob" else content, at, at + size)
        at += max(size, 8)


def _jpeg_xl(file: IO[bytes]) -> Iterator[Block]:
    for box in jpeg_xl_boxes(file):
        yield _block("exif" if box.name == b"Exif" else "xmp", box.content)


def _unpacked(content: bytes) -> bytes:
    import imagecodecs

    return bytes(imagecodecs.brotli_decode(content, out=_SEARCHED))


def _heif(file: IO[bytes]) -> Iterator[Block]:
    from nearsight.files.decoders.pillow import open_image

    file.seek(0)
    with open_image(file.read()) as image:
        found = dict(image.info)
    yield _block("exif", found.get("exif") or b"")
    yield _block("xmp", found.get("xmp") or b"")


def _anywhere(file: IO[bytes]) -> Iterator[Block]:
    file.seek(0)
    head = file.read(_SEARCHED)
    for found in _IN_ANY_FILE.finditer(head):
        yield _block("gps" if found[0] == b"CMT4" else "exif", head[found.end() :])
    yield _block("xmp", head)
