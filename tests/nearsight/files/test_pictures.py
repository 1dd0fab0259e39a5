import gzip
import io
import struct
import subprocess
import sys
import warnings
import zlib
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import imagecodecs
import numpy as np
import pytest
from PIL import Image

from nearsight.errors import NearsightError
from nearsight.files import formats
from nearsight.files.decoders import shrinking
from nearsight.files.pictures import encode_jpeg, read_picture
from picture_files import GREY, GREY_RGB, RGB, SWAPPED, X, Y, difference, saved, tiff, with_chunk

TWELVE_BITS = np.rint(RGB * (4095 / 255)).astype(np.uint16)
OPAQUE = np.full_like(GREY, 65535, np.uint16)


@pytest.mark.parametrize("format", ["PNG", "TIFF", "BMP", "PPM", "TGA", "QOI", "PCX", "JPEG2000"])
def test_lossless_files_keep_their_exact_pixels(format):
    picture = read_picture(saved(RGB, format))
    assert np.array_equal(picture.rgb, RGB)
    assert picture.size == (64, 48)
    assert picture.rgb.dtype == np.uint8
    assert picture.rgb.flags.c_contiguous


@pytest.mark.parametrize("format", ["JPEG", "WEBP", "AVIF", "HEIF", "GIF"])
def test_lossy_files_give_the_picture_and_are_known_by_their_first_bytes(format):
    data = saved(RGB, format, quality=95)
    assert difference(read_picture(data).rgb, RGB) < 5
    assert formats.format_of(data[: formats.HEAD_BYTES]) == format


def test_heic_without_the_extra_names_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "pillow_heif", None)
    with pytest.raises(NearsightError, match="heic extra"):
        read_picture(b"\0\0\0\x18ftypheic" + bytes(100))


@pytest.mark.parametrize("format", ["JPEG", "PNG", "TIFF", "WEBP", "AVIF"])
@pytest.mark.parametrize(
    ("orientation", "stored"),
    [
        (1, RGB),
        (2, RGB[:, ::-1]),
        (3, RGB[::-1, ::-1]),
        (4, RGB[::-1]),
        (5, RGB.swapaxes(0, 1)),
        (6, np.rot90(RGB)),
        (7, RGB[::-1, ::-1].swapaxes(0, 1)),
        (8, np.rot90(RGB, -1)),
    ],
)
def test_every_orientation_comes_out_upright(format, orientation, stored):
    exif = Image.Exif()
    exif[274] = orientation
    picture = read_picture(saved(stored, format, exif=exif))
    assert picture.size == (64, 48)
    assert difference(picture.rgb, RGB) < 3


@pytest.mark.parametrize("exif", [b"Exif\0\0II*\0\x08\0\0\0\xff\xff\x12", b"Exif\0\0nonsense"])
def test_broken_exif_is_ignored_without_a_warning(exif):
    data = saved(RGB, "JPEG", exif=exif, quality=95)
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        assert difference(read_picture(data).rgb, RGB) < 2
    assert not caught


@pytest.mark.parametrize(
    "source",
    [
        GREY,
        GREY[..., None],
        GREY.astype(np.int64),
        GREY.astype(np.uint16) * 257,
        GREY / 255,
        GREY.astype(np.float32),
        np.dstack([GREY_RGB / 255, np.ones_like(GREY)]),
        saved(GREY.astype(np.uint16) * 257, "PNG"),
        tiff((GREY * (4095 / 255)).astype(np.uint16)),
        tiff((GREY * (4095 / 255)).astype(">u2"), byteorder=">"),
        tiff((GREY_RGB * (4095 / 255)).astype(np.uint16)),
        tiff(np.stack([GREY / 255] * 3), photometric="rgb", planarconfig="separate"),
        tiff((GREY / 255).astype(np.float32)),
        tiff(GREY / 255),
        tiff(255 - GREY, photometric="miniswhite"),
        tiff((255 - GREY).astype(np.uint16) * 257, photometric="miniswhite"),
    ],
    ids=lambda source: type(source).__name__,
)
def test_every_depth_gives_the_same_grey(source):
    assert np.array_equal(read_picture(source).rgb, GREY_RGB)


@pytest.mark.parametrize(
    "data",
    [
        imagecodecs.png_encode(TWELVE_BITS),
        imagecodecs.png_encode(np.dstack([TWELVE_BITS, OPAQUE])),
        imagecodecs.png_encode(RGB.astype(np.uint16) * 257),
        tiff(TWELVE_BITS, compression="lzw", predictor=True),
        tiff(np.dstack([TWELVE_BITS, OPAQUE]), compression="lzw"),
        tiff(np.dstack([TWELVE_BITS, Y.astype(np.uint16)]), photometric="rgb", extrasamples=[0]),
    ],
    ids=["png", "png-alpha", "png-16", "lzw", "lzw-alpha", "infrared"],
)
def test_every_depth_gives_the_same_colours(data):
    for source in (data, Image.open(io.BytesIO(data))):
        assert np.array_equal(read_picture(source).rgb, RGB)


def test_a_deep_tiffs_premultiplied_alpha_is_not_applied_twice():
    half_white = tiff(np.full((2, 2, 4), 32768, np.uint16), photometric="rgb", extrasamples=[1])
    assert (read_picture(half_white).rgb == 255).all()


def test_a_deep_colour_png_is_turned_upright():
    exif = Image.Exif()
    exif[274] = 6
    data = imagecodecs.png_encode(np.rot90(TWELVE_BITS).copy())
    assert np.array_equal(read_picture(with_chunk(data, b"eXIf", exif.tobytes()[6:])).rgb, RGB)


def test_a_deep_colour_tiff_is_turned_upright():
    data = tiff(np.rot90(RGB).astype(np.uint16) * 257, extratags=[(274, "H", 1, 6)])
    assert np.array_equal(read_picture(data).rgb, RGB)


def test_one_bit_pictures_are_black_and_white():
    for source in (GREY > 128, saved(GREY > 128, "TIFF", compression="group4")):
        assert np.array_equal(read_picture(source).rgb, (GREY_RGB > 128) * 255)


def test_signed_values_are_stretched():
    assert read_picture(np.array([[-1.0, -0.6, 1.0]])).rgb[0, :, 0].tolist() == [0, 51, 255]


@pytest.mark.parametrize(("mode", "format"), [("CMYK", "JPEG"), ("LAB", "TIFF")])
def test_other_colour_spaces_become_rgb(mode, format):
    data = saved(Image.fromarray(RGB).convert(mode), format)
    assert difference(read_picture(data).rgb, RGB) < 3


def test_an_icc_profile_is_applied_and_a_broken_one_ignored():
    assert difference(read_picture(saved(RGB, "PNG", icc_profile=SWAPPED)).rgb, RGB[..., ::-1]) < 1
    assert np.array_equal(read_picture(saved(RGB, "PNG", icc_profile=b"broken")).rgb, RGB)


def test_transparency_is_composited_on_white():
    rgba = np.array([[[255, 0, 255, 0], [0, 0, 0, 51], [9, 8, 7, 255]]], np.uint8)
    for source in (rgba, saved(rgba, "PNG")):
        assert read_picture(source).rgb.tolist() == [[[255] * 3, [204] * 3, [9, 8, 7]]]
    palette = saved(Image.new("P", (2, 2)), "GIF", transparency=0)
    assert (read_picture(palette).rgb == 255).all()


def test_hidden_colour_does_not_bleed_when_shrinking():
    alpha = (X % 2 * 255).astype(np.uint8)
    a, b = (np.dstack([np.where(alpha[..., None], RGB, fill), alpha]) for fill in (0, 200))
    assert np.array_equal(read_picture(a, 200).rgb, read_picture(b, 200).rgb)


@pytest.mark.parametrize("format", ["GIF", "TIFF", "PNG", "WEBP", "MPO"])
def test_the_first_frame_is_read(format):
    data = saved(RGB, format, save_all=True, append_images=[Image.fromarray(255 - RGB)])
    assert difference(read_picture(data).rgb, RGB) < 5


@pytest.mark.parametrize("format", ["JPEG", "BMP"])
@pytest.mark.parametrize(
    ("size", "max_pixels", "shape"),
    [
        ((896, 592), 320_000, (296, 448)),
        ((800, 400), 320_000, (400, 800)),
        ((801, 400), 320_000, (200, 401)),
        ((1001, 999), 1024, (32, 32)),
        ((3, 60_000), 8000, (7500, 1)),
        ((1, 1), 1, (1, 1)),
    ],
)
def test_shrinking_is_by_the_smallest_power_of_two(format, size, max_pixels, shape):
    picture = read_picture(saved(Image.new("RGB", size), format), max_pixels)
    assert (picture.rgb.shape, picture.size) == ((*shape, 3), size)


def test_strips_give_the_same_pixels_as_one_piece(monkeypatch):
    array = np.random.default_rng(0).integers(0, 256, (45, 37, 4), np.uint8)
    whole = read_picture(array, 150).rgb
    monkeypatch.setattr(shrinking, "_STRIP_PIXELS", 300)
    assert np.array_equal(read_picture(array, 150).rgb, whole)


@pytest.mark.parametrize("format", ["JPEG", "PNG", "TIFF", "WEBP"])
def test_a_path_its_bytes_and_its_image_agree_across_threads(tmp_path, format):
    path = tmp_path / "wrong.GIF"
    path.write_bytes(saved(RGB, format))
    with Image.open(path) as image, ThreadPoolExecutor(4) as pool:
        content, file = path.read_bytes(), io.BytesIO(path.read_bytes())
        sources = [path, str(path), content, bytearray(content), memoryview(content)]
        sources += [SimpleNamespace(content=lambda: content)]
        sources += [image, image, image, file, file, file]
        first, *others = pool.map(lambda source: read_picture(source, 200).rgb, sources)
        assert all(np.array_equal(first, other) for other in others)
        assert difference(np.asarray(image), RGB) < 5


def test_an_open_file_is_read_whole_and_left_where_it_was(tmp_path, monkeypatch):
    (tmp_path / "a.png").write_bytes(saved(RGB, "PNG"))
    with (tmp_path / "a.png").open("rb") as file:
        file.seek(9)
        assert np.array_equal(read_picture(file).rgb, RGB)
        assert file.tell() == 9
    with (tmp_path / "a.png").open() as text:
        for unusable in (file, text, io.StringIO("a.png")):
            with pytest.raises(NearsightError, match="open for reading bytes"):
                read_picture(unusable)
    for variable in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(variable, str(tmp_path))
    assert np.array_equal(read_picture("~/a.png").rgb, RGB)


@pytest.mark.skipif(sys.platform != "linux", reason="reads the peak memory from /proc")
@pytest.mark.parametrize(
    ("size", "shape"), [((16_320, 12_240), (383, 510, 3)), ((61_000, 6_000), (94, 954, 3))]
)
def test_a_phone_photo_and_a_panorama_are_read_quietly_in_little_memory(tmp_path, size, shape):
    """Past Pillow's limit on pixels, this relies on its private `Image._size`."""
    path = tmp_path / "phone.jpg"
    Image.new("L", size, 90).save(path)
    script = (
        "import sys; from nearsight.files.pictures import read_picture;"
        f"assert read_picture(sys.argv[1]).rgb.shape == {shape};"
        "print(open('/proc/self/status').read().split('VmHWM:')[1].split()[0])"
    )
    peak_kilobytes = int(subprocess.check_output([sys.executable, "-Werror", "-c", script, path]))
    assert peak_kilobytes < baseline_kilobytes() + 50_000


def baseline_kilobytes():
    script = (
        "import nearsight.files.pictures;"
        "print(open('/proc/self/status').read().split('VmHWM:')[1].split()[0])"
    )
    return int(subprocess.check_output([sys.executable, "-c", script]))


@pytest.mark.parametrize("side", [17_000, 100_000])
def test_too_many_pixels_are_refused_from_the_header(side):
    png = saved(RGB, "PNG")
    header = b"IHDR" + struct.pack(">II", side, side) + png[24:29]
    with pytest.raises(NearsightError, match="more than 260 megapixels"):
        read_picture(png[:12] + header + struct.pack(">I", zlib.crc32(header)) + png[33:])


@pytest.mark.parametrize(
    ("data", "reason"),
    [
        (b"", "The file is empty."),
        (b"<!DOCTYPE html><p>Not found", "The file is a web page"),
        (saved(RGB, "JPEG")[:-200], "The picture is damaged or cut off"),
        (tiff(RGB / 255, photometric="rgb")[:-200], "The picture is damaged or cut off"),
        (b"II*\0", "The picture is damaged or cut off"),
        (saved(RGB, "EPS"), "The file is not a picture"),
        (gzip.compress(b"photos.tar"), "The file is an archive"),
    ],
    ids=["empty", "html", "jpeg", "tiff", "header", "eps", "gzip"],
)
def test_a_reason_names_the_file_only_when_given_a_path(tmp_path, data, reason):
    with pytest.raises(NearsightError, match=f"^{reason}"):
        read_picture(data)
    (tmp_path / "a.jpg").write_bytes(data)
    with pytest.raises(NearsightError, match=f"a.jpg: {reason}"):
        read_picture(tmp_path / "a.jpg")


@pytest.mark.parametrize(
    "source",
    [
        *("missing.jpg", ".", "a\0.jpg", None, 7, [[1]], np.zeros(5), np.zeros((0, 5))),
        *(np.zeros((3, 9, 9)), np.full((2, 2), np.nan), np.array([["a"]])),
        *(Image.new("RGB", (0, 0)), Image.open(io.BytesIO(saved(RGB, "EPS")))),
    ],
)
def test_what_is_not_a_picture_gets_a_plain_error(source):
    with pytest.raises(NearsightError):
        read_picture(source)


@pytest.mark.parametrize(("side", "size"), [(32, (32, 24)), (500, (64, 48))])
def test_thumbnails_shrink_but_never_enlarge(side, size):
    thumbnail = read_picture(encode_jpeg(RGB, side))
    assert thumbnail.size == size
    assert np.allclose(thumbnail.rgb.mean((0, 1)), RGB.mean((0, 1)), atol=2)
