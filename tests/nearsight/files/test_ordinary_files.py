"""The public set of files as people have them."""

from importlib.util import find_spec

import numpy as np
import pytest

from nearsight.errors import NearsightError
from nearsight.files import formats
from nearsight.files.folders import scan
from nearsight.files.pictures import encode_jpeg, read_picture


def files(datasets, name):
    folder = datasets / "ordinary" / name
    result = scan(folder)
    assert not result.skipped
    found = result.files["file"].to_pylist()
    assert set(found) == {path.name for path in folder.iterdir()} - {"LICENSE"}
    return {name: folder / name for name in found}


@pytest.mark.parametrize(
    ("name", "reference", "tolerance"),
    [
        ("same-picture", "reference.png", 3),
        ("same-grey", "8-bit.png", 0),
        ("same-cutout", "hidden-black.png", 0),
        ("orientation", "Landscape_1.jpg", 2),
    ],
)
def test_each_file_gives_the_reference_picture(datasets, name, reference, tolerance):
    paths = files(datasets, name)
    expected = read_picture(paths[reference]).rgb.astype(int)
    for path in paths.values():
        if path.suffix != ".heic" or find_spec("pillow_heif"):
            assert np.abs(read_picture(path).rgb - expected).mean() <= tolerance, path.name


@pytest.mark.parametrize("name", ["unusual", "pngsuite"])
def test_each_file_is_read_and_has_a_thumbnail(datasets, name):
    for path in files(datasets, name).values():
        assert max(read_picture(encode_jpeg(read_picture(path).rgb, 256)).size) <= 256


def test_twelve_bits_in_sixteen_are_visible(datasets):
    assert read_picture(datasets / "ordinary/unusual/12-bit-in-16.tif").rgb.max() > 240


def test_each_unreadable_file_has_its_own_reason(datasets):
    reasons = {"cut-off.jpg": "cut off", "empty.jpg": "is empty", "web-page.jpg": "a web page"}
    for name, path in files(datasets, "unreadable").items():
        with pytest.raises(NearsightError, match=reasons[name]):
            read_picture(path)


@pytest.mark.parametrize("name", ["raw", "jpeg-xl"])
def test_real_raw_and_jpeg_xl_files_are_read_by_their_content(datasets, name):
    paths = sorted((datasets / "formats" / name).iterdir())
    assert sorted(scan(paths[0].parent).files["file"].to_pylist()) == [it.name for it in paths]
    for path in paths:
        picture = read_picture(path.read_bytes())
        assert formats.is_raw(path.read_bytes()) == (name == "raw")
        assert min(picture.rgb.shape[:2]) >= 200, path.name
        assert picture.rgb.std() > 5, path.name
