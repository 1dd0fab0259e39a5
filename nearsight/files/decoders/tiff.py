"""TIFF as cameras, scanners, microscopes and satellites write it.

Pillow reads the plain kinds. It misreads or refuses many others, which go to tifffile.
"""

import io
import math
from contextlib import suppress
from typing import Any

import numpy as np
from PIL import ExifTags, Image
from tifffile import PHOTOMETRIC, PLANARCONFIG, SAMPLEFORMAT, TiffFile, TiffPage

from nearsight.errors import NearsightError
from nearsight.files import formats, memory
from nearsight.files.decoders import pillow, tiff_samples
from nearsight.files.decoders.shrinking import Picture, shrink_factor, to_picture

_WHOLE_PIXELS = 175_000_000  # Larger pages are read piece by piece. Pillow stops at 179 million.
_SAMPLED = 4  # Each pixel from such a page is the mean of this many rows and columns of samples.
_MOST_PIECES = 1_000_000  # Tiles or strips. Each takes time, however small.
_MOST_LEVELS = 16


def read(content: bytes, max_pixels: int, page: int = 0) -> Picture:
    """Read one page. Past the last, this raises `IndexError`."""
    try:
        tiff = TiffFile(io.BytesIO(content))
        chosen = tiff.pages[page].aspage() if page else main_page(tiff)
    except formats.DAMAGE:  # Pillow may get past it.
        if page:
            raise
        return pillow.read(content, max_pixels)
    with tiff:
        if is_plain(chosen):
            with suppress(*formats.DAMAGE, Image.DecompressionBombError):
                return _with_pillow(chosen, content, max_pixels)
            return _with_tifffile(chosen, content, max_pixels)
        try:
            return _with_tifffile(chosen, content, max_pixels)
        except NearsightError:
            raise
        except formats.DAMAGE:
            # Pillow knows a few more kinds, but misreads signed and 32-bit samples.
            if (
                chosen.is_subifd
                or chosen.sampleformat != SAMPLEFORMAT.UINT
                or chosen.bitspersample > 16
            ):
                raise
        return _with_pillow(chosen, content, max_pixels)


def main_page(tiff: TiffFile) -> TiffPage:
    """The first page, unless that is marked as the thumbnail of another."""
    first = tiff.pages.first
    if not first.is_reduced:
        return first
    larger = (it for it in _related(first) if it.imagewidth > first.imagewidth)
    return next((it for it in larger if not (it.is_reduced or it.is_mask)), first)


def is_plain(page: TiffPage) -> bool:
    """Whether Pillow reads a page rightly, if it reads it at all."""
    if page.is_subifd or page.imagewidth * page.imagelength > _WHOLE_PIXELS:
        return False
    if page.photometric not in (*tiff_samples.GREY, PHOTOMETRIC.RGB):
        return True
    bands = 3 if page.photometric == PHOTOMETRIC.RGB else 1
    if page.planarconfig == PLANARCONFIG.SEPARATE and page.samplesperpixel > 1:
        return page.dtype == np.uint8 and page.samplesperpixel == bands
    only_colour = bands == 3 or page.samplesperpixel == 1 + tiff_samples.has_alpha(page, 1)
    return page.dtype in (bool, np.uint8) and only_colour


def _with_pillow(page: TiffPage, content: bytes, max_pixels: int) -> Picture:
    image = pillow.open_image(content)
    image.seek(page.index)
    return pillow.read_image(image, max_pixels)


def _with_tifffile(page: TiffPage, content: bytes, max_pixels: int) -> Picture:
    size, step = (page.imagewidth, page.imagelength), 1
    if _weight(page) > _WHOLE_PIXELS:
        page = _smallest_level(page, max_pixels)
    if _weight(page) > _WHOLE_PIXELS:
        step = max(shrink_factor((page.imagewidth, page.imagelength), max_pixels) // _SAMPLED, 1)
    formats.check_size(_weight(page), 1, reduced=True)
    formats.check_size(kept := -(-_weight(page) // step**2), 1)
    sample_bytes = -(-page.bitspersample // 8)
    held = kept * (min(page.samplesperpixel, 4) * (sample_bytes + 1) + 4)
    with memory.room_for(held + _piece_samples(page) * sample_bytes):
        image = tiff_samples.to_image(page, tiff_samples.read(page, content, step))
        image.info["icc_profile"] = page.iccprofile
        orientation = int(page.tags.valueof(ExifTags.Base.Orientation, 1))
        return to_picture(image, max_pixels, size, orientation)


def _weight(page: TiffPage) -> int:
    """A page's pixels. Every four samples count as one, since there can be any number of bands."""
    return page.imagewidth * page.imagelength * page.imagedepth * -(-page.samplesperpixel // 4)


def _piece_samples(page: TiffPage) -> int:
    """The samples that are unpacked at a time. Tiles may reach far beyond the picture."""
    if page.is_final:
        return 0
    if len(page.dataoffsets) > _MOST_PIECES:
        raise NearsightError(f"The TIFF has over {_MOST_PIECES:,} tiles; save it with larger ones.")
    samples = math.prod(page.chunks)
    formats.check_size(-(-samples // min(page.shaped[-1], 4)), 1)
    formats.check_size(-(-samples // 4), math.prod(page.chunked), reduced=True)
    return samples


def _smallest_level(page: TiffPage, max_pixels: int) -> TiffPage:
    """Slides and maps hold a pyramid of smaller copies. Take one that has detail to spare."""
    shape, is_slide = page.imagewidth / page.imagelength, page.is_svs or page.is_ndpi
    levels = [
        it
        for it in _related(page)
        if (it.is_reduced or is_slide)
        and it.samplesperpixel == page.samplesperpixel
        and not it.is_mask
        and it.imagewidth * it.imagelength >= max_pixels
        and abs(it.imagewidth / it.imagelength / shape - 1) < 0.01
    ]
    return min([page, *levels], key=lambda it: it.imagewidth)


def _related(page: TiffPage) -> list[TiffPage]:
    """The pages where a file may keep the same picture at other sizes."""
    found: list[TiffPage] = []
    chains: list[Any] = [page.pages or [], page.parent.pages]
    for pages in chains:
        with suppress(*formats.DAMAGE):
            found += [it.aspage() for it in pages[:_MOST_LEVELS]]
    return found
