"""Large pictures take turns, so that decoding needs no more memory on many cores than on two."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

from PIL import Image

DECODING_BYTES = 1 << 30
# At the peak. Pillow holds 4, and these decoders keep copies of their own.
_BYTES_A_PIXEL = {"WEBP": 16, "AVIF": 12, "HEIF": 12, "JPEG2000": 20, "TIFF": 12}
_DRAFTED_PIXELS = 4_000_000  # The most that is left of a baseline JPEG decoded at reduced size.

# The C library keeps freed blocks of up to 32 MB for their thread, which would hold a whole
# picture for each. Larger ones go back to the system.
Image.core.set_block_size(64 << 20)  # type: ignore[attr-defined]

_door, _change = threading.Lock(), threading.Condition()
_in_use = 0


def bytes_to_decode(image: Image.Image) -> int:
    """About how much memory an opened file will take."""
    pixels = image.width * image.height
    if image.format in ("JPEG", "MPO") and not image.info.get("progressive"):
        pixels = min(pixels, _DRAFTED_PIXELS)
    return pixels * _BYTES_A_PIXEL.get(image.format or "", 5)


@contextmanager
def room_for(size: int) -> Iterator[None]:
    """Wait until `size` more bytes fit. What is larger than the whole allowance goes alone."""
    global _in_use
    size = min(size, DECODING_BYTES)
    with _door, _change:  # Small pictures queue behind a large one, which else might never fit.
        _change.wait_for(lambda: _in_use + size <= DECODING_BYTES)
        _in_use += size
    try:
        yield
    finally:
        with _change:
            _in_use -= size
            _change.notify()
