"""Camera RAW, through LibRaw: the camera's own preview if it is large enough, or else developed."""

import io
from contextlib import suppress

import rawpy

from nearsight.errors import NearsightError
from nearsight.files import formats, memory
from nearsight.files.decoders import depths, jpeg
from nearsight.files.decoders.shrinking import Picture, Size, to_picture

# 640 by 480, about what is analysed. It is fixed, so that a file looks the same at any size.
_PREVIEW_PIXELS = 300_000
_ORIENTATIONS = (1, 2, 4, 3, 5, 8, 6, 7)  # EXIF's, for each of LibRaw's flips.
_BYTES_A_PIXEL = 12  # With three samples to a pixel and no mosaic, as phones write it.


def read(content: bytes, max_pixels: int) -> Picture:
    try:
        with rawpy.RawPy() as raw:
            raw.open_buffer(io.BytesIO(content))
            sizes = raw.sizes
            formats.check_size(sizes.raw_width, sizes.raw_height)
            orientation, sensor = _ORIENTATIONS[sizes.flip & 7], (sizes.width, sizes.height)
            size = sensor[::-1] if orientation >= 5 else sensor
            picture = _preview(raw, max_pixels, orientation, size) or _developed(raw, max_pixels)
    except rawpy.LibRawError as error:
        raise NearsightError(
            "The RAW file is damaged, or of a kind that LibRaw does not know; export it as JPEG."
        ) from error
    return Picture(picture.rgb, _shown_part(size, picture.size))


def _preview(raw: rawpy.RawPy, max_pixels: int, orientation: int, size: Size) -> Picture | None:
    with suppress(rawpy.LibRawError, *formats.DAMAGE):
        data = raw.extract_thumb().data

        def turned(orientation: int) -> Picture:
            if isinstance(data, bytes):
                return jpeg.read(data, max_pixels, orientation)
            return to_picture(depths.image_from_array(data), max_pixels, None, orientation)

        picture = turned(orientation)
        width, height = picture.size
        if orientation >= 5 and (width - height) * (size[0] - size[1]) < 0:
            picture = turned(1)  # Some programs store it upright already.
        if width * height >= min(_PREVIEW_PIXELS, size[0] * size[1] / 4):
            return picture
    return None


def _developed(raw: rawpy.RawPy, max_pixels: int) -> Picture:
    with memory.room_for(raw.sizes.raw_width * raw.sizes.raw_height * _BYTES_A_PIXEL):
        # At half size, each square of four sensor cells is a pixel, and nothing is interpolated.
        rgb = raw.postprocess(half_size=True, use_camera_wb=True, gamma=(2.4, 12.92))
        return to_picture(depths.image_from_array(rgb), max_pixels)


def _shown_part(sensor: Size, shown: Size) -> Size:
    """The sensor's size, cut to the picture's shape where the camera was set to another."""
    scale = min(sensor[0] / shown[0], sensor[1] / shown[1])
    width, height = round(shown[0] * scale), round(shown[1] * scale)
    return sensor if width * height > 0.98 * sensor[0] * sensor[1] else (width, height)
