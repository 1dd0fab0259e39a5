import io

import numpy as np
import pytest
import tifffile
from PIL import Image

from nearsight.errors import NearsightError
from nearsight.files import formats
from nearsight.files.decoders import tiff as decoder
from nearsight.files.pictures import read_picture
from picture_files import RGB, difference, tiff

FULL = RGB.copy()
FULL[0, :2], FULL[1, :2] = 0, 255
GREY = FULL[..., 0]
SCALES = {"u1": (1, 0), "i1": (1, -128), "u2": (257, 0), "i2": (128, 0), "u4": (0x01010101, 0)}
SCALES |= {"i4": (1000, -90_000), "f2": (1 / 255, 0), "f4": (1 / 255, 0), "f8": (1 / 255, 0)}


@pytest.mark.parametrize("dtype", SCALES)
def test_every_type_order_packing_and_layout_gives_the_picture(dtype):
    scale, offset = SCALES[dtype]
    rgb = (FULL.astype(float) * scale + offset).astype(dtype)
    grey, greys = rgb[..., 0], np.dstack([GREY] * 3)
    opaque = np.full_like(grey, rgb.max())
    layouts = [
        (grey, greys, "minisblack", []),
        (np.dstack([grey, grey[::-1]]), greys, "minisblack", [0]),
        (rgb, FULL, "rgb", []),
        (rgb, FULL, "minisblack", [0, 0]),
        (np.dstack([rgb, grey[::-1]]), FULL, "rgb", [0]),
        (np.dstack([rgb, rgb]), FULL, "minisblack", [0] * 5),
    ]
    if dtype in ("u1", "u2", "f4"):
        layouts += [(np.dstack([grey, opaque]), greys, "minisblack", [2])]
        layouts += [
            (np.dstack([rgb, opaque]), FULL, "rgb", [2]),
            (grey, 255 - greys, "miniswhite", []),
        ]
    packings = [
        {},
        {"compression": "zlib"},
        {"compression": "lzw", "tile": (16, 32), "bigtiff": True},
    ]
    for values, expected, photometric, extras in layouts:
        for planar in ("contig", "separate") if values.ndim == 3 else (None,):
            stored = np.moveaxis(values, 2, 0) if planar == "separate" else values
            for options in ({"byteorder": order, **it} for order in "<>" for it in packings):
                options |= {"photometric": photometric, "planarconfig": planar}
                data = tiff(stored, extrasamples=extras or None, **options)
                assert difference(read_picture(data).rgb, expected) < 1, (extras, options)


@pytest.mark.parametrize(
    "compression", ["jpeg2000", "zstd", "webp", "jpegxl", "png", "lerc", "jpeg"]
)
def test_other_compressions_are_read(compression):
    assert difference(read_picture(tiff(RGB, compression=compression)).rgb, RGB) < 3


@pytest.mark.parametrize(
    ("dtype", "white", "fault"),
    [
        ("u2", 4095, 4096),
        ("u2", 4095, 65535),
        ("i2", 4095, -9),
        ("f4", 1, 900),
        ("u4", 10**6, 10**9),
    ],
)
@pytest.mark.parametrize("picture", [GREY, FULL], ids=["grey", "colour"])
def test_a_faulty_pixel_changes_no_other(picture, dtype, white, fault):
    values = (picture * (white / 255)).astype(dtype)
    options = {"photometric": "rgb" if picture.ndim == 3 else "minisblack"}
    clean = read_picture(tiff(values, **options)).rgb
    values[20, 20] = fault
    assert (read_picture(tiff(values, **options)).rgb != clean).any(axis=2).sum() == 1


def test_a_small_bright_spot_is_no_fault():
    field = np.full((200, 200), 200, np.uint16)
    field[9:11, 9:11] = 50_000
    rgb = read_picture(tiff(field)).rgb
    assert (rgb[0, 0, 0], rgb[9, 9, 0]) == (1, 195)


@pytest.mark.parametrize(("dtype", "nothing"), [("i2", -9999), ("u2", 65535), ("f4", -3e38)])
def test_where_a_map_has_no_data_is_black_and_sets_no_scale(dtype, nothing):
    values = np.rint(GREY * (4095 / 255)).astype(dtype)
    values[30:] = nothing
    rgb = read_picture(tiff(values, extratags=[(42113, "s", 0, str(nothing))])).rgb
    assert np.array_equal(rgb[:30, :, 0], GREY[:30])
    assert not rgb[30:].any()


def pages(*arrays_and_options):
    with tifffile.TiffWriter(file := io.BytesIO()) as writer:
        for array, options in arrays_and_options:
            writer.write(array, **options)
    return file.getvalue()


@pytest.mark.parametrize("nested", [{}, {"subifds": 1}])
def test_a_scanners_thumbnail_is_not_taken_for_the_picture(nested):
    data = pages((RGB[::4, ::4], {"subfiletype": 1, **nested}), (RGB, {}))
    assert np.array_equal(read_picture(data).rgb, RGB)


def test_each_page_can_be_read():
    data = pages((RGB, {}), (255 - RGB, {}), (GREY.astype("u2") * 257, {}))
    assert np.array_equal(decoder.read(data, 10**4, page=1).rgb, 255 - RGB)
    assert np.array_equal(decoder.read(data, 10**4, page=2).rgb[..., 0], GREY)
    with pytest.raises(IndexError):
        decoder.read(data, 10**4, page=3)


@pytest.fixture
def large(monkeypatch):
    """A picture that is past the limit for decoding whole."""
    monkeypatch.setattr(formats, "PIXEL_LIMIT", 100_000)
    monkeypatch.setattr(decoder, "_WHOLE_PIXELS", 100_000)
    return np.asarray(Image.fromarray(RGB).resize((1020, 765)))


@pytest.mark.parametrize(
    "options",
    [{}, {"compression": "lzw", "rowsperstrip": 7}, {"compression": "jpeg", "tile": (48, 80)}],
)
def test_a_huge_page_is_read_piece_by_piece(large, options):
    picture = read_picture(tiff(large, **options), 64 * 48)
    assert picture.size == (1020, 765)
    assert difference(picture.rgb, RGB) < 2


def test_a_huge_page_in_one_compressed_piece_is_refused(large):
    with pytest.raises(NearsightError, match="megapixels"):
        read_picture(tiff(large, compression="zlib", rowsperstrip=len(large)), 64 * 48)


def test_a_pyramids_level_stands_in_for_a_page_past_every_limit(large, monkeypatch):
    monkeypatch.setattr(formats, "REDUCED_PIXEL_LIMIT", 100_000)
    with pytest.raises(NearsightError, match="megapixels"):
        read_picture(tiff(large), 64 * 48)
    levels = [(it, {"subfiletype": 1}) for it in (RGB, RGB[::4, ::4])]
    picture = read_picture(pages((large, {"subifds": 2}), *levels), 64 * 48)
    assert (picture.size, difference(picture.rgb, RGB)) == ((1020, 765), 0)
