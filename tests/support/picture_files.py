"""A small gradient, and files of it in each format."""

import io
import struct
import zlib

import numpy as np
import pytest
import tifffile
from PIL import Image, ImageCms

Y, X = np.mgrid[:48, :64]
RGB = np.dstack([X * 4, Y * 5, 255 - 2 * X - 2 * Y]).astype(np.uint8)
RGB.flags.writeable = False
GREY = RGB[..., 2]
GREY_RGB = np.dstack([GREY] * 3)
_SRGB = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
# An ICC profile in which red and blue have changed places.
SWAPPED = _SRGB.replace(b"rXYZ", b"?XYZ").replace(b"bXYZ", b"rXYZ").replace(b"?XYZ", b"bXYZ")


def saved(image, format, **options):
    file = io.BytesIO()
    image = Image.fromarray(image) if isinstance(image, np.ndarray) else image
    if format == "HEIF":
        pytest.importorskip("pillow_heif").from_pillow(image).save(file, **options)
    else:
        image.save(file, format, **options)
    return file.getvalue()


def tiff(array, **options):
    file = io.BytesIO()
    tifffile.imwrite(file, array, **options)
    return file.getvalue()


def difference(a, b):
    assert a.shape == b.shape
    return np.abs(a.astype(int) - b).mean()


def with_chunk(png, kind, body, at=33):
    chunk = struct.pack(f">I4s{len(body)}sI", len(body), kind, body, zlib.crc32(kind + body))
    return png[:at] + chunk + png[at:]


def dng(rgb, preview=None, orientation=1):
    """A sensor's mosaic of `rgb` at twice its size, behind a thumbnail, as cameras lay it out."""
    mosaic = np.zeros((2 * rgb.shape[0], 2 * rgb.shape[1]), np.uint16)
    for (row, column), band in {(0, 0): 0, (0, 1): 1, (1, 0): 1, (1, 1): 2}.items():
        mosaic[row::2, column::2] = (rgb[..., band] / 255) ** 2.2 * 65535
    xyz_to_srgb = (32406, -15372, -4986, -9689, 18758, 415, 557, -2040, 10570)
    camera = [
        *[(271, "s", 0, "Test"), (272, "s", 0, "Camera"), (274, "H", 1, orientation)],
        (50706, "B", 4, (1, 4, 0, 0)),
        (50721, "2i", 9, [it for value in xyz_to_srgb for it in (value, 10_000)]),
        (50728, "2I", 3, (1,) * 6),
    ]
    sensor = [(33421, "H", 2, (2, 2)), (33422, "B", 4, (0, 1, 1, 2))]
    first = np.zeros((12, 16, 3), np.uint8) if preview is None else preview
    with tifffile.TiffWriter(file := io.BytesIO()) as writer:
        packing = {} if preview is None else {"compression": "jpeg", "rowsperstrip": len(first)}
        writer.write(first, subfiletype=1, subifds=1, extratags=camera, metadata=None, **packing)
        writer.write(mosaic, photometric="cfa", extratags=sensor, metadata=None)
    return file.getvalue()
