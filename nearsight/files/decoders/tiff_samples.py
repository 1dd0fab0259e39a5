"""A TIFF page's samples, and the picture that they stand for."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from tifffile import COMPRESSION, EXTRASAMPLE, PHOTOMETRIC, TiffPage

from nearsight.files.decoders import depths, transparency

GREY = (PHOTOMETRIC.MINISBLACK, PHOTOMETRIC.MINISWHITE)
_JPEG = (COMPRESSION.JPEG, COMPRESSION.OJPEG, COMPRESSION.ALT_JPEG, COMPRESSION.JPEG_LOSSY)
_NO_DATA = 42113  # GDAL's tag for the value that fills a map where nothing was measured.


def read(page: TiffPage, content: bytes, step: int) -> NDArray[Any]:
    """Every `step`-th row and column of the first slice, shaped (rows, columns, bands)."""
    if page.is_final and page.dtype is not None:  # It is not compressed, and needs no copy.
        stored = page.dtype.newbyteorder(page.parent.byteorder)
        values = np.frombuffer(content, stored, page.size, page.dataoffsets[0])
        values = values.reshape(page.shaped)[:, 0, ::step, ::step]
    elif step == 1:
        values = page.asarray(maxworkers=1, squeeze=False)[:, 0]
    else:
        values = _sampled(page, step)
    return np.moveaxis(values[..., 0], 0, -1) if len(values) > 1 else values[0]


def has_alpha(page: TiffPage, band: int) -> bool:
    """Whether that band is the opacity. So is a single last band that the file does not explain."""
    if not (extras := page.extrasamples):
        return page.samplesperpixel == band + 1
    at = band - (page.samplesperpixel - len(extras))
    return 0 <= at < len(extras) and extras[at] != EXTRASAMPLE.UNSPECIFIED


def to_image(page: TiffPage, values: NDArray[Any]) -> Image.Image:
    """An 8-bit image. Of a map's three or more bands, the first three are red, green and blue."""
    if page.photometric == PHOTOMETRIC.PALETTE and page.colormap is not None:
        palette = depths.to_bytes(page.colormap.T, depths.levels_of(page.colormap))
        return Image.fromarray(palette[values[..., 0].astype(np.uint16)])
    if page.photometric == PHOTOMETRIC.SEPARATED:
        inks = depths.to_bytes(values[..., :4], (0, 2**page.bitspersample - 1))
        return Image.frombytes("CMYK", inks.shape[1::-1], inks.tobytes())
    decoded_to_rgb = page.photometric == PHOTOMETRIC.YCBCR and page.compression in _JPEG
    if page.photometric not in (*GREY, PHOTOMETRIC.RGB) and not decoded_to_rgb:
        raise NotImplementedError(f"Photometric interpretation {page.photometric}")
    bands = 3 if page.samplesperpixel >= 3 and not has_alpha(page, 1) else 1
    alpha = has_alpha(page, bands)
    values = values[..., : bands + alpha]
    if _NO_DATA in page.tags and page.bitspersample > 8:
        values = np.where(values == page.nodata, 0, values)
    image = depths.image_from_array(values, _levels(page, values[..., :bands]))
    multiplied = alpha and EXTRASAMPLE.ASSOCALPHA in page.extrasamples
    return transparency.unmultiplied(image) if multiplied else image


def _levels(page: TiffPage, colour: NDArray[Any]) -> depths.Levels:
    declared = page.bitspersample <= 8 and colour.dtype.kind != "i"
    low, high = (0, 2**page.bitspersample - 1) if declared else depths.levels_of(colour)
    return (high, low) if page.photometric == PHOTOMETRIC.MINISWHITE else (low, high)


def _sampled(page: TiffPage, step: int) -> NDArray[Any]:
    planes, _, rows, columns, bands = page.shaped
    values = np.zeros((planes, -(-rows // step), -(-columns // step), bands), page.dtype)
    for piece, (plane, depth, top, left, _), _ in page.segments(maxworkers=1, buffersize=1 << 24):
        if piece is not None and depth == 0:
            taken = piece[0, -top % step : rows - top : step, -left % step : columns - left : step]
            place = values[plane, -(-top // step) :, -(-left // step) :]
            place[: taken.shape[0], : taken.shape[1]] = taken
    return values
