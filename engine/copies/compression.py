"""A picture with what is known of its file's compression, which can be repeated on another."""

import io
from dataclasses import dataclass

import numpy as np
from PIL import Image, JpegImagePlugin

_LONGEST_JPEG = 65_500


@dataclass(frozen=True)
class Compression:
    """JPEG's quantisation tables, and Pillow's code for its subsampling. Lossless has no tables.

    It is `assumed` if JPEG only stands in for another lossy format.
    """

    tables: tuple[tuple[int, ...], ...] = ()
    subsampling: int = 2
    assumed: bool = False

    @classmethod
    def of_jpeg(cls, image: Image.Image) -> "Compression":
        # A file may have steps of 0, or of 16 bits.
        tables = np.clip(list(getattr(image, "quantization", {}).values()), 1, 255)
        return cls(tuple(map(tuple, tables.tolist())), JpegImagePlugin.get_sampling(image))

    @classmethod
    def like_quality(cls, quality: int) -> "Compression":
        saved = io.BytesIO()
        Image.new("RGB", (8, 8)).save(saved, "JPEG", quality=quality)
        return cls(cls.of_jpeg(Image.open(saved)).tables, assumed=True)

    @property
    def step(self) -> float:
        """The mean step for lightness at low frequencies, which are those that smoothing leaves."""
        return float(np.reshape(self.tables[0], (8, 8))[:4, :4].mean()) if self.tables else 0

    def shrunk(self, factor: int) -> "Compression":
        """What is left of its errors in a picture that was shrunk by `factor`."""
        tables = tuple(tuple(-(-step // factor) for step in table) for table in self.tables)
        return self if factor == 1 or not tables else Compression(tables, assumed=True)

    def encode(self, image: Image.Image) -> bytes:
        saved = io.BytesIO()
        image.save(saved, "JPEG", qtables=self.tables, subsampling=self.subsampling)
        return saved.getvalue()

    def apply(self, image: Image.Image) -> Image.Image:
        if not self.tables or max(image.size) > _LONGEST_JPEG:
            return image
        return Image.open(io.BytesIO(self.encode(image)))


@dataclass(frozen=True)
class Version:
    """One of two pictures that may be the same, in RGB."""

    image: Image.Image
    compression: Compression
