"""Colour PNGs and TIFFs of more than 8 bits, and TIFFs of floats other than 32-bit grey.

Pillow cannot open the floats, and keeps only the top byte of 16-bit colour, which leaves a 12-bit
sensor's picture black.
"""

import logging
import re
from typing import IO

import imagecodecs
import numpy as np
import tifffile
from PIL import ExifTags, Image
from tifffile import EXTRASAMPLE, PHOTOMETRIC

from nearsight.errors import NearsightError
from nearsight.files import colours, formats

# A bit depth of 16, and the colour types RGB, grey with alpha, and RGB with alpha.
_DEEP_PNG = re.compile(rb"\x89PNG.{20}\x10[\x02\x04\x06]", re.DOTALL)
_TWELVE_BIT_TOP = (2**12 - 1) >> 8

for _library in ("imagecodecs", "tifffile"):
    logging.getLogger(_library).addHandler(logging.NullHandler())


def read_deep(file: IO[bytes], head: bytes) -> Image.Image | None:
    """The first page at 8 bits, or None for a file that is better left to Pillow."""
    if _DEEP_PNG.match(head):
        return _read_png(file)
    return _read_tiff(file) if head.startswith((b"II", b"MM")) else None


def _read_png(file: IO[bytes]) -> Image.Image:
    image = Image.open(file, formats=["PNG"])
    formats.check_size(*image.size)
    if any(image.getchannel(band).getextrema()[1] > _TWELVE_BIT_TOP for band in "RGB"):  # type: ignore[operator]
        return image
    file.seek(0)
    scaled = colours.image_from_array(imagecodecs.png_decode(file.read()))
    # libpng has already turned a transparent colour into alpha.
    scaled.info = {key: value for key, value in image.info.items() if key != "transparency"}
    return scaled


def _read_tiff(file: IO[bytes]) -> Image.Image | None:
    try:
        file.seek(0)
        with tifffile.TiffFile(file) as tiff:
            page = tiff.pages.first
            colour = page.photometric == PHOTOMETRIC.RGB and page.bitspersample > 8
            grey = page.photometric == PHOTOMETRIC.MINISBLACK and page.dtype in ("f2", "f8")
            return _read_page(page) if colour or grey else None
    except NearsightError:
        raise
    except (ValueError, RuntimeError):  # Damage, which Pillow may get past.
        return None


def _read_page(page: tifffile.TiffPage) -> Image.Image:
    # Every four samples count as a pixel, since a file can have any number of channels.
    formats.check_size(
        page.imagewidth, page.imagelength * page.imagedepth * -(-page.samplesperpixel // 4)
    )
    values = page.asarray(maxworkers=1, squeeze=False)[:, 0]  # Planes, rows, columns, samples.
    values = np.moveaxis(values[..., 0], 0, -1) if len(values) > 1 else values[0]
    channels = 3 if page.photometric == PHOTOMETRIC.RGB else 1
    extra = page.extrasamples[0] if page.extrasamples else EXTRASAMPLE.UNASSALPHA
    image = colours.image_from_array(values[..., : channels + (extra != EXTRASAMPLE.UNSPECIFIED)])
    if extra == EXTRASAMPLE.ASSOCALPHA:
        premultiplied = Image.frombytes(image.mode.replace("A", "a"), image.size, image.tobytes())
        image = premultiplied.convert(image.mode)
    image.info["icc_profile"] = page.iccprofile
    orientation = page.tags.valueof(ExifTags.Base.Orientation, 1)
    image.getexif()[ExifTags.Base.Orientation] = int(orientation)
    return image
