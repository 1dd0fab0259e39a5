import io

import numpy as np
import pytest
import tifffile
from PIL import Image, ImageDraw

from nearsight.duplicates import verdicts
from papers import cat, encoded, receipt, scaled
from photos import png


def test_copies_are_grouped_and_look_alikes_are_not(folder):
    files = {f"a/{seed}.png": png(seed) for seed in range(8)}
    files |= {f"{it}.png": encoded(Image.new("RGB", (50, 50), it)) for it in ("black", "white")}
    files |= {f"{it}.png": encoded(receipt(it)) for it in ("18.60", "18.80", "13.60")}
    files |= {
        "cat.png": encoded(cat()),
        "cat-small.png": encoded(cat().resize((220, 146))),
        "cat-rough.jpg": encoded(cat().resize((440, 293)), 30),
        "cat-cropped.png": encoded(cat().crop((25, 10, 430, 280))),
        "cat-grey.png": encoded(cat().convert("L")),
        "same.png": png(0),
    }
    assert folder.add(files).groups() == [
        ["cat.png", "cat-rough.jpg", "cat-cropped.png", "cat-small.png"],
        ["a/0.png", "same.png"],
    ]


def test_groups_never_chain(folder):
    """Each is a slight trim of the one before, but the last is not of the first."""
    trims = {f"{n}.png": encoded(cat().crop((50 * n, 0, 451, 300))) for n in range(3)}
    assert folder.add(trims).groups() in ([["0.png", "1.png"]], [["1.png", "2.png"]])


def test_a_copy_that_fits_two_pictures_joins_neither(folder):
    files = {}
    for name in "ab":
        page = receipt()
        ImageDraw.Draw(page).text((200, 580), name, "black")
        files[f"{name}.png"] = encoded(page)
    files["trimmed.png"] = encoded(receipt().crop((0, 0, 420, 570)))
    assert folder.add(files).groups() == []


def test_a_large_group_does_not_split(folder, full_reads):
    sizes = {factor: scaled(cat(), factor) for factor in (0.5, 0.3, 0.2)}
    files = {
        f"{factor}-{n}.jpg": encoded(picture, 90, comment=f"tag {n}")
        for factor, picture in sizes.items()
        for n in range(25)
    }
    (group,) = folder.add(files).groups()
    assert (group[0], sorted(group)) == ("0.5-0.jpg", sorted(files))
    assert len(full_reads) / 2 < 4 * len(files)


@pytest.mark.parametrize(
    ("size", "letters"), [((420, 600), 16), pytest.param((1400, 2000), 11, marks=pytest.mark.long)]
)
def test_look_alikes_do_not_hide_a_copy_or_cost_every_pair(folder, full_reads, size, letters):
    pages = {n: receipt(f"{n}.60", size, letters).convert("L") for n in range(10, 30)}
    files = {f"{n}.png": encoded(page, compress_level=1) for n, page in pages.items()}
    files["copy.jpg"] = encoded(pages[23].crop((9, 14, size[0] - 5, size[1])), 80)
    assert folder.add(files).groups() == [["23.png", "copy.jpg"]]
    assert len(full_reads) / 2 < 5 * len(files)


@pytest.mark.parametrize("format", ["GIF", "TIFF", "PNG", "WEBP", "MPO"])
def test_every_frame_counts(folder, format):
    def file(*totals, **options):
        first, *rest = (receipt(it, (210, 300), lines=3) for it in totals)
        return encoded(
            first,
            90 * (format in ("WEBP", "MPO")) or None,
            format=format,
            save_all=True,
            append_images=rest,
            **options,
        )

    files = {
        "a": file("1", "2", "3"),
        "a-again": file("1", "2", "3") + b"\0\0",
        "other-end": file("1", "2", "8"),
        "shorter": file("1", "2"),
    }
    groups = folder.add({f"{name}.{format}": it for name, it in files.items()}).groups()
    assert groups == [[f"a.{format}", f"a-again.{format}"]]


def test_what_white_would_hide_counts(folder):
    files = {}
    for letter in "AB":
        icon = Image.new("RGBA", (100, 100))
        ImageDraw.Draw(icon).rectangle((5, 5, 95, 70), "black")
        ImageDraw.Draw(icon).text((45, 80), letter, "white")
        files[f"{letter}.png"] = encoded(icon)
    files["smaller.png"] = encoded(scaled(icon, 0.8))
    assert folder.add(files).groups() == [["B.png", "smaller.png"]]


def test_a_file_with_more_than_it_shows_is_a_copy_only_byte_for_byte(folder):
    def with_fifth_band(value):
        grey, file = np.asarray(cat().convert("L")), io.BytesIO()
        bands = np.dstack([grey] * 4 + [np.full_like(grey, value)])
        tifffile.imwrite(file, bands, photometric="minisblack", planarconfig="contig")
        return file.getvalue()

    files = {"a.tif": with_fifth_band(0), "b.tif": with_fifth_band(0), "c.tif": with_fifth_band(9)}
    assert folder.add(files).groups() == [["a.tif", "b.tif"]]


def test_a_raw_file_is_no_copy_of_its_jpeg(folder, monkeypatch):
    raw = encoded(cat())
    folder.add({"shot.png": raw, "shot.jpg": encoded(cat(), 90)})
    monkeypatch.setattr("nearsight.files.formats.is_raw", lambda content: content == raw)
    assert folder.groups() == []


def test_no_pair_is_compared_twice(folder, full_reads):
    folder.add({"cat.png": encoded(cat()), "cat.jpg": encoded(cat(), 80)})
    assert (folder.groups(), len(full_reads)) == ([["cat.png", "cat.jpg"]], 2)
    folder.add({f"{seed}.png": png(seed) for seed in range(5)})
    assert (folder.groups(), len(full_reads)) == ([["cat.png", "cat.jpg"]], 2)


@pytest.mark.parametrize("factor", [0.9, 0.5, 0.4, 0.1])
def test_very_large_pictures_are_read_smaller(folder, full_reads, monkeypatch, factor):
    monkeypatch.setattr(verdicts, "_MOST_PIXELS", 300_000)
    large = receipt(size=(840, 1200), letters=40)
    files = {"large.jpg": encoded(large, 90), "a.jpg": encoded(scaled(large, factor), 90)}
    assert folder.add(files).groups() == [["large.jpg", "a.jpg"]]
    assert max(full_reads) <= 300_000


def test_a_copy_is_found_whichever_clique_of_a_crowd_it_is_nearest_to(folder):
    """Each group of 12 has one outline, and so fills its members' lists of neighbours."""
    pages = {
        f"{paper}-{n}.png": receipt(f"{n}.60", (210, 300), 9).point(
            lambda it, top=paper: min(it, top)
        )
        for paper in (254, 255)
        for n in range(10, 22)
    }
    files = {name: encoded(page) for name, page in pages.items()}
    del files["255-15.png"]
    files["copy.jpg"] = encoded(pages["254-15.png"].point(lambda it: it + (it == 254)), 90)
    assert folder.add(files).groups() == [["254-15.png", "copy.jpg"]]
