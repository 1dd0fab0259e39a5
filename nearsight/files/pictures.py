"""The one way in for pictures, shared by indexing, queries and thumbnails."""

import io
import os
import re
import struct
import threading
import warnings
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

import imagecodecs
import numpy as np
from numpy.typing import NDArray
from PIL import ExifTags, Image, ImageFile, JpegImagePlugin

from nearsight.errors import NearsightError
from nearsight.files import colours, depths, formats, memory, names

ImageSource = str | os.PathLike[str] | bytes | Image.Image | np.ndarray

PICTURE_PIXELS = 320_000
_STRIP_PIXELS = 4_000_000  # Converting in strips avoids full-size copies of a large picture.

_UPRIGHT = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}
# Pillow's decoders share no exception type for bad data.
_DAMAGE = (
    *(OSError, ValueError, SyntaxError, EOFError, RuntimeError),
    *(TypeError, LookupError, ArithmeticError, struct.error),
)
_PILLOW_MODULES = re.compile(r"PIL\.")
_lock = threading.Lock()


@dataclass(frozen=True)
class Picture:
    """Upright sRGB pixels, shaped (h, w, 3), and the (width, height) of the upright original."""

    rgb: NDArray[np.uint8]
    size: tuple[int, int]


def read_picture(source: ImageSource, max_pixels: int = PICTURE_PIXELS) -> Picture:
    """Read a file, its bytes, a PIL image or an array, leaving the source as it was.

    A picture of more than `max_pixels` is shrunk by the smallest power of two that brings it
    within. Transparency is composited on white. Errors name the file only when given a path.
    """
    if max_pixels < 1:
        raise NearsightError("A picture needs at least one pixel.")
    _silence_pillow()
    if isinstance(source, str | os.PathLike):
        return _from_path(Path(source), max_pixels)
    if isinstance(source, bytes):
        return _from_file(io.BytesIO(source), max_pixels)
    if isinstance(source, Image.Image):
        return _from_image(source, max_pixels)
    if isinstance(source, np.ndarray):
        return _from_array(source, max_pixels)
    raise NearsightError(
        f"A picture must be a path, bytes, a PIL image or an array, not {type(source).__name__}."
    )


def encode_jpeg(rgb: NDArray[np.uint8], longest_side: int) -> bytes:
    """Encode a thumbnail or preview that is at most `longest_side` pixels wide and high."""
    image = Image.fromarray(rgb)
    side = min(longest_side, 65_500)  # The most that a JPEG can hold.
    image.thumbnail((side, side), Image.Resampling.HAMMING)
    return bytes(imagecodecs.jpeg8_encode(np.asarray(image), 85))  # Pillow would hold the GIL.


def _from_path(path: Path, max_pixels: int) -> Picture:
    shown = names.printable(str(path))
    try:
        # Most RAW files are TIFFs, of which Pillow would read the tiny preview.
        if reason := formats.UNSUPPORTED.get(path.suffix.lower()):
            raise NearsightError(reason)
        if not path.is_file():
            raise NearsightError("This is not a file." if path.exists() else "No such file exists.")
        with path.open("rb") as file:
            return _from_file(file, max_pixels)
    except NearsightError as error:
        raise NearsightError(f"{shown}: {error}") from error
    except OSError as error:
        raise NearsightError(f"{shown}: The file cannot be read ({error.strerror}).") from error


def _from_file(file: IO[bytes], max_pixels: int) -> Picture:
    head = file.read(formats.HEAD_BYTES)
    try:
        with memory.room_for(_bytes_to_decode(file)):
            return _decode_file(file, head, max_pixels)
    except NearsightError:
        raise
    except Image.DecompressionBombError as error:
        raise NearsightError(formats.TOO_MANY_PIXELS) from error
    except MemoryError as error:
        raise NearsightError("The picture is too large for this computer's memory.") from error
    except _DAMAGE as error:
        raise NearsightError(formats.why_unreadable(head)) from error


def _bytes_to_decode(file: IO[bytes]) -> int:
    try:
        with Image.open(file, formats=formats.FORMATS) as image:
            return memory.bytes_to_decode(image)
    except _DAMAGE:  # It may be a TIFF of floats, whose size Pillow cannot tell.
        return memory.DECODING_BYTES


def _decode_file(file: IO[bytes], head: bytes, max_pixels: int) -> Picture:
    if deep := depths.read_deep(file, head):
        return _decode(deep, max_pixels, draft=False)
    with Image.open(file, formats=formats.FORMATS) as image:
        return _decode(image, max_pixels, draft=True)


def _from_image(image: Image.Image, max_pixels: int) -> Picture:
    if isinstance(image, ImageFile.ImageFile) and image.format not in (*formats.FORMATS, "MPO"):
        raise NearsightError(f"The {image.format} format is not supported.")
    try:
        # Lazy images read from one shared file position.
        with _lock:
            data = _undecoded_file(image)
            if data is None:
                formats.check_size(*image.size)
                image.load()
        if data is None:
            return _decode(image, max_pixels, draft=False)
    except NearsightError:
        raise
    except (*_DAMAGE, AssertionError) as error:
        raise NearsightError("The image is damaged, or its file has been closed.") from error
    return _from_file(io.BytesIO(data), max_pixels)


def _undecoded_file(image: Image.Image) -> bytes | None:
    """The file behind a lazy image of a format that is not decoded as `load` would decode it."""
    lazy = image.format in ("JPEG", "MPO", "PNG", "TIFF") and getattr(image, "tile", None)
    file: IO[bytes] | None = getattr(image, "fp", None)
    if not lazy or file is None or image.tell() > 0:
        return None
    file.seek(0)
    return file.read()


def _from_array(array: NDArray[Any], max_pixels: int) -> Picture:
    if array.ndim > 1:
        formats.check_size(*array.shape[:2])
    if array.dtype.kind == "f" and not np.isfinite(array).all():
        raise NearsightError("A picture cannot hold NaN or infinite values.")
    return _decode(colours.image_from_array(array), max_pixels, draft=False)


def _decode(image: Image.Image, max_pixels: int, *, draft: bool) -> Picture:
    width, height = image.size
    formats.check_size(width, height)
    factor = 1
    while -(-width // factor) * -(-height // factor) > max_pixels:
        factor *= 2
    if draft and factor > 1 and isinstance(image, JpegImagePlugin.JpegImageFile):
        scale = min(factor, 8)
        if drafted := image.draft(None, (max(width // scale, 1), max(height // scale, 1))):
            factor //= round(width / drafted[1][2])
    # Loading turns a TIFF upright and drops its tag, so the orientation is read afterwards.
    image.load()
    small = colours.to_srgb(_shrink(image, factor), image.info.get("icc_profile"))
    if orientation := _orientation(image):
        small = small.transpose(_UPRIGHT[orientation])
    return Picture(np.array(small), (height, width) if orientation >= 5 else (width, height))


def _shrink(image: Image.Image, factor: int) -> Image.Image:
    levels = colours.deep_levels(image)
    rows = factor * max(_STRIP_PIXELS // (image.width * factor), 1)
    if rows >= image.height:
        return colours.flatten(image, levels).reduce(factor)
    strips = []
    for top in range(0, image.height, rows):
        strip = image.crop((0, top, image.width, min(top + rows, image.height)))
        strips.append(colours.flatten(strip, levels).reduce(factor))
    size = strips[0].width, sum(strip.height for strip in strips)
    return Image.frombytes(strips[0].mode, size, b"".join(strip.tobytes() for strip in strips))


def _orientation(image: Image.Image) -> int:
    """The EXIF orientation, or 0 when the picture is upright or its EXIF is broken."""
    try:
        orientation = image.getexif().get(ExifTags.Base.Orientation, 0)
        return int(orientation) if orientation in _UPRIGHT else 0
    except _DAMAGE:
        return 0


def _silence_pillow() -> None:
    """Keep a filter for Pillow's warnings in front, as `catch_warnings` is not thread-safe."""
    with _lock:
        if not warnings.filters or warnings.filters[0][3] != _PILLOW_MODULES:
            warnings.filterwarnings("ignore", module=_PILLOW_MODULES.pattern)
