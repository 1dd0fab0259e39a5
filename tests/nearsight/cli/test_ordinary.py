"""The public set of files as people have them, from indexing to results."""

import io
import math
import os
import sys
import zipfile
from importlib.util import find_spec

import imagecodecs
import numpy as np
import pytest

import nearsight as ns
from photos import png
from picture_files import RGB, X, Y, dng, saved


def test_every_file_is_indexed_and_found_as_its_picture(run, datasets):
    folder = datasets / "ordinary"
    skipped = {it["path"] for it in run("index --json -c c", folder).json["skipped"]}
    files = {it.relative_to(folder).as_posix() for it in folder.glob("*/*") if it.name != "LICENSE"}
    unreadable = {it for it in files if it.startswith("unreadable/")}
    assert skipped == unreadable | (
        set() if find_spec("pillow_heif") else {"same-picture/photo.heic"}
    )
    photos = ns.Collection.open("c")
    assert {image.path for image in photos.images()} == files - skipped

    for category in ("same-grey", "same-cutout"):
        hits = photos.search(photos.images(category)[0], category=category).hits
        assert [hit.distance for hit in hits] == pytest.approx([0] * len(hits), abs=1e-9)
    for category in ("same-picture", "orientation"):
        images = photos.images(category)
        hits = photos.search(images[0], top=len(images)).hits
        assert {hit.category for hit in hits} == {category}
    assert all(it.width > it.height for it in photos.images("orientation"))

    for measure in ("tnm", "emd", "irm"):
        for image in photos.images("unusual"):
            hits = photos.search(image, top=len(photos), measure=measure).hits
            assert (hits[0].path, len(hits)) == (image.path, len(photos))
            assert all(math.isfinite(hit.distance) for hit in hits)
    for group in run("duplicates -c c --json").json["groups"]:
        assert sum("unusual/flat-" in path for path in group) < 2


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such names")
def test_a_name_that_is_not_utf8_is_indexed_found_shown_and_exported(run, tmp_path):
    file = tmp_path / os.fsdecode(b"\xe9t\xe9/caf\xe9.png")
    file.parent.mkdir()
    file.write_bytes(png(0))
    assert run("index --json -c c", tmp_path).json["added"] == 1
    assert run("index --json -c c").json["unchanged"] == 1
    for query in (file, "%E9t%E9/caf%E9.png"):
        assert run("search --json -c c", query).json["hits"][0]["path"] == "%E9t%E9/caf%E9.png"
    photos = ns.Collection.open("c")
    [image] = photos.images()
    assert ns.read_picture(photos.thumbnail(image)).rgb.any()
    with zipfile.ZipFile(io.BytesIO(ns.Export.of_images([image]).to_zip())) as archive:
        assert archive.read(image.path) == png(0)


def test_raw_jpeg_xl_and_light_drawings_are_indexed_and_found_by_their_bytes(run, tmp_path):
    files = {"shot.dng": dng(RGB), "photo.jxl": imagecodecs.jpegxl_encode(255 - RGB)}
    for name, shape in {"bar.png": Y < 20, "wedge.png": X < Y}.items():
        files[name] = saved(np.dstack([0 * RGB + 255, 255 * shape]).astype(np.uint8), "PNG")
    for name, content in files.items():
        (tmp_path / name).write_bytes(content)
    assert run("index --json -c c", tmp_path).json["added"] == 4
    for name, content in files.items():
        first, second = ns.Collection.open("c").search(content, top=2).hits
        assert first.path == name
        assert second.distance > 0
