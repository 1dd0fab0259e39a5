"""From any depth, colour space and transparency to opaque 8-bit sRGB."""

import io
from contextlib import suppress
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import ExifTags, Image, ImageCms

from nearsight.errors import NearsightError

Levels = tuple[float, float]  # The values that stand for black and for white.

# Sensors leave the top bits of a 16-bit file unused. 14 bits is not listed: such a picture is
# visible as it is, and could as well be a dark 16-bit one.
_WHITES = (2**8 - 1, 2**10 - 1, 2**12 - 1, 2**16 - 1)
# Sharpening and resampling push floats a little outside 0 to 1.
_OVERSHOOT = 0.25
# Floats that peak below this would be nearly black on a scale of 255.
_DIMMEST_BYTE = 16
_STRIP_SAMPLES = 1 << 20  # Scaling in strips avoids a full-size copy in floats.


def image_from_array(array: NDArray[Any]) -> Image.Image:
    """Make an 8-bit image of a grey or RGB array, with or without alpha."""
    channels = array.shape[2] if array.ndim == 3 else 1
    if array.ndim not in (2, 3) or channels > 4 or not array.size or array.dtype.kind not in "buif":
        raise NearsightError(
            "A picture must be an array of numbers shaped (height, width), (height, width, 3) or "
            f"(height, width, 4), not {array.dtype} shaped {array.shape}."
        )
    array = np.atleast_3d(array)
    if array.dtype != np.uint8:
        # Alpha has a scale of its own: 12-bit colour comes with 16-bit alpha.
        parts = np.split(array, [-1], axis=2) if channels in (2, 4) else [array]
        array = np.dstack([_to_bytes(part, _levels(part)) for part in parts])
    return Image.fromarray(array[..., 0] if channels == 1 else array)


def deep_levels(image: Image.Image) -> Levels | None:
    """The levels of a grey image of more than 8 bits, which Pillow would clip."""
    if image.mode != "F" and not image.mode.startswith("I"):
        return None
    black, white = _levels(np.asarray(image))
    # Pillow applies a TIFF's "white is zero" only up to 8 bits.
    inverted = getattr(image, "tag_v2", {}).get(ExifTags.Base.PhotometricInterpretation) == 0
    return (white, black) if inverted else (black, white)


def flatten(image: Image.Image, levels: Levels | None) -> Image.Image:
    """Bring an image to 8 bits and onto white, in a mode whose pixels can be averaged."""
    if levels:
        values = np.asarray(image)
        grey = _to_bytes(values, levels)
        if "transparency" in image.info:
            grey[values == image.info["transparency"]] = 255
        return Image.fromarray(grey)
    if image.mode == "LAB":
        return image.convert("RGB")
    mode = "L" if image.mode in ("1", "L", "LA", "La") else "RGB"
    if image.has_transparency_data:
        cutout = image.convert(f"{mode}A")
        paper = Image.new(mode, image.size, "white")
        paper.paste(cutout, mask=cutout)
        return paper
    return image if image.mode in (mode, "CMYK") else image.convert(mode)


def to_srgb(image: Image.Image, profile: object) -> Image.Image:
    """Convert a flattened image from its ICC profile. Without a usable one, it is sRGB already."""
    transform = _transform(profile, image.mode) if isinstance(profile, bytes) else None
    return transform.apply(image) if transform else image.convert("RGB")


@lru_cache(maxsize=16)
def _transform(profile: bytes, mode: str) -> ImageCms.ImageCmsTransform | None:
    with suppress(OSError, ValueError, ImageCms.PyCMSError):
        source = ImageCms.ImageCmsProfile(io.BytesIO(profile))
        # Converting between two makers' sRGB would only add rounding errors.
        if not (source.profile.profile_description or "").startswith("sRGB IEC"):
            # Without its one-pixel cache, a transform can be shared between threads.
            return ImageCms.buildTransform(
                source, ImageCms.createProfile("sRGB"), mode, "RGB", flags=ImageCms.Flags.NOCACHE
            )
    return None


def _levels(values: NDArray[Any]) -> Levels:
    floating = values.dtype.kind == "f"
    known = np.isfinite(values) if floating else True
    low, high = float(values.min(initial=0, where=known)), float(values.max(initial=0, where=known))
    if values.dtype == bool or (floating and low >= -_OVERSHOOT and high <= 1 + _OVERSHOOT):
        return 0, 1
    if low < 0 or high > _WHITES[-1] or (floating and high < _DIMMEST_BYTE):
        return low, high
    return 0, next(white for white in _WHITES if int(high) <= white)


def _to_bytes(values: NDArray[Any], levels: Levels) -> NDArray[np.uint8]:
    black, white = levels
    result, rows = np.empty(values.shape, np.uint8), max(_STRIP_SAMPLES // values[0].size, 1)
    for top in range(0, len(values), rows):
        with np.errstate(all="ignore"):
            scaled = (values[top : top + rows].astype(np.float32) - black) * (255 / (white - black))
        result[top : top + rows] = np.rint(np.nan_to_num(scaled).clip(0, 255))
    return result
