"""From any colour space to sRGB, by way of an ICC profile."""

import io
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageCms

Light = NDArray[np.floating[Any]]

# Video and newer picture formats name their colours by the code points of ITU-T H.273.
LINEAR, SRGB, PQ, _CINEMA, HLG = 8, 13, 16, 17, 18
D65, DCI_WHITE = (0.3127, 0.329), (0.314, 0.351)
_REC_709, _P3 = (0.64, 0.33, 0.3, 0.6, 0.15, 0.06), (0.68, 0.32, 0.265, 0.69, 0.15, 0.06)
# The x and y of red, green and blue. Those of the other codes are close to sRGB's.
PRIMARIES = {1: _REC_709, 9: (0.708, 0.292, 0.17, 0.797, 0.131, 0.046), 11: _P3, 12: _P3}
_PAPER_NITS = 203  # What white paper gives in an HDR picture, by ITU-R BT.2408.
_KNEE = 0.75  # Above this share of paper white, HDR highlights are pressed into the range left.


@dataclass(frozen=True)
class ColourSpace:
    """`transfer` is a code point, which counts unless there is a `gamma`."""

    transfer: int = SRGB
    primaries: tuple[float, ...] = _REC_709
    white: tuple[float, ...] = D65
    gamma: float | None = None

    @classmethod
    def of_codes(cls, primaries: int, transfer: int) -> "ColourSpace":
        # Viewers show pictures with the curves of television as if they were sRGB.
        curve = transfer if transfer in (LINEAR, PQ, _CINEMA, HLG) else SRGB
        return cls(curve, PRIMARIES.get(primaries, _REC_709), DCI_WHITE if primaries == 11 else D65)

    def light(self, signal: Light) -> Light:
        """The light to show, from 0 to 1, for values from 0 to 1."""
        if self.gamma or self.transfer in (LINEAR, _CINEMA):
            return signal ** (self.gamma or (1 if self.transfer == LINEAR else 2.6))
        if self.transfer == PQ:  # The constants of both are those of ITU-R BT.2100.
            root = signal ** (1 / 78.84375)
            ratio = np.maximum(root - 0.8359375, 0) / (18.8515625 - 18.6875 * root)
            return _rolled_off(10_000 * ratio ** (1 / 0.1593017578125))
        if self.transfer == HLG:
            upper = (np.exp((signal - 0.55991073) / 0.17883277) + 0.28466892) / 12
            return _rolled_off(1000 * np.where(signal <= 0.5, signal**2 / 3, upper) ** 1.2)
        return np.where(signal <= 0.04045, signal / 12.92, ((signal + 0.055) / 1.055) ** 2.4)


@lru_cache(maxsize=16)
def profile_of(space: ColourSpace, mode: str = "RGB") -> bytes | None:
    """An ICC profile for an image of that mode, unless the space is sRGB."""
    if space == ColourSpace():
        return None
    import imagecodecs

    return imagecodecs.cms_profile(
        "gray" if mode in ("L", "LA") else "rgb",
        whitepoint=(*space.white, 1),
        primaries=space.primaries,
        transferfunction=space.light(np.linspace(0, 1, 1021)).astype(np.float32),
    )


def declared_profile(image: Image.Image) -> object:
    """The image's ICC profile, or else one for the code points that it declares."""
    if (profile := image.info.get("icc_profile")) or not (codes := image.info.get("nclx_profile")):
        return profile
    primaries, transfer = codes["color_primaries"], codes["transfer_characteristics"]
    return profile_of(ColourSpace.of_codes(primaries, transfer), image.mode)


def to_srgb(image: Image.Image, profile: object) -> Image.Image:
    """Convert an opaque image from its ICC profile. Without a usable one, it is sRGB already."""
    transform = _transform(profile, image.mode) if isinstance(profile, bytes) else None
    return transform.apply(image) if transform else image.convert("RGB")


def _rolled_off(nits: Light) -> Light:
    light = nits / _PAPER_NITS
    return np.where(light <= _KNEE, light, 1 - (1 - _KNEE) * np.exp((_KNEE - light) / (1 - _KNEE)))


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
