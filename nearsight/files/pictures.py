"""The one way in for pictures, shared by indexing, queries and thumbnails."""

import os
from importlib import import_module
from pathlib import Path
from typing import IO, Any, Protocol, runtime_checkable

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageFile

from nearsight.engine.forks import ForkSafeLock
from nearsight.errors import NearsightError
from nearsight.files import formats, names
from nearsight.files.decoders import depths, pillow
from nearsight.files.decoders.shrinking import Picture, to_picture
from nearsight.files.quiet import quiet

__all__ = ["PICTURE_PIXELS", "ImageSource", "Picture", "content_of", "encode_jpeg", "read_picture"]


@runtime_checkable
class HasContent(Protocol):
    """Something that knows a file's bytes, such as an image of a collection or a hit."""

    def content(self) -> bytes: ...


FileContent = bytes | bytearray | memoryview | IO[bytes] | HasContent
ImageSource = str | os.PathLike[str] | FileContent | Image.Image | np.ndarray

PICTURE_PIXELS = 320_000
# The module of `decoders` for each format that Pillow alone does not read well. Each is imported
# when its first file comes, so that none slows the start.
_DECODERS = {
    "JPEG": "jpeg",
    "PNG": "png",
    "TIFF": "tiff",
    "RAW": "raw",
    "JXL": "jpeg_xl",
    "JPEG2000": "jpeg_2000",
    "PSD": "psd",
}
_lock = ForkSafeLock()  # Threads that are given one open file share its position.


def read_picture(source: ImageSource, max_pixels: int = PICTURE_PIXELS) -> Picture:
    """Read a picture as upright, opaque, 8-bit sRGB, leaving the source as it was.

    Args:
        source: A path, a file's bytes, an open binary file, a PIL image, an array, or an image
            or a hit from a collection. Errors name the file only when given a path.
        max_pixels: A larger picture is shrunk by the smallest power of two that brings it within.

    Example:
        >>> ns.read_picture("cat.jpg").rgb.shape
    """
    if max_pixels < 1:
        raise NearsightError("A picture needs at least one pixel.")
    with quiet():
        if isinstance(source, str | os.PathLike):
            return _from_path(os.fsdecode(source), max_pixels)
        if isinstance(source, Image.Image):
            return _from_image(source, max_pixels)
        if isinstance(source, np.ndarray):
            return _from_array(source, max_pixels)
        return _from_content(content_of(source), max_pixels)


def content_of(source: object) -> bytes:
    """The bytes in a buffer, or all those of an open binary file, whose position is kept."""
    if isinstance(source, bytes | bytearray | memoryview):
        return bytes(source)
    if isinstance(source, HasContent) and callable(source.content):
        return source.content()
    if not hasattr(source, "read"):
        raise NearsightError(
            "A picture must be a path, bytes, an open binary file, a PIL image or an array, "
            f"not {type(source).__name__}."
        )
    try:
        content = _read_whole(source)
    except (OSError, ValueError, TypeError):
        content = None
    if not isinstance(content, bytes):
        raise NearsightError('The file must be open for reading bytes, as by open(path, "rb").')
    return content


def encode_jpeg(rgb: NDArray[np.uint8], longest_side: int) -> bytes:
    """Encode a thumbnail or preview that is at most `longest_side` pixels wide and high."""
    import imagecodecs  # Pillow's encoder would hold the GIL.

    image = Image.fromarray(rgb)
    side = min(longest_side, 65_500)  # The most that a JPEG can hold.
    if (scale := side / max(image.size)) < 1:  # Pillow's `thumbnail` can leave a side of 0.
        size = [max(round(it * scale), 1) for it in image.size]
        image = image.resize(size, Image.Resampling.HAMMING, reducing_gap=2.0)
    return bytes(imagecodecs.jpeg8_encode(np.asarray(image), 85))


def _read_whole(file: Any) -> object:
    if not (hasattr(file, "seekable") and file.seekable()):
        return file.read()
    with _lock:
        position = file.tell()
        try:
            file.seek(0)
            return file.read()
        finally:
            file.seek(position)


def _from_path(typed: str, max_pixels: int) -> Picture:
    try:
        path = names.on_disk(Path(typed))
        if not path.is_file():
            raise NearsightError("This is not a file." if path.exists() else "No such file exists.")
        if path.stat().st_size > names.FILE_BYTES_LIMIT:
            raise NearsightError(names.TOO_LARGE)
        content = path.read_bytes()
        if not formats.format_of(content) and (why := formats.UNSUPPORTED.get(names.suffix(typed))):
            raise NearsightError(why)
        return _from_content(content, max_pixels)
    except NearsightError as error:
        raise NearsightError(f"{names.printable(typed)}: {error}") from error
    except OSError as error:
        reason = f"The file cannot be read ({error.strerror})."
        raise NearsightError(f"{names.printable(typed)}: {reason}") from error


def _from_content(content: bytes, max_pixels: int) -> Picture:
    if len(content) > names.FILE_BYTES_LIMIT:
        raise NearsightError(names.TOO_LARGE)
    format = formats.format_of(content)
    module = _DECODERS.get("RAW" if format == "TIFF" and formats.is_raw(content) else format or "")
    decoder = import_module(f"nearsight.files.decoders.{module}") if module else pillow
    try:
        picture: Picture = decoder.read(content, max_pixels)
    except NearsightError:
        raise
    except Image.DecompressionBombError as error:  # In a format where Pillow always checks.
        raise NearsightError("The picture has too many pixels; save a smaller copy.") from error
    except MemoryError as error:
        raise NearsightError("The picture is too large for this computer's memory.") from error
    except formats.DAMAGE as error:
        raise NearsightError(formats.why_unreadable(content[: formats.HEAD_BYTES])) from error
    return picture


def _from_image(image: Image.Image, max_pixels: int) -> Picture:
    if isinstance(image, ImageFile.ImageFile) and image.format not in pillow.FORMATS:
        raise NearsightError(f"The {image.format} format is not supported.")
    try:
        with _lock:
            content = _undecoded_file(image)
            if content is None:
                formats.check_size(*image.size)
                image.load()
        if content is None:
            return to_picture(image, max_pixels)
    except NearsightError:
        raise
    except formats.DAMAGE as error:
        raise NearsightError("The image is damaged, or its file has been closed.") from error
    return _from_content(content, max_pixels)


def _undecoded_file(image: Image.Image) -> bytes | None:
    """The file behind a lazy image of a format that is not decoded as `load` would decode it."""
    lazy = image.format in ("JPEG", "MPO", "PNG", "TIFF", "AVIF") and getattr(image, "tile", None)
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
    return to_picture(depths.image_from_array(array), max_pixels)
