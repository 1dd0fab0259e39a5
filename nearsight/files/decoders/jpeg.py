"""JPEG: decoded at reduced size, whatever follows its last row."""

import io
import re
import struct
from contextlib import closing

from PIL import Image
from PIL.JpegImagePlugin import JpegImageFile

from nearsight.files import formats, memory
from nearsight.files.decoders.shrinking import Picture, shrink_factor, to_picture

_MOST_REDUCTION = 8
_END, _SCAN = b"\xff\xd9", b"\xff\xda"
_MARKER = re.compile(rb"\xff[^\0\xd0-\xd7\xff]")  # Not a stuffed byte, a restart or padding.
_BETWEEN_SCANS = (b"\xff\xc4", b"\xff\xdb", b"\xff\xdd", _SCAN)  # Tables, and the next scan.
_FILLER = bytes(range(37, 250, 3)) * 64  # Anything with no marker in it.


def read(content: bytes, max_pixels: int, orientation: int | None = None) -> Picture:
    """`orientation` replaces the one in the file's EXIF."""
    try:
        return _decode(content, max_pixels, orientation)
    except OSError:
        # Some cameras write no end marker, or put their own data in its place.
        scans = _up_to_last_row(content)
        if not _has_every_row(scans):
            raise
    return _decode(scans + _END, max_pixels, orientation)


def _decode(content: bytes, max_pixels: int, orientation: int | None) -> Picture:
    image, _, one_scan = _open(content)
    formats.check_size(*(size := image.size), reduced=one_scan)
    if (scale := min(shrink_factor(size, max_pixels), _MOST_REDUCTION)) > 1:
        image.draft(None, (max(size[0] // scale, 1), max(size[1] // scale, 1)))
    # Of several scans, the decoder keeps every coefficient until the last.
    pixels = image.width * image.height if one_scan else size[0] * size[1]
    with memory.room_for(5 * pixels), closing(image):
        return to_picture(image, max_pixels, size, orientation)


def _open(content: bytes) -> tuple[JpegImageFile, int, bool]:
    """The image, where the data of its first scan starts, and whether that is its only scan."""
    try:
        image = JpegImageFile(file := io.BytesIO(content))
    except Image.DecompressionBombError:
        image, file = _open_huge(content, file.tell())
    start = file.tell()  # Opening reads just so far.
    has_all_channels = content.startswith(_SCAN, start - 8 - 2 * len(image.getbands()))
    return image, start, has_all_channels and not image.info.get("progressive")


def _open_huge(content: bytes, frame_end: int) -> tuple[JpegImageFile, io.BytesIO]:
    """Pillow's limit ignores a reduced decode, and is the host's to set. `_decode` has its own.

    So the header is read while its frame, which ends at `frame_end`, says 1×1 pixels.
    """
    # A frame has its length, precision, height, width, and three bytes for each channel.
    starts = (frame_end - 8 - 3 * channels for channels in range(1, 5))
    start = next(it for it in starts if content.startswith((frame_end - it).to_bytes(2), it))
    file, sides = io.BytesIO(content), slice(start + 3, start + 7)
    file.getbuffer()[sides] = struct.pack(">HH", 1, 1)
    image = JpegImageFile(file)
    file.getbuffer()[sides] = content[sides]
    height, width = struct.unpack(">HH", content[sides])
    image._size = width, height
    return image, file


def _up_to_last_row(content: bytes) -> bytes:
    _, at, one_scan = _open(content)
    while marker := _MARKER.search(content, at):
        if one_scan or marker[0] not in _BETWEEN_SCANS:
            return content[: marker.start()]
        at = marker.end() + int.from_bytes(content[marker.end() : marker.end() + 2])
    return content.rstrip(b"\xff")


def _has_every_row(scans: bytes) -> bool:
    """The decoder makes up what is missing, so see whether more data would change the picture."""
    image, _, one_scan = _open(scans)
    # Later scans hold only fine detail, which a reduced picture would not miss.
    reduction = _MOST_REDUCTION if one_scan else 1
    pixels = -(-image.width // reduction) * -(-image.height // reduction)
    bare, filled = (_decode(scans + tail + _END, pixels, 0).rgb for tail in (b"", _FILLER))
    return bool((bare == filled).all())
