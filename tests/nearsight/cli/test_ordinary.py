"""The public set of files as people have them, from indexing to results."""

import math
from importlib.util import find_spec

import pytest

import nearsight as ns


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
