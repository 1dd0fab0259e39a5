"""Photoshop documents, through psd-tools: the merged picture, or else the layers put together."""

import io
import struct

from PIL import Image
from psd_tools import PSDImage
from psd_tools.constants import Resource

from nearsight.errors import NearsightError
from nearsight.files import formats, memory
from nearsight.files.decoders import colours
from nearsight.files.decoders.shrinking import Picture, to_picture

# Putting layers together works in floats on the whole canvas, once for each layer.
_MERGING_BYTES_A_PIXEL, _MERGED_PIXELS, _LAYER_PIXELS = 160, 13_000_000, 100_000_000
_NOT_MERGED = (
    "The document has no merged picture, and its layers cannot be put together here; "
    'save it with "Maximize Compatibility", or export it as PNG.'
)


def read(content: bytes, max_pixels: int) -> Picture:
    channels, height, width, depth = struct.unpack_from(">HIIH", content, 12)
    formats.check_size(width, height * -(-channels // 5))
    document = PSDImage.open(io.BytesIO(content))
    merged = document.has_preview()
    cost = channels * (3 * depth // 8 + 1) + 12 if merged else _MERGING_BYTES_A_PIXEL
    with memory.room_for(width * height * cost):
        image = document.topil(apply_icc=False) or _merge(document)
        profile = document.image_resources.get_data(Resource.ICC_PROFILE)
        if depth == 32 and not profile:
            profile = colours.profile_of(colours.ColourSpace(colours.LINEAR), image.mode)
        image.info["icc_profile"] = profile
        return to_picture(image, max_pixels)


def _merge(document: PSDImage) -> Image.Image:
    canvas = document.width * document.height
    sizes = [max(it.width * it.height, canvas) for it in document.descendants() if it.is_visible()]
    if not sizes or max(sizes) > _MERGED_PIXELS or sum(sizes) > _LAYER_PIXELS:
        raise NearsightError(_NOT_MERGED)
    document.max_alloc_bytes = memory.DECODING_BYTES
    try:
        return document.composite(apply_icc=False)
    except (ImportError, *formats.DAMAGE) as error:  # Vector shapes need a further library.
        raise NearsightError(_NOT_MERGED) from error
