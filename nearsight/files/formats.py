"""Which files count as pictures, and why the others cannot be read."""

import io
import re
import struct
from contextlib import suppress

from nearsight.errors import NearsightError
from nearsight.files.quiet import quiet

HEAD_BYTES = 64
# Each format's signature and suffixes. The first signature that fits decides. They are stricter
# than Pillow's, which takes any text that starts with "BM" or "P1" for a picture.
_FORMATS = {
    "JPEG": (rb"\xff\xd8\xff", ".jpg .jpeg .jpe .jfif .jif .pjpeg .mpo"),
    "PNG": (rb"\x89PNG\r\n", ".png .apng"),
    "WEBP": (rb"RIFF.{4}WEBP", ".webp"),
    "GIF": (rb"GIF8[79]a", ".gif"),
    "RAW": (
        rb"II\*\0.{4}(?:CR\x02|IIII)|MM\0\*.{4}MMMM|IIII.waR|IIR[OS]\x08\0|MMOR\0|IIU\0|\0MRM"
        rb"|.{4}ftypcrx |II\x1a\0{3}HEAPCCDR|FUJIFILMCCD|FOVb",
        ".3fr .arw .cr2 .cr3 .crw .dcr .dng .erf .fff .iiq .k25 .kdc .mef .mos .mrw .nef .nrw .orf "
        ".pef .raf .raw .rw2 .rwl .sr2 .srf .srw .x3f",
    ),
    "TIFF": (rb"II[*+]\0|MM\0[*+]", ".tif .tiff"),
    "BMP": (rb"BM.{12}[\x0c-\x7c]\0{3}", ".bmp .dib"),
    "AVIF": (rb".{4}ftyp(?:m[is]f1(?:.{4}){1,5})?avi[fs]", ".avif"),
    "HEIF": (rb".{4}ftyp(?:hei[cxms]|hev[cxms]|m[is]f1)", ".heic .heif .hif"),
    "JXL": (rb"\xff\x0a|\0{3}\x0cJXL \r\n", ".jxl"),
    "JPEG2000": (rb"\0{3}\x0cjP  |\xff\x4f\xff\x51", ".jp2 .j2k .jpf .jpx"),
    "PPM": (rb"P[56]\s+\d+\s+\d+\s", ".pbm .pgm .ppm .pnm .pfm"),
    "PSD": (rb"8BPS\0[\x01\x02]", ".psd .psb"),
    "QOI": (rb"qoif\0", ".qoi"),
}
_SIGNATURE = re.compile(
    b"|".join(b"(?P<%b>%b)" % (name.encode(), it[0]) for name, it in _FORMATS.items()), re.DOTALL
)
PICTURE_SUFFIXES = frozenset(
    [".ico", ".pcx", ".tga", *(it for _, suffixes in _FORMATS.values() for it in suffixes.split())]
)
UNSUPPORTED = {
    suffix: f"{kind} cannot be read; export it as JPEG or PNG."
    for suffixes, kind in [
        (".ai .emf .eps .svg .svgz .wmf", "A vector drawing"),
        (".dcm .exr .hdr .jxr .xcf", "This picture format"),
    ]
    for suffix in suffixes.split()
}
_ARCHIVE = rb"PK\x03\x04|\x1f\x8b|BZh|\xfd7zXZ|\x28\xb5\x2f\xfd|7z\xbc\xaf|Rar!"

PIXEL_LIMIT = 260_000_000  # Phones take 200 megapixels.
REDUCED_PIXEL_LIMIT = 1_000_000_000  # For what is never whole in memory. It bounds the time.

_MAKE, _PHOTOMETRIC = 271, 262
_RAW_TAGS = (50706, 33422, 34310)  # DNG's version, the colour filter's pattern, and Leaf's data.
_SENSOR_VALUES = (32803, 34892)  # The photometric interpretations "CFA" and "linear raw".
# Decoders share no exception type for bad data.
DAMAGE = (
    *(OSError, ValueError, SyntaxError, EOFError, RuntimeError, AssertionError),
    *(TypeError, LookupError, ArithmeticError, struct.error),
)


def format_of(head: bytes) -> str | None:
    """The format whose signature a file's first `HEAD_BYTES` hold. Most RAW files say "TIFF"."""
    return found.lastgroup if (found := _SIGNATURE.match(head, endpos=HEAD_BYTES)) else None


def is_raw(content: bytes) -> bool:
    """Whether a whole file's bytes are a camera's RAW file, whatever it is named."""
    if format_of(content) == "RAW":
        return True
    try:
        with quiet():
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


def check_size(width: int, height: int, *, reduced: bool = False) -> None:
    """Refuse a picture that is too large to decode whole or, if it can be, at `reduced` size."""
    limit = REDUCED_PIXEL_LIMIT if reduced else PIXEL_LIMIT
    if width * height > limit:
        raise NearsightError(
            f"The picture has more than {limit // 10**6:,} megapixels; save a smaller copy."
        )
    if width * height == 0:
        raise NearsightError("The picture has no pixels.")


def why_unreadable(head: bytes) -> str:
    """Say what is wrong with a file that did not decode, from its first `HEAD_BYTES`."""
    if not head:
        return "The file is empty."
    if format_of(head):
        return "The picture is damaged or cut off, or is a rare variant of its format."
    if re.match(_ARCHIVE, head):
        return "The file is an archive, not a picture; unpack it, and add its folder."
    if b"<html" in head.lower() or b"<!doctype html" in head.lower():
        return "The file is a web page, not a picture."
    return "The file is not a picture in a supported format."
