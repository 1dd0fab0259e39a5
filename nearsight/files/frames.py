"""All that a file shows, beyond the first picture that a search looks at."""

import io
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace

from PIL import ExifTags, Image

from nearsight.errors import NearsightError
from nearsight.files import formats
from nearsight.files.decoders import jpeg_xl_header, pillow
from nearsight.files.pictures import Picture, read_picture
from nearsight.files.quiet import quiet

_OF_THE_SHOT = frozenset(
    ExifTags.Base[name] for name in ("Make", "Model", "DateTime", "DateTimeOriginal", "GPSInfo")
)
_LOSSY_WEBP = re.compile(rb"VP8 .{7}\x9d\x01\x2a", re.DOTALL)
_LOSSY_TIFF = ("jpeg", "tiff_jpeg", "webp")


@dataclass(frozen=True)
class Encoding:
    """What a file says of itself. `jpeg` is the opened file, if it is one.

    `tags` counts its EXIF tags, and `of_the_shot` is whether they name a camera, time or place.
    """

    lossy: bool = True
    palette: bool = False
    jpeg: Image.Image | None = None
    deep: bool = False
    tags: int = 0
    of_the_shot: bool = False


def read_encoding(content: bytes) -> Encoding:
    format, header = formats.format_of(content), Encoding()
    with quiet(), suppress(*formats.DAMAGE):  # Pillow cannot open all that Nearsight reads.
        image = pillow.open_image(content)
        lossy = format in ("JPEG", "AVIF", "HEIF", "JPEG2000")
        lossy |= image.info.get("compression") in _LOSSY_TIFF
        lossy |= format == "WEBP" and bool(_LOSSY_WEBP.search(content))
        bits = getattr(image, "tag_v2", {}).get(ExifTags.Base.BitsPerSample, (8,))[0]
        deep = (content[24] if format == "PNG" else bits) > 8
        header = Encoding(lossy, image.mode == "P", image if format == "JPEG" else None, deep)
        # A PNG would be decoded in search of EXIF.
        exif = image.getexif() if format != "PNG" or b"eXIf" in content else Image.Exif()
        tags = {*exif, *exif.get_ifd(ExifTags.IFD.Exif)}
        counted = 0 if format == "TIFF" else len(tags)  # Most of a TIFF's describe its layout.
        header = replace(header, tags=counted, of_the_shot=bool(tags & _OF_THE_SHOT))
    return header


def read_frames(content: bytes, max_pixels: int) -> Iterator[Picture]:
    """Each frame or page in turn, followed by its opacity if it has clear parts.

    It raises `NearsightError` for a file that is damaged, or that holds more than its pictures
    show: a camera's RAW values, layers, or further bands.
    """
    format = formats.format_of(content)
    if format == "PSD" or formats.is_raw(content):
        raise NearsightError("The file holds more than its picture shows.")
    frames = {"JPEG": _of_jpeg, "TIFF": _of_tiff, "JXL": _of_jpeg_xl}.get(format or "", _of_any)
    remaining = frames(content, max_pixels)
    try:
        while True:
            with quiet():
                frame = next(remaining, None)
            if frame is None:
                return
            yield frame
    except (*formats.DAMAGE, Image.DecompressionBombError, MemoryError) as error:
        raise NearsightError("A frame or page of the file is damaged.") from error


def _opacity(image: Image.Image, max_pixels: int) -> Iterator[Picture]:
    if image.has_transparency_data:
        alpha = (image if "A" in image.getbands() else image.convert("RGBA")).getchannel("A")
        if alpha.getextrema() != (255, 255):
            yield read_picture(alpha, max_pixels)


def _of_any(content: bytes, max_pixels: int) -> Iterator[Picture]:
    yield read_picture(content, max_pixels)
    if formats.format_of(content) == "JPEG2000":
        return
    image = pillow.open_image(content)
    first = image.tell()  # A HEIF's main picture need not be its first.
    yield from _opacity(image, max_pixels)
    for number in range(getattr(image, "n_frames", 1)):
        if number != first:
            image.seek(number)
            yield read_picture(image, max_pixels)
            yield from _opacity(image, max_pixels)


def _of_jpeg(content: bytes, max_pixels: int) -> Iterator[Picture]:
    """A stereo camera stores its second view in the file. Smaller ones are previews or maps."""
    first = read_picture(content, max_pixels)
    size = sorted(first.size)
    yield first
    del first
    if b"MPF\0" not in content:
        return
    from PIL.MpoImagePlugin import MpoImageFile

    with suppress(*formats.DAMAGE):  # Editors keep the list of views, but drop the views.
        views = MpoImageFile(io.BytesIO(content))
        for number in range(1, views.n_frames):
            views.seek(number)
            if sorted(views.size) == size:
                yield read_picture(content[views.offset :], max_pixels)


def _of_tiff(content: bytes, max_pixels: int) -> Iterator[Picture]:
    from tifffile import TiffFile

    from nearsight.files.decoders import tiff

    with TiffFile(io.BytesIO(content)) as file:
        # A large stack may have a header for its first picture alone.
        if any(series.is_truncated for series in file.series):
            raise NearsightError("The file holds more than its pages show.")
        for number, frame in enumerate(file.pages):
            page = frame.aspage()
            if page.imagedepth > 1 or len(page.extrasamples) > any(page.extrasamples):
                raise NearsightError("The file holds more bands than its picture shows.")
            if number == 0 or not page.is_reduced:
                yield tiff.read(content, max_pixels, number)
                if page.extrasamples:
                    image = pillow.open_image(content)
                    image.seek(number)
                    yield from _opacity(image, max_pixels)


def _of_jpeg_xl(content: bytes, max_pixels: int) -> Iterator[Picture]:
    # Its decoder cannot count frames, but a repacked JPEG has only one.
    if all(kind != b"jbrd" for kind, _ in jpeg_xl_header.boxes(content)):
        raise NearsightError("The file may hold more frames than its first.")
    yield read_picture(content, max_pixels)
