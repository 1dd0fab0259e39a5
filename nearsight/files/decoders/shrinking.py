"""The last steps for every format: shrink a decoded image, and make it opaque, sRGB and upright."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from PIL import ExifTags, Image

from nearsight.files import formats
from nearsight.files.decoders import colours, depths, transparency

Size = tuple[int, int]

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


@dataclass(frozen=True)
class Picture:
    """A picture as Nearsight sees it.

    Attributes:
        rgb: Upright sRGB pixels, shaped (height, width, 3), and shrunk if there were many.
        size: The width and height of the upright original.

    Example:
        >>> width, height = ns.read_picture("cat.jpg").size
    """

    rgb: NDArray[np.uint8]
    size: Size


def shrink_factor(size: Size, max_pixels: int) -> int:
    """The smallest power of two that brings a picture within `max_pixels`."""
    factor = 1
    while -(-size[0] // factor) * -(-size[1] // factor) > max_pixels:
        factor *= 2
    return factor


def to_picture(
    image: Image.Image, max_pixels: int, size: Size | None = None, orientation: int | None = None
) -> Picture:
    """Load an image and finish it.

    `size` is the original's, if the image is a reduced one. `orientation` replaces the EXIF's.
    """
    width, height = size or image.size
    formats.check_size(*image.size)
    # Loading turns a TIFF upright and drops its tag, so the orientation is read afterwards.
    image.load()
    small = _shrink(image, shrink_factor(image.size, max_pixels))
    small = colours.to_srgb(small, colours.declared_profile(image))
    turn = _orientation(image) if orientation is None else orientation
    if turn in _UPRIGHT:
        small = small.transpose(_UPRIGHT[turn])
    return Picture(np.array(small), (height, width) if 5 <= turn <= 8 else (width, height))


def _shrink(image: Image.Image, factor: int) -> Image.Image:
    levels, backdrop = _deep_levels(image), transparency.backdrop(image)
    rows = factor * max(_STRIP_PIXELS // (image.width * factor), 1)
    if rows >= image.height:
        return _flatten(image, levels, backdrop).reduce(factor)
    strips = []
    for top in range(0, image.height, rows):
        strip = image.crop((0, top, image.width, min(top + rows, image.height)))
        strips.append(_flatten(strip, levels, backdrop).reduce(factor))
    size = strips[0].width, sum(strip.height for strip in strips)
    return Image.frombytes(strips[0].mode, size, b"".join(strip.tobytes() for strip in strips))


def _deep_levels(image: Image.Image) -> depths.Levels | None:
    """The levels of a grey image of more than 8 bits, which Pillow would clip."""
    deep = image.mode == "F" or image.mode.startswith("I")
    return depths.levels_of(np.asarray(image)) if deep else None


def _flatten(image: Image.Image, levels: depths.Levels | None, backdrop: int) -> Image.Image:
    """Bring an image to 8 bits and onto its backdrop, in a mode whose pixels can be averaged."""
    if levels:
        values = np.asarray(image)
        grey = depths.to_bytes(values, levels)
        if "transparency" in image.info:
            grey[values == image.info["transparency"]] = backdrop
        return Image.fromarray(grey)
    if image.mode == "LAB":
        return image.convert("RGB")
    mode = "L" if image.mode in ("1", "L", "LA", "La") else "RGB"
    if image.has_transparency_data:
        cutout = image.convert(f"{mode}A")
        paper = Image.new(mode, image.size, (backdrop,) * len(mode))
        paper.paste(cutout, mask=cutout)
        return paper
    return image if image.mode in (mode, "CMYK") else image.convert(mode)


def _orientation(image: Image.Image) -> int:
    """The EXIF orientation, or 0 when the picture is upright or its EXIF is broken."""
    try:
        orientation = image.getexif().get(ExifTags.Base.Orientation, 0)
        return int(orientation) if orientation in _UPRIGHT else 0
    except formats.DAMAGE:
        return 0
