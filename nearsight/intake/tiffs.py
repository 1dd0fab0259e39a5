"""Colour TIFFs of more than 8 bits, and floats other than 32-bit grey.

Pillow cannot open the floats, and keeps only the top byte of 16-bit colour, which leaves a 12-bit
sensor's picture black.
"""

import logging
import zlib
from typing import IO

import numpy as np
import tifffile
from PIL import ExifTags, Image

from nearsight.intake import colours

# Above this, the samples take gigabytes, and Pillow's 8-bit decoding is the better choice.
_SAMPLE_LIMIT = 200_000_000

logging.getLogger("tifffile").addHandler(logging.NullHandler())


def read_deep_tiff(file: IO[bytes]) -> Image.Image | None:
    """The first page at 8 bits, or None for a file that is better left to Pillow."""
    try:
        file.seek(0)
        with tifffile.TiffFile(file) as tiff:
            page = tiff.pages.first
            colour = page.photometric == tifffile.PHOTOMETRIC.RGB and page.bitspersample > 8
            grey = page.photometric == tifffile.PHOTOMETRIC.MINISBLACK
            if not (colour or (grey and page.dtype in ("f2", "f8"))) or page.size > _SAMPLE_LIMIT:
                return None
            values = page.asarray(maxworkers=1)
            if "S" in page.axes:
                values = np.moveaxis(values, page.axes.index("S"), -1)
            image = colours.image_from_array(values)
            image.info["icc_profile"] = page.iccprofile
            orientation = page.tags.valueof(ExifTags.Base.Orientation, 1)
            image.getexif()[ExifTags.Base.Orientation] = int(orientation)
            return image
    except (ValueError, ImportError, zlib.error):  # Damage, or a codec that only Pillow has.
        return None
