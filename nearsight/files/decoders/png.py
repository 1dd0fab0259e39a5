"""PNG, also with the deep colour and the large chunks that Pillow cannot read."""

import re
import struct
import zlib
from contextlib import suppress

import numpy as np
from PIL import ImageFile

from nearsight.errors import NearsightError
from nearsight.files import formats, memory
from nearsight.files.decoders import depths, pillow
from nearsight.files.decoders.shrinking import Picture, to_picture

# A bit depth of 16, and the colour types RGB, grey with alpha, and RGB with alpha.
_DEEP_COLOUR = re.compile(rb"\x89PNG.{20}\x10[\x02\x04\x06]", re.DOTALL)
_TWELVE_BIT_TOP = (2**12 - 1) >> 8
_TEXT_CHUNKS, _PROFILE_CHUNK = (b"tEXt", b"zTXt", b"iTXt"), b"iCCP"
_PROFILE_BYTES = 16 << 20  # Printers' profiles, the largest, take a few megabytes.


def read(content: bytes, max_pixels: int) -> Picture:
    try:
        return _decode(pillow.open_image(content), content, max_pixels)
    except NearsightError:
        raise
    except ValueError:  # Pillow refuses a chunk that inflates to over 1 MB.
        content, profile = _without_metadata(content)
    image = pillow.open_image(content)
    image.info["icc_profile"] = profile
    return _decode(image, content, max_pixels)


def has_deep_colour(content: bytes) -> bool:
    return _DEEP_COLOUR.match(content) is not None


def _decode(image: ImageFile.ImageFile, content: bytes, max_pixels: int) -> Picture:
    if not has_deep_colour(content):
        return pillow.read_image(image, max_pixels)
    import imagecodecs

    formats.check_size(*image.size)
    with memory.room_for(image.width * image.height * 16):
        # Pillow keeps the top bytes alone, which leaves a 12-bit sensor's picture black.
        if depths.sound_extremes(np.asarray(image)[..., :3])[1] > _TWELVE_BIT_TOP:
            return to_picture(image, max_pixels)
        scaled = depths.image_from_array(imagecodecs.png_decode(content))
        # libpng has already turned a transparent colour into alpha.
        scaled.info = {key: value for key, value in image.info.items() if key != "transparency"}
        return to_picture(scaled, max_pixels)


def _without_metadata(content: bytes) -> tuple[bytes, bytes | None]:
    """The file without its texts and its ICC profile, and that profile."""
    kept, packed, at = bytearray(content[:8]), b"", 8
    while at + 8 <= len(content):
        length, kind = struct.unpack_from(">I4s", content, at)
        if not kind.isalpha():
            break
        if kind == _PROFILE_CHUNK:  # A name, a zero, the method of compression, and the profile.
            packed = content[at + 8 : at + 8 + length].partition(b"\0")[2][1:]
        elif kind not in _TEXT_CHUNKS:
            kept += content[at : at + length + 12]
        at += length + 12
    profile = None
    with suppress(zlib.error):
        profile = zlib.decompressobj().decompress(packed, _PROFILE_BYTES)
    return bytes(kept), profile
