"""Which file of a group is the one to keep, and what becomes of those that are away."""

import os

import pytest
from PIL import ExifTags, Image
from typer.testing import CliRunner

from nearsight.cli import app
from papers import cat, decoded, encoded, scaled
from photos import png

needs_links = pytest.mark.skipif(os.name != "posix", reason="Windows needs a right to make links")


def test_the_camera_file_leads_its_resaves_and_enlargements(folder):
    exif = Image.Exif()
    exif[ExifTags.Base.Make] = "Camera"
    camera = encoded(cat(), 85, exif=exif)
    files = {
        "z-camera.jpg": camera,
        "stripped.jpg": encoded(cat(), 85),
        "pasted.png": encoded(decoded(camera)),
        "best.jpg": encoded(decoded(camera), 100, exif=exif),
        "enlarged.jpg": encoded(scaled(decoded(camera), 2), 95, exif=exif),
    }
    (group,) = folder.add(files).groups()
    assert (group[0], len(group)) == ("z-camera.jpg", len(files))


def test_a_thumbnail_does_not_lead_for_its_exif(folder):
    exif = Image.Exif()
    exif[ExifTags.Base.Make] = "Camera"
    files = {"large.png": encoded(cat()), "a.jpg": encoded(scaled(cat(), 0.4), 90, exif=exif)}
    assert folder.add(files).groups() == [["large.png", "a.jpg"]]


def test_the_plain_name_outside_backups_leads(folder):
    names = ["Backup 2020/a.png", "a (1).png", "a - Copy.png", "Copy of a.png", "trips/golden.png"]
    (group,) = folder.add(dict.fromkeys(names, png(0))).groups()
    assert (group[0], group[-1], len(group)) == ("trips/golden.png", "Backup 2020/a.png", 5)


@needs_links
def test_two_names_for_one_file_are_no_duplicates(folder):
    real = folder.add({"real/z.png": png(0)}).path / "real/z.png"
    (folder.path / "a.png").symlink_to(real)
    (folder.path / "real/z-hard.png").hardlink_to(real)
    assert len(folder.add({}).collection.images()) == 3
    assert folder.groups() == []
    assert folder.add({"z (1).png": png(0)}).groups() == [["real/z.png", "z (1).png"]]


@needs_links
def test_a_link_does_not_lead_a_file_that_is_as_good(folder, tmp_path):
    (tmp_path / "outside.png").write_bytes(encoded(cat()))
    folder.add({"z.bmp": encoded(cat(), format="BMP")})
    (folder.path / "a.png").symlink_to(tmp_path / "outside.png")
    assert folder.add({}).groups() == [["z.bmp", "a.png"]]


@pytest.mark.parametrize("asked_before", [False, True])
def test_a_file_that_is_away_is_known_by_its_digest_alone(folder, tmp_path, asked_before):
    files = {"cat.png": encoded(cat()), "cat.jpg": encoded(cat(), 90), "a.png": png(0)}
    folder.add(files | {"small.jpg": encoded(scaled(cat(), 0.5), 80), "b.png": png(0)})
    whole = [["cat.png", "cat.jpg", "small.jpg"], ["a.png", "b.png"]]
    assert not asked_before or folder.groups() == whole
    for name in "cat.png", "a.png":
        (folder.path / name).rename(tmp_path / name)
    assert folder.groups() == [["b.png", "a.png"], ["cat.jpg", "small.jpg"]]
    for name in "cat.png", "a.png":
        (tmp_path / name).rename(folder.path / name)
    assert folder.groups() == whole


def test_a_file_that_has_changed_is_no_longer_a_copy(folder):
    bitmap = encoded(cat(), format="BMP")
    folder.add({"a.bmp": bitmap, "b.bmp": bitmap, "c.jpg": encoded(cat(), 80)})
    assert folder.groups() == [["a.bmp", "b.bmp", "c.jpg"]]
    before = (file := folder.path / "a.bmp").stat()
    file.write_bytes(encoded(cat().rotate(180), format="BMP"))
    os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert folder.groups() == [["b.bmp", "c.jpg"]]


def test_a_search_that_is_cut_off_keeps_its_verdicts(folder, full_reads):
    def stop(progress):
        if full_reads:
            raise KeyboardInterrupt

    folder.add({"cat.png": encoded(cat()), "cat.jpg": encoded(cat(), 80)})
    with pytest.raises(KeyboardInterrupt):
        folder.collection.duplicates(stop)
    assert (folder.groups(), len(full_reads)) == ([["cat.png", "cat.jpg"]], 2)


def test_the_table_marks_the_one_to_keep_and_identical_files(folder):
    folder.add({"a.png": png(0), "b.png": png(0), "c.png": png(0) + b"\0"})
    lines = CliRunner().invoke(app, ["duplicates", "-c", "photos"]).output.splitlines()
    notes = [" ".join(line.split()[3:]) for line in lines if "96×64" in line]
    assert notes == ["keep", "same bytes as a.png", ""]
