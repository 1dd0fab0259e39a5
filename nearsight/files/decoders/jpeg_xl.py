"""JPEG XL, through imagecodecs."""

from contextlib import suppress
from dataclasses import replace
from typing import Any

import imagecodecs
import numpy as np
from numpy.typing import NDArray
from PIL import Image

from nearsight.files import formats, memory
from nearsight.files.decoders import colours, depths, jpeg, transparency
from nearsight.files.decoders.jpeg_xl_header import ALPHA, CodestreamHeader, boxes, read_header
from nearsight.files.decoders.shrinking import Picture, to_picture

_BYTES_A_SAMPLE = 10  # At the peak, as the decoder works in floats.


def read(content: bytes, max_pixels: int) -> Picture:
    header = read_header(content)
    (width, height), channels = header.size, 3 + len(header.extra_channels)
    formats.check_size(width, height * -(-channels // 5))
    room = width * height * channels * _BYTES_A_SAMPLE
    if any(kind == b"jbrd" for kind, _ in boxes(content)):
        # It is a repacked JPEG, which gives the very pixels and profile of the original.
        with suppress(*formats.DAMAGE):
            with memory.room_for(room):
                original = bytes(imagecodecs.jpegxl_decode_jpeg(content, numthreads=1))
            return jpeg.read(original, max_pixels, header.orientation)
    with memory.room_for(room):
        values = imagecodecs.jpegxl_decode(content, 0, keeporientation=True, numthreads=1)
        return to_picture(_to_image(values, header), max_pixels, None, header.orientation)


def _to_image(values: NDArray[Any], header: CodestreamHeader) -> Image.Image:
    if (
        header.extra_channels
        and values.shape[1:] == header.size[::-1]
        and ALPHA not in header.extra_channels
    ):
        values = values[0]  # Grey comes in planes when it has further channels.
    space, white = header.space, 1 if values.dtype.kind == "f" else header.white
    if space.transfer == colours.LINEAR and values.itemsize > 1 and not header.premultiplied:
        # Linear light in 8 bits would have steps in the shadows, and its square root has none.
        values, space = values.astype(np.float32).clip(0, white), replace(space, gamma=2)
        colour = values if values.ndim == 2 else values[..., : 3 if values.shape[2] > 2 else 1]
        np.sqrt(colour * white, out=colour)
    image = Image.fromarray(depths.to_bytes(values, (0, white)))
    if header.premultiplied:
        image = transparency.unmultiplied(image)
    image.info["icc_profile"] = colours.profile_of(space, image.mode)
    return image
