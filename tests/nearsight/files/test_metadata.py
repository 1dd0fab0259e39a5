import io
import struct

import imagecodecs
import numpy as np
import pytest
from PIL import Image

import nearsight as ns
from nearsight.files.metadata.erasing import without_position
from nearsight.files.metadata.reading import metadata_of
from photos import photo, png
from picture_files import with_chunk
from tagging import FROM_EXIF, FROM_XMP, POSITION, SECONDS, XMP, exif, tagged


def box(name, content):
    return struct.pack(">I4s", len(content) + 8, name) + content


def jpeg_xl():
    """With its metadata compressed, as cjxl saves it."""
    inner = [b"Exif", bytes(4) + exif().tobytes()[6:]], [b"xml ", XMP]
    packed = [box(b"brob", name + imagecodecs.brotli_encode(content)) for name, content in inner]
    start = box(b"JXL ", b"\r\n\x87\n") + box(b"ftyp", b"jxl \0\0\0\0jxl ")
    return b"".join([start, *packed, box(b"jxlc", imagecodecs.jpegxl_encode(photo(0), level=80))])


def magick_png():
    tags = exif().tobytes()
    profile = f"Raw profile type exif\0\nexif\n{len(tags):8}\n{tags.hex()}\n".encode()
    content = with_chunk(tagged("PNG", exif=b""), b"tEXt", profile)
    return with_chunk(content, b"tEXt", b"exif:GPSLatitude\x0033/1, 51.205762")


@pytest.fixture(params=["JPEG", "PNG", "WEBP", "TIFF", "AVIF", "HEIF", jpeg_xl, magick_png])
def content(request):
    if request.param == "HEIF":
        pytest.importorskip("pillow_heif")
    return request.param() if callable(request.param) else tagged(request.param)


def test_every_format_gives_the_same_fields(content):
    assert metadata_of(content) == FROM_EXIF | FROM_XMP | POSITION


def test_erasing_the_position_keeps_the_pixels_and_the_other_fields(content):
    erased = without_position(content)
    assert metadata_of(erased) == FROM_EXIF | FROM_XMP
    assert [it for it in (*SECONDS, b".205762", SECONDS[0].hex().encode()) if it in erased] == []
    assert np.array_equal(ns.read_picture(erased).rgb, ns.read_picture(content).rgb)
    assert without_position(erased) == erased


def test_pillow_finds_no_position_in_any_picture_of_a_file():
    second = Image.fromarray(photo(1))
    video = b"\0\0\0\x1e\xa9xyz\0\x12\x15\xc7-33.8534+151.2034/"
    erased = without_position(tagged("MPO", save_all=True, append_images=[second]) + video)
    with Image.open(io.BytesIO(erased)) as image:
        for frame in range(2):
            image.seek(frame)
            assert 34853 not in image.getexif()
    assert erased.endswith(b"-00.0000+000.0000/")


def test_a_position_that_cannot_be_erased_is_refused():
    with pytest.raises(ns.NearsightError, match="cannot be erased"):
        without_position(tagged(xmp=XMP.replace(b"33,51", "33°51".encode())))


def test_iptc_and_windows_tags_are_read_where_there_is_no_xmp():
    entries = [(5, "Café".encode("cp1252")), (25, b"a"), (25, b"b"), (55, b"18900600")]
    iptc = b"".join(struct.pack(">BBBH", 0x1C, 2, at, len(it)) + it for at, it in entries)
    resource = b"Photoshop 3.0\08BIM\x04\x04\0\0" + len(iptc).to_bytes(4) + iptc
    plain = tagged(exif=b"", xmp=b"")
    content = plain[:2] + b"\xff\xed" + (len(resource) + 2).to_bytes(2) + resource + plain[2:]
    assert metadata_of(content) == {"title": "Café", "keywords": ["a", "b"], "taken": "1890-06"}
    tags = Image.Exif()
    tags.update({40091: "猫\0".encode("utf-16-le"), 40094: "a;b".encode("utf-16-le"), 18246: 5})
    tags.get_ifd(34665)[36867] = "0000:00:00 00:00:00"
    found = metadata_of(tagged(exif=tags, xmp=b""))
    assert found == {"title": "猫", "keywords": ["a", "b"], "rating": 5}


def test_xmp_alone_gives_a_date_and_a_position():
    found = metadata_of(tagged(exif=b""))
    assert found == FROM_XMP | POSITION | {"taken": "2021-01-01T10:00:00"}
    assert metadata_of(png(0)) == {}


def test_damaged_metadata_never_raises(content):
    random, whole = np.random.default_rng(0), np.frombuffer(content, np.uint8)
    for _ in range(25):
        damaged = whole[: random.choice([len(whole), random.integers(len(whole))])].copy()
        places = random.integers(-min(len(damaged), 1200), min(len(damaged), 1200), 12)
        damaged[places] = random.choice([0, 255, 7], 12)
        assert set(metadata_of(damaged.tobytes())) <= {
            *FROM_EXIF,
            *FROM_XMP,
            *POSITION,
            "description",
        }


def test_public_files_come_through_erasing_unchanged(datasets):
    files = [*datasets.glob("formats/*/*"), *datasets.glob("ordinary/[osp]*/*")]
    contents = {it.name: it.read_bytes() for it in files}
    assert [name for name, it in contents.items() if without_position(it) != it] == []
