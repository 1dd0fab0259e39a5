"""Open files with Pillow, under our limit on pixels in place of its own, which is global."""

import io
import re
from importlib import import_module

from PIL import Image, ImageFile

from nearsight.errors import NearsightError
from nearsight.files import formats, memory
from nearsight.files.decoders.shrinking import Picture, to_picture

# By format, the name that Pillow's documented module and class start with. Unlike `Image.open`,
# the classes leave the size to us.
_PLUGINS = {
    "JPEG": "Jpeg",
    "PNG": "Png",
    "WEBP": "WebP",
    "GIF": "Gif",
    "TIFF": "Tiff",
    "BMP": "Bmp",
    "AVIF": "Avif",
    "JPEG2000": "Jpeg2K",
    "PPM": "Ppm",
    "QOI": "Qoi",
}
_WITHOUT_SIGNATURE = ("BMP", "PPM", "ICO", "PCX", "TGA")  # Almost anything can be a TGA.
# Raster formats only: Pillow would hand EPS to Ghostscript.
FORMATS = frozenset({*_PLUGINS, *_WITHOUT_SIGNATURE, "HEIF", "MPO", "PSD"})
# At the peak. Pillow holds 4, and these decoders keep copies of their own.
_BYTES_A_PIXEL = {"WEBP": 16, "AVIF": 12, "HEIF": 12, "JPEG2000": 20, "TIFF": 12}
# The code points in an AVIF's `colr` box or a PNG's `cICP` chunk, which Pillow does not report.
_CODES = re.compile(rb"\0{3}\x13colrnclx\0(.)\0(.)|\0{3}\x04cICP(.)(.)", re.DOTALL)
_CODES_WITHIN = 4096


def open_image(content: bytes) -> ImageFile.ImageFile:
    """Read a file's header. No pixel is decoded, and the size is not checked."""
    format, file = formats.format_of(content), io.BytesIO(content)
    if format == "HEIF":
        return _open_heif(file)
    if not (plugin := _PLUGINS.get(format or "")):
        return Image.open(file, formats=_WITHOUT_SIGNATURE)
    opener = getattr(import_module(f"PIL.{plugin}ImagePlugin"), f"{plugin}ImageFile")
    image: ImageFile.ImageFile = opener(file)
    if format in ("AVIF", "PNG") and (found := _CODES.search(content, endpos=_CODES_WITHIN)):
        codes = b"".join(found.groups(b""))
        names = ("color_primaries", "transfer_characteristics")  # As pillow-heif gives them.
        image.info["nclx_profile"] = dict(zip(names, codes, strict=True))
    return image


def read(content: bytes, max_pixels: int) -> Picture:
    return read_image(open_image(content), max_pixels)


def read_image(image: ImageFile.ImageFile, max_pixels: int) -> Picture:
    """Decode an opened file whole, once there is room for it, and close it."""
    formats.check_size(*image.size)
    with memory.room_for(image.width * image.height * _BYTES_A_PIXEL.get(image.format or "", 5)):
        try:
            return to_picture(image, max_pixels)
        finally:
            image.close()


def _open_heif(file: io.BytesIO) -> ImageFile.ImageFile:
    try:
        from pillow_heif import HeifImageFile  # Registering it would change `Image.open` for all.
    except ImportError as error:
        raise NearsightError('HEIC photos need the heic extra: pip install ".[heic]".') from error
    image: ImageFile.ImageFile = HeifImageFile(file)
    return image
