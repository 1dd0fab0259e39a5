"""Which files count as pictures, and why the others cannot be read."""

import io
import re
import struct
from contextlib import suppress

from PIL import Image

from nearsight.errors import NearsightError

with suppress(ImportError):
    import pillow_heif

    pillow_heif.register_heif_opener()

# Raster formats only: Pillow would hand EPS to Ghostscript. TGA has no signature, so it goes last.
_SUFFIXES = {
    "JPEG": ".jpg .jpeg .jpe .jfif .jif .pjpeg .mpo",
    "PNG": ".png .apng",
    "WEBP": ".webp",
    "GIF": ".gif",
    "TIFF": ".tif .tiff",
    "BMP": ".bmp .dib",
    "AVIF": ".avif",
    "HEIF": ".heic .heif .hif",
    "JPEG2000": ".jp2 .j2k .jpf .jpx",
    "PPM": ".pbm .pgm .ppm .pnm .pfm",
    "PSD": ".psd",
    "QOI": ".qoi",
    "ICO": ".ico",
    "PCX": ".pcx",
    "TGA": ".tga",
}
Image.init()
FORMATS = tuple(name for name in _SUFFIXES if name in Image.OPEN)
PICTURE_SUFFIXES = frozenset(" ".join(_SUFFIXES.values()).split())

_RAW = ".3fr .arw .cr2 .cr3 .crw .dng .erf .iiq .nef .nrw .orf .pef .raf .raw .rw2 .sr2 .srw .x3f"
_VECTOR = ".ai .emf .eps .svg .svgz .wmf"
_OTHER = ".dcm .exr .hdr .jxl .jxr .xcf"
UNSUPPORTED = {
    suffix: f"{kind} cannot be read; export it as JPEG or PNG."
    for suffixes, kind in [
        (_RAW, "A camera RAW file"),
        (_VECTOR, "A vector drawing"),
        (_OTHER, "This picture format"),
    ]
    for suffix in suffixes.split()
}

PIXEL_LIMIT = 260_000_000  # Phones take 200 megapixels.
TOO_MANY_PIXELS = (
    f"The picture has more than {PIXEL_LIMIT // 10**6} megapixels; save a smaller copy."
)
if Image.MAX_IMAGE_PIXELS is not None:
    Image.MAX_IMAGE_PIXELS = max(Image.MAX_IMAGE_PIXELS, PIXEL_LIMIT)

HEAD_BYTES = 64
_HEIC = rb".{4}ftyp(hei[cxms]|hev[cx]|m[is]f1)"
_ARCHIVE = rb"\x1f\x8b|BZh|\xfd7zXZ|7z\xbc\xaf|Rar!"
# Stricter than Pillow's own tests, which take any text that starts with "BM" or "P1" for a picture.
_SIGNATURE = re.compile(
    rb"\xff\xd8\xff|\x89PNG\r\n|GIF8[79]a|RIFF.{4}WEBP|II[*+]\0|MM\0[*+]|BM.{12}[\x0c-\x7c]\0{3}"
    rb"|.{4}ftypavi[fs]|\0{3}\x0cjP  |\xff\x4f\xff\x51|8BPS\0\x01|qoif\0|P[56]\s+\d+\s+\d+\s|"
    + _HEIC,
    re.DOTALL,
)

_RAW_SIGNATURE = re.compile(
    rb"II\*\0.{4}(CR\x02|IIII)|MM\0\*.{4}MMMM|.{4}ftypcrx |II\x1a\0{3}HEAPCCDR|FUJIFILMCCD|IIR[OS]"
    rb"|MMOR|IIU\0|FOVb|\0MRM|IIII.waR",
    re.DOTALL,
)
_MAKE, _PHOTOMETRIC = 271, 262
_RAW_TAGS = (50706, 33422, 34310)  # DNG's version, the colour filter's pattern, and Leaf's data.
_SENSOR_VALUES = (32803, 34892)  # The photometric interpretations "CFA" and "linear raw".
# Decoders share no exception type for bad data.
DAMAGE = (
    *(OSError, ValueError, SyntaxError, EOFError, RuntimeError),
    *(TypeError, LookupError, ArithmeticError, struct.error),
)


def is_raw(content: bytes) -> bool:
    """Whether a whole file's bytes are a camera's RAW file, whatever it is named."""
    if _RAW_SIGNATURE.match(content):
        return True
    try:
        return content.startswith((b"II*\0", b"MM\0*")) and _is_raw_tiff(content)
    except DAMAGE:
        return False


def _is_raw_tiff(content: bytes) -> bool:
    """Most RAW files are TIFFs whose first page is a thumbnail.

    LibRaw alone cannot tell: it takes any deep grey TIFF that names a maker for a sensor's values.
    """
    import tifffile

    with tifffile.TiffFile(io.BytesIO(content)) as tiff:
        first = tiff.pages.first
        pages = [it.aspage() for it in (*tiff.pages[:4], *(first.pages or [])[:4])]
        if any(
            page.photometric in _SENSOR_VALUES or any(tag in page.tags for tag in _RAW_TAGS)
            for page in pages
        ):
            return True
        if _MAKE not in first.tags:
            return False
        shown = [it.imagewidth * it.imagelength for it in pages if _PHOTOMETRIC in it.tags]
    import rawpy

    with suppress(rawpy.LibRawError), rawpy.RawPy() as raw:
        raw.open_buffer(io.BytesIO(content))
        return raw.sizes.width * raw.sizes.height > 2 * max(shown, default=0)
    return False


def check_size(width: int, height: int) -> None:
    if width * height > PIXEL_LIMIT:
        raise NearsightError(TOO_MANY_PIXELS)
    if width * height == 0:
        raise NearsightError("The picture has no pixels.")


def starts_like_picture(head: bytes) -> bool:
    """Whether a file's first `HEAD_BYTES` hold the signature of a picture format."""
    return _SIGNATURE.match(head) is not None


def why_unreadable(head: bytes) -> str:
    """Say what is wrong with a file that did not decode, from its first `HEAD_BYTES`."""
    if not head:
        return "The file is empty."
    if "HEIF" not in FORMATS and re.match(_HEIC, head, re.DOTALL):
        return "HEIC photos need the heic extra: pip install 'nearsight[heic]'."
    if starts_like_picture(head):
        return "The picture is damaged or cut off, or is a rare variant of its format."
    if re.match(_ARCHIVE, head):
        return "Only ZIP archives are unpacked; unpack this one, and add its folder."
    if b"<html" in head.lower() or b"<!doctype html" in head.lower():
        return "The file is a web page, not a picture."
    return "The file is not a picture in a supported format."
