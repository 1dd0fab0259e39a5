"""Which files were read otherwise by the versions that wrote store formats 1 and 2."""

import io
from contextlib import suppress
from pathlib import Path

from PIL import Image

from nearsight.files import formats, names
from nearsight.files.content import read_file
from nearsight.files.decoders import colours, pillow, png
from nearsight.files.quiet import quiet


def may_read_differently(file: Path) -> bool:
    """Whether a picture that such a version stored must be computed again. No pixel is decoded.

    A JPEG never must, and only its first bytes are read. This raises `NearsightError` if the file
    cannot be reached, as it then cannot be told.
    """
    with suppress(OSError), names.on_disk(file).open("rb", buffering=0) as opened:
        if formats.format_of(opened.read(formats.HEAD_BYTES)) == "JPEG":
            return False
    content = read_file(file)
    try:
        with quiet():
            return _is_unusual(content)
    except (*formats.DAMAGE, Image.DecompressionBombError):
        return True


def _is_unusual(content: bytes) -> bool:
    format = formats.format_of(content)
    if format == "PSD" or formats.is_raw(content):
        return True
    if format == "TIFF":
        from tifffile import TiffFile

        from nearsight.files.decoders import tiff

        with TiffFile(io.BytesIO(content)) as pages:
            if (page := tiff.main_page(pages)).treeindex != (0,) or not tiff.is_plain(page):
                return True
    image = pillow.open_image(content)
    deep = image.mode.startswith(("I", "F")) or png.has_deep_colour(content)
    has_codes = not image.info.get("icc_profile") and colours.declared_profile(image) is not None
    return deep or has_codes or image.has_transparency_data
