"""What is particular to each format but TIFF."""

import io
import random
import struct
import zlib
from contextlib import nullcontext

import imagecodecs
import numpy as np
import pytest
from PIL import Image, ImageDraw
from psd_tools import PSDImage
from psd_tools.constants import Resource

from nearsight.errors import NearsightError
from nearsight.files import formats, memory
from nearsight.files.decoders import psd
from nearsight.files.decoders.jpeg_xl_header import read_header
from nearsight.files.pictures import read_picture
from picture_files import GREY, GREY_RGB, RGB, SWAPPED, difference, dng, saved, tiff, with_chunk

NOISE = np.random.default_rng(0).integers(0, 256, (96, 128, 3), np.uint8)
LIGHT = np.where(RGB <= 10, RGB / 255 / 12.92, ((RGB / 255 + 0.055) / 1.055) ** 2.4)
JPEG_KINDS = [{}, {"progressive": True}, {"restart_marker_rows": 1}]


@pytest.mark.parametrize("kind", JPEG_KINDS)
@pytest.mark.parametrize(
    "ending", [b"", b"\xff", bytes(99), b"SEF\xff\xc0\0\1" + NOISE.tobytes()], ids=len
)
def test_a_jpeg_needs_no_end_marker(kind, ending):
    whole = saved(NOISE, "JPEG", **kind)
    for max_pixels in (10**6, 1000):
        expected = read_picture(whole, max_pixels).rgb
        assert np.array_equal(read_picture(whole[:-2] + ending, max_pixels).rgb, expected)


@pytest.mark.parametrize("kind", JPEG_KINDS)
@pytest.mark.parametrize("share", [0.2, 0.5, 0.9])
def test_a_jpeg_that_lacks_rows_is_still_cut_off(kind, share):
    whole = saved(NOISE, "JPEG", **kind)
    with pytest.raises(NearsightError, match="cut off"):
        read_picture(whole[: int(share * len(whole))], 200)


def test_only_what_decodes_at_reduced_size_may_pass_the_limit(monkeypatch):
    monkeypatch.setattr(formats, "PIXEL_LIMIT", 1000)
    for format in ("JPEG", "JPEG2000"):
        picture = read_picture(saved(RGB, format), 200)
        assert picture.size == (64, 48)
        assert difference(picture.rgb, RGB[2::4, 2::4]) < 10
    jpeg_xl = imagecodecs.jpegxl_encode(RGB)
    for data in (
        saved(RGB, "JPEG", progressive=True),
        saved(RGB, "PNG"),
        jpeg_xl,
        dng(RGB),
        layers(),
    ):
        with pytest.raises(NearsightError, match="megapixels"):
            read_picture(data, 200)


def large_chunks():
    png, padding = saved(RGB, "PNG"), bytes(3 << 20)
    png = with_chunk(png, b"zTXt", b"Comment\0\0" + zlib.compress(padding), at=-12)
    return with_chunk(png, b"iCCP", b"Printer\0\0" + zlib.compress(SWAPPED + padding))


def test_a_pngs_large_profile_is_applied_and_its_large_text_passed_over():
    assert difference(read_picture(large_chunks()).rgb, RGB[..., ::-1]) < 1


def test_a_hot_pixel_does_not_darken_a_deep_png():
    values = np.rint(RGB * (4095 / 255)).astype(np.uint16)
    values[5, 5] = 65535
    assert difference(read_picture(imagecodecs.png_encode(values)).rgb, RGB) < 0.1


def encoded(primaries, transfer):
    """The gradient in another colour space, by the matrices and curves of the standards."""
    matrix = {
        9: [[0.6274, 0.3293, 0.0433], [0.0691, 0.9195, 0.0114], [0.0164, 0.0880, 0.8956]],
        12: [[0.8225, 0.1775, 0], [0.0332, 0.9668, 0], [0.0171, 0.0724, 0.9105]],
    }
    light = LIGHT @ np.transpose(matrix[primaries])
    if transfer == 16:
        power = (light * 203 / 10_000) ** (2610 / 16384)
        return ((3424 / 4096 + 2413 / 128 * power) / (1 + 2392 / 128 * power)) ** (2523 / 32)
    if transfer == 18:
        scene = (light * 203 / 1000) ** (1 / 1.2)
        upper = 0.17883277 * np.log(np.maximum(12 * scene - 0.28466892, 1e-9)) + 0.55991073
        return np.where(scene <= 1 / 12, np.sqrt(3 * scene), upper)
    return np.where(light < 0.0031308, 12.92 * light, 1.055 * light ** (1 / 2.4) - 0.055)


@pytest.mark.parametrize(("primaries", "transfer"), [(12, 13), (9, 13), (9, 16), (9, 18)])
@pytest.mark.parametrize("format", ["HEIF", "AVIF", "PNG"])
def test_colour_that_is_declared_by_code_points_becomes_srgb(format, primaries, transfer):
    values = np.rint(encoded(primaries, transfer) * 255).astype(np.uint8)
    if format == "HEIF":
        codes = {"color_primaries": primaries, "transfer_characteristics": transfer}
        data = saved(values, format, quality=100, chroma=444, save_nclx_profile=True, **codes)
    elif format == "AVIF":
        data = imagecodecs.avif_encode(values, 100, primaries=primaries, transfer=transfer)
    else:
        data = with_chunk(saved(values, format), b"cICP", bytes([primaries, transfer, 0, 1]))
    assert difference(read_picture(data).rgb, RGB) < 2.5 < difference(values, RGB) / 2


@pytest.mark.parametrize("container", [False, True])
@pytest.mark.parametrize(
    ("values", "options", "expected"),
    [
        (RGB, {}, RGB),
        (RGB, {"lossless": False, "distance": 0.5}, RGB),
        (GREY, {}, GREY_RGB),
        (np.dstack([RGB, 0 * GREY]), {}, 0 * RGB + 255),
        (np.stack([RGB, 255 - RGB]), {}, RGB),
        (np.stack([GREY, 0 * GREY, 0 * GREY]), {"planar": True, "photometric": "gray"}, GREY_RGB),
        ((LIGHT * 65535).astype("u2"), {}, RGB),
        ((LIGHT[..., 2] * 4095).astype("u2"), {"bitspersample": 12}, GREY_RGB),
        (LIGHT.astype("f4"), {}, RGB),
    ],
    ids=["rgb", "lossy", "grey", "clear", "frames", "bands", "linear", "12-bit", "float"],
)
def test_jpeg_xl_is_read_in_the_colours_that_it_declares(values, options, expected, container):
    data = imagecodecs.jpegxl_encode(values, usecontainer=container, **options)
    assert difference(read_picture(data).rgb, expected) < 2.5


@pytest.mark.parametrize("size", [(1, 1), (8, 8), (64, 48), (256, 144), (513, 7), (3, 8200)])
def test_a_jpeg_xls_size_is_known_before_decoding(size):
    assert read_header(imagecodecs.jpegxl_encode(np.zeros(size[::-1], "u1"), effort=1)).size == size


@pytest.mark.parametrize(
    ("start", "transfer", "red"),
    [
        ("ff0acb04fc00e4d1230e070000008008", 16, (0.708, 0.292)),
        ("ff0acb04fc00e41908f4180000000002", 18, (0.708, 0.292)),
        ("ff0acbf00390c98d08020100e9612b59", 13, (0.68, 0.32)),
        ("ff0acb400a6f150372622280b01a6e83", 8, (0.64, 0.33)),
        ("ff0acb404202e89384973a499f44bf27110071a29110170200128800fc04bfca", 13, (0.15, 0.06)),
    ],
    ids=["pq", "hlg", "p3", "lossy-with-profile", "own-primaries"],
)
def test_the_colour_spaces_that_libjxl_writes_are_understood(start, transfer, red):
    """These are the first bytes that `cjxl` gives for the gradient. imagecodecs writes none."""
    header = read_header(bytes.fromhex(start))
    assert (header.size, header.space.transfer) == ((64, 48), transfer)
    assert header.space.primaries[:2] == pytest.approx(red, abs=1e-3)


def test_a_jpeg_repacked_as_jpeg_xl_is_the_same_picture():
    exif = Image.Exif()
    exif[274] = 6
    jpeg = saved(RGB, "JPEG", icc_profile=SWAPPED, exif=exif)
    repacked, original = read_picture(imagecodecs.jpegxl_encode_jpeg(jpeg)), read_picture(jpeg)
    assert repacked.size == original.size == (48, 64)
    assert np.array_equal(repacked.rgb, original.rgb)


@pytest.mark.parametrize(("orientation", "turns"), [(1, 0), (3, 2), (6, 1), (8, -1)])
def test_a_raw_file_is_developed_upright_unless_its_preview_is_large(tmp_path, orientation, turns):
    stored = np.rot90(RGB, turns)
    (tmp_path / "shot.tif").write_bytes(data := dng(stored, orientation=orientation))
    developed = read_picture(data)
    assert formats.is_raw(data)
    assert developed.size == (128, 96)
    assert difference(developed.rgb, RGB) < 8
    assert np.array_equal(read_picture(tmp_path / "shot.tif").rgb, developed.rgb)
    previewed = read_picture(dng(stored, 255 - stored, orientation))
    assert previewed.size == (128, 96)
    assert difference(previewed.rgb, 255 - RGB) < 3


def test_a_preview_that_is_upright_already_is_not_turned():
    assert difference(read_picture(dng(np.rot90(RGB), 255 - RGB, 6)).rgb, 255 - RGB) < 3


def test_a_cut_off_raw_file_is_not_read_from_its_thumbnail():
    with pytest.raises(NearsightError, match="RAW file is damaged"):
        read_picture(dng(RGB)[:-5000])


@pytest.mark.parametrize("maker", ["Canon", "Kodak", "Hamamatsu"])
def test_a_tiff_that_names_a_camera_is_not_raw(maker):
    for values in (GREY, GREY.astype("u2") * 257, GREY_RGB.astype("u2") * 257):
        data = tiff(values, extratags=[(271, "s", 0, maker), (272, "s", 0, "Model")])
        assert not formats.is_raw(data)
        assert np.array_equal(read_picture(data).rgb, GREY_RGB)


def merged(planes, depth, mode=3):
    header = struct.pack(">4sH6xHIIHH", b"8BPS", 1, *planes.shape, depth, mode)
    return header + bytes(3 * 4 + 2) + planes.tobytes()  # Three empty sections; no compression.


def layers():
    """A document whose merged picture is blank, and says so."""
    document = PSDImage.new("RGB", (64, 48), 255)
    document.create_pixel_layer(Image.fromarray(RGB))
    document.create_pixel_layer(Image.new("RGB", (64, 48), "red")).visible = False
    document.create_pixel_layer(Image.new("RGB", (64, 8), "black"))
    document.image_resources.get_data(Resource.VERSION_INFO).has_composite = False
    document.low_level.write(file := io.BytesIO())
    return file.getvalue()


@pytest.mark.parametrize(
    ("values", "depth"),
    [(RGB, 8), ((RGB.astype(int) * 257).astype(">u2"), 16), (LIGHT.astype(">f4"), 32)],
    ids=["8", "16", "32"],
)
def test_a_psd_of_any_depth_is_read(values, depth):
    assert difference(read_picture(merged(np.moveaxis(values, 2, 0), depth)).rgb, RGB) < 2


def test_a_psd_without_a_merged_picture_shows_its_visible_layers_or_says_why_not(monkeypatch):
    rgb = read_picture(layers()).rgb
    assert difference(rgb[8:], RGB[8:]) < 1
    assert not rgb[:8].any()
    monkeypatch.setattr(psd, "_LAYER_PIXELS", 64 * 48)
    with pytest.raises(NearsightError, match="no merged picture"):
        read_picture(layers())


def drawing(fill, outline=None, box=(10, 10, 50, 50), radius=20):
    image = Image.new("RGBA", (60, 60))
    ImageDraw.Draw(image).rounded_rectangle(box, radius, fill, outline)
    return image


@pytest.mark.parametrize("mode", ["RGBA", "LA", "P"])
@pytest.mark.parametrize("fill", ["white", "ivory"])
def test_a_light_drawing_is_shown_on_a_dark_ground(mode, fill):
    data = saved(drawing(fill).convert(mode), "PNG")
    for max_pixels in (10**4, 100):
        rgb = read_picture(data, max_pixels).rgb
        assert rgb[0, 0].max() == 64
        assert rgb[len(rgb) // 2, len(rgb) // 2].min() > 220


@pytest.mark.parametrize(
    "image",
    [
        drawing("black"),
        drawing("white", "black"),
        drawing("navy", "white"),
        drawing("white", box=(0, 0, 59, 59), radius=5),
    ],
    ids=["dark", "outlined", "fringed", "window"],
)
def test_what_shows_on_white_stays_on_white(image):
    assert read_picture(image).rgb[0, 0].min() == 255


@pytest.mark.parametrize(
    "make",
    [
        lambda: saved(RGB, "JPEG", progressive=True)[:-2],
        large_chunks,
        lambda: imagecodecs.jpegxl_encode(np.dstack([RGB, GREY]), usecontainer=True),
        lambda: imagecodecs.jpegxl_encode(np.stack([LIGHT, LIGHT]).astype("f4")),
        lambda: tiff(RGB.astype("u2"), compression="zlib", tile=(16, 16)),
        lambda: tiff(GREY.astype("f4")),
        lambda: dng(RGB, RGB),
        layers,
    ],
    ids=["jpeg", "png", "jxl-boxes", "jxl", "tiles", "floats", "raw", "psd"],
)
def test_a_damaged_header_gives_a_picture_or_a_plain_error(make, monkeypatch):
    for limit in ("PIXEL_LIMIT", "REDUCED_PIXEL_LIMIT"):
        monkeypatch.setattr(formats, limit, 10**5)
    data, chance, refused = make(), random.Random(0), 0
    for _ in range(60):
        damaged = bytearray(
            data[: chance.choice([len(data), chance.randrange(300, len(data) + 300)])]
        )
        for _ in range(3):
            damaged[chance.randrange(2, min(len(damaged), 300))] = chance.randrange(256)
        try:
            assert read_picture(damaged).rgb.shape[2] == 3
        except NearsightError:
            refused += 1
    assert refused


def test_only_a_jpeg_of_one_scan_takes_less_room_than_its_pixels(monkeypatch):
    asked, image = [], Image.new("L", (4000, 3000))
    monkeypatch.setattr(memory, "room_for", lambda size: nullcontext(asked.append(size)))
    for data in (saved(image, "PNG"), saved(image, "JPEG", progressive=True), saved(image, "JPEG")):
        read_picture(data)
    assert asked == [60_000_000, 60_000_000, 60_000_000 // 64]
