"""JPEG 2000, whose wavelets give a picture at reduced size when the whole is too large."""

from typing import Any

from nearsight.files import formats, memory
from nearsight.files.decoders import pillow
from nearsight.files.decoders.shrinking import Picture, shrink_factor, to_picture

_MOST_HALVINGS = 5  # What encoders store unless told otherwise.


def read(content: bytes, max_pixels: int) -> Picture:
    image: Any = pillow.open_image(content)
    size = width, height = image.size
    if width * height <= formats.PIXEL_LIMIT:
        return pillow.read_image(image, max_pixels)
    formats.check_size(*size, reduced=True)
    most = min(shrink_factor(size, max_pixels).bit_length() - 1, _MOST_HALVINGS)
    # Pillow rounds the reduced size to the nearest and its decoder rounds up. They must agree.
    usable = (n for n in range(most, 0, -1) if all(-it % 2**n <= 2**n / 2 for it in size))
    image.reduce = halvings = next(usable, 0)
    formats.check_size(width >> halvings, height >> halvings)
    with memory.room_for(memory.DECODING_BYTES):
        image.load()
        return to_picture(image.copy(), max_pixels, size)  # The copy has `reduce` as a method.
