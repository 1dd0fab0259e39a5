import imagecodecs
import numpy as np
import pytest

from nearsight.errors import NearsightError
from nearsight.files.rereading import may_read_differently
from picture_files import GREY, RGB, SWAPPED, dng, saved, tiff, with_chunk


def test_only_the_kinds_whose_reading_changed_are_read_again(tmp_path):
    same = [saved(RGB, it) for it in ("JPEG", "PNG", "TIFF", "WEBP", "AVIF", "GIF", "BMP", "TGA")]
    changed = [
        *(dng(RGB), tiff(GREY.astype("i1")), tiff(GREY.astype("u2")), b"8BPS\0\1", b"II*\0"),
        *(saved(np.dstack([RGB, GREY]), "PNG"), saved(GREY.astype("u2"), "PNG")),
        imagecodecs.png_encode(RGB.astype("u2")),
        with_chunk(saved(RGB, "PNG"), b"cICP", bytes([9, 16, 0, 1])),
    ]
    for content in [*same, saved(RGB, "PNG", icc_profile=SWAPPED), *changed]:
        (tmp_path / "a.jpg").write_bytes(content)
        assert may_read_differently(tmp_path / "a.jpg") == (content in changed), content[:20]
    with pytest.raises(NearsightError, match="missing"):
        may_read_differently(tmp_path / "unplugged.jpg")
