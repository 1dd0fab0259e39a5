"""Reading files changes nothing for the rest of the program."""

import io
import subprocess
import sys
import threading
import warnings

import imagecodecs
import openpyxl
from PIL.JpegImagePlugin import JpegImageFile

from nearsight.files.quiet import quiet
from picture_files import GREY, RGB, dng, saved, tiff

SCRIPT = """
import csv, logging, pathlib, sys, warnings
import numpy, openpyxl, psd_tools, tifffile
from PIL import Image, ImageFile, PngImagePlugin

def state():
    limits = Image.MAX_IMAGE_PIXELS, ImageFile.LOAD_TRUNCATED_IMAGES, PngImagePlugin.MAX_TEXT_CHUNK
    handlers = [logging.getLogger(it).handlers[:] for it in ("", "PIL", "tifffile", "imagecodecs")]
    return limits, handlers, warnings.filters[:], csv.field_size_limit(), "HEIF" in Image.OPEN

before = state()
from nearsight.files.label_rows import read_sheet
from nearsight.files.pictures import read_picture
for path in pathlib.Path(sys.argv[1]).iterdir():
    (read_sheet if path.stem == "labels" else read_picture)(path)
assert state() == before, [(a, b) for a, b in zip(state(), before) if a != b]
"""


def test_odd_files_leave_no_trace_in_the_program_or_on_stderr(tmp_path):
    files = {
        "exif.jpg": saved(RGB, "JPEG", exif=b"Exif\0\0II*\0\x08\0\0\0\xff\xff\x12"),
        "tags.tif": tiff(GREY, extratags=[(274, "H", 2, (1, 1)), (42113, "s", 0, "nonsense")]),
        "photo.heic": saved(RGB, "HEIF"),
        "photo.jxl": imagecodecs.jpegxl_encode(RGB),
        "photo.dng": dng(RGB),
        "labels.csv": b"path,category\na.jpg,b",
    }
    for name, content in files.items():
        (tmp_path / name).write_bytes(content)
    book = openpyxl.Workbook()
    book.active.append(["path", "category"])
    book.save(tmp_path / "labels.xlsx")
    run = subprocess.run([sys.executable, "-c", SCRIPT, tmp_path], capture_output=True, text=True)
    assert (run.returncode, run.stderr) == (0, "")


def test_other_threads_keep_their_warnings_and_filters():
    def warn():
        warnings.filterwarnings("ignore", "added meanwhile")
        warnings.warn("theirs", stacklevel=1)

    with warnings.catch_warnings(record=True, action="always") as caught:
        with quiet():
            warnings.warn("ours", stacklevel=1)
            thread = threading.Thread(target=warn)
            thread.start()
            thread.join()
        warnings.warn("added meanwhile", stacklevel=1)
        warnings.warn("afterwards", stacklevel=1)
    assert [str(it.message) for it in caught] == ["theirs", "afterwards"]


def test_no_rarer_formats_library_is_imported_for_a_jpeg(tmp_path):
    (tmp_path / "a.jpg").write_bytes(saved(RGB, "JPEG"))
    script = (
        "import sys; from nearsight.files.pictures import read_picture; read_picture(sys.argv[1]);"
        "print(*sys.modules)"
    )
    loaded = subprocess.check_output([sys.executable, "-c", script, tmp_path / "a.jpg"], text=True)
    assert "PIL.JpegImagePlugin" in loaded.split()
    assert {"tifffile", "rawpy", "psd_tools", "pillow_heif"}.isdisjoint(loaded.split())


def test_pillow_keeps_the_undocumented_behaviour_that_we_rely_on():
    """`tile` and `fp` of an image that is not loaded, and how far opening a JPEG reads."""
    content = saved(GREY, "JPEG")
    image = JpegImageFile(file := io.BytesIO(content))
    assert image.tile
    assert image.fp is file
    assert file.tell() == content.index(b"\xff\xda") + 10
    image.load()
    assert not image.tile
