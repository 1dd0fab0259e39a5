import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageEnhance, ImageFilter

from nearsight.engine.copies.alignment import WHOLE, inverse, line_up
from nearsight.engine.copies.compression import Compression, Version
from nearsight.engine.copies.matching import match, screen
from papers import cat, decoded, encoded, receipt, scaled


def saved(picture, quality=None):
    image = decoded(encoded(getattr(picture, "image", picture), quality))
    return Version(image.convert("RGB"), Compression.of_jpeg(image) if quality else Compression())


def trimmed(picture):
    return picture.crop((17, 9, picture.width - 6, picture.height - 14))


def in_linear_light(picture):
    light = (np.asarray(picture) / 255) ** 2.2
    height, width = (side // 2 for side in light.shape[:2])
    means = light[: 2 * height, : 2 * width].reshape(height, 2, width, 2, 3).mean(axis=(1, 3))
    return Image.fromarray(np.rint(255 * means ** (1 / 2.2)).astype(np.uint8))


def grainy(picture, seed, deviation=4):
    grain = np.random.default_rng(seed).normal(0, deviation, (picture.height, picture.width, 1))
    return Image.fromarray((np.asarray(picture) * 0.9 + grain).clip(0, 255).astype(np.uint8))


COPIES = {
    "rough": lambda it: saved(it, 30),
    "fine": lambda it: saved(it, 95),
    "twice compressed": lambda it: saved(saved(it, 60), 90),
    "trimmed": lambda it: saved(trimmed(it), 75),
    "trimmed and shrunk": lambda it: saved(scaled(trimmed(it), 0.7), 60),
    "trimmed and enlarged": lambda it: saved(scaled(trimmed(it), 1.3), 60),
    "squeezed": lambda it: saved(it.resize((300, 300)), 85),
    "shrunk in linear light": lambda it: saved(in_linear_light(it)),
    **{
        kind.name.lower(): lambda it, kind=kind: saved(scaled(it, 0.65, kind), 85)
        for kind in Image.Resampling
    },
}


@pytest.mark.parametrize("copy", COPIES.values(), ids=COPIES)
@pytest.mark.parametrize("lines", [12, 0])
def test_a_copy_matches_its_original_and_not_one_with_another_digit(copy, lines):
    original, other = (receipt(it, letters=22, lines=lines) for it in ("18.60", "18.80"))
    assert match(saved(original), copy(original)).covers[0]
    assert match(copy(original), saved(original)).covers[1]
    assert match(saved(other), copy(original)) is None
    assert match(copy(original), saved(other)) is None


@pytest.mark.parametrize("copy", COPIES.values(), ids=COPIES)
def test_a_photo_is_the_source_of_its_copy_and_differs_from_one_with_a_spot(copy):
    original = saved(cat().crop((0, 0, 450, 300)), 92)
    found = match(original, copy(original.image))
    assert found.covers[0]
    assert found.source == 0
    spotted = original.image.copy()
    ImageDraw.Draw(spotted).ellipse((300, 220, 306, 226), "black")
    assert match(original, copy(spotted)) is None


def test_small_print_counts_in_a_large_grainy_scan():
    original, other = (grainy(receipt(it, (2480, 3508), 20), 0) for it in ("18.60", "18.80"))
    copy = saved(original, 70)
    assert match(saved(original, 90), copy, WHOLE)
    assert match(saved(other, 90), copy, WHOLE) is None


def bar(left, right):
    page = Image.new("RGB", (300, 200), "white")
    ImageDraw.Draw(page).rectangle((left, 80, right, 120), "black")
    return page


def flat(colour, size=(60, 60)):
    return Image.new("RGB", size, colour)


@pytest.mark.parametrize("quality", [None, 90])
@pytest.mark.parametrize(
    "pair",
    [
        pytest.param(lambda: (receipt("18.60"), receipt("18,60")), id="comma"),
        pytest.param(lambda: (receipt(), receipt(ink="navy")), id="ink"),
        pytest.param(lambda: (receipt(), receipt(ink="#505050")), id="faded"),
        pytest.param(lambda: (cat(), ImageEnhance.Brightness(cat()).enhance(1.04)), id="lighter"),
        pytest.param(lambda: (cat(), ImageEnhance.Color(cat()).enhance(0.85)), id="paler"),
        pytest.param(lambda: (grainy(receipt(), 1, 8), grainy(receipt(), 2, 8)), id="two shots"),
        pytest.param(lambda: [cat().crop((x, 0, x + 400, 300)) for x in (0, 3)], id="pan"),
        pytest.param(lambda: (cat(), cat().crop((0, 0, 300, 300))), id="large crop"),
        pytest.param(lambda: (bar(50, 250), bar(50, 265)), id="longer bar"),
        pytest.param(lambda: (bar(50, 250), bar(51, 251)), id="moved bar"),
        pytest.param(lambda: (flat("#fff"), flat("#fafafa")), id="flat"),
        pytest.param(lambda: (flat("red"), flat("red", (120, 60))), id="other shape"),
        pytest.param(lambda: (flat("#fff", (21, 30)), receipt(".", lines=0)), id="blank"),
        pytest.param(lambda: (cat().resize((6, 4)), cat()), id="speck"),
    ],
)
def test_these_are_two_pictures(pair, quality):
    first, second = (saved(it, quality) for it in pair())
    assert match(first, second) is None
    assert match(second, first) is None


def test_only_the_one_with_every_edge_and_the_finer_detail_covers_the_other():
    original = saved(cat())
    for lesser in trimmed(cat()), scaled(cat(), 0.5), cat().filter(ImageFilter.GaussianBlur(1.5)):
        assert match(original, saved(lesser)).covers == (True, False)
    assert match(saved(scaled(cat(), 0.5)), saved(trimmed(cat()))) is None


@pytest.mark.parametrize(
    "derive",
    [
        lambda it: saved(it),
        lambda it: saved(it, 98),
        lambda it: saved(scaled(it, 1.1), 95),
        lambda it: saved(scaled(it, 2, Image.Resampling.NEAREST)),
        lambda it: saved(scaled(it.reduce(4), 8), 95),
    ],
)
def test_a_larger_file_is_not_the_source_if_it_adds_nothing(derive):
    original = saved(cat(), 75)
    found = match(derive(original.image), original)
    assert (found.source, found.covers[1]) == (1, True)


def test_a_soft_original_is_not_taken_for_an_enlargement():
    soft = saved(cat().filter(ImageFilter.GaussianBlur(2)), 90)
    assert match(soft, saved(scaled(soft.image, 0.5), 90)).source == 0


@pytest.mark.parametrize("size", [(1, 1), (1, 300), (300, 2), (13, 13)])
def test_tiny_and_thin_pictures_are_compared(size):
    picture = cat().resize(size)
    assert match(saved(picture), saved(picture, 95))
    assert match(saved(picture), saved(picture.point(lambda it: it // 2), 95)) is None


def test_lining_up_finds_the_very_pixels_that_were_trimmed():
    place = line_up(cat(), scaled(trimmed(cat()), 0.6), WHOLE)
    assert place * (cat().size * 2) == pytest.approx([17, 9, 445, 286])
    assert inverse(inverse(place)) == pytest.approx(place)


def test_thumbnails_rule_out_another_total_and_pass_a_copy():
    first, copy, other = (
        saved(it.resize((269, 384)), 85)
        for it in (receipt(), saved(receipt(), 50).image, receipt("97.25"))
    )
    assert screen(first, copy, True) is WHOLE
    assert screen(first, other, True) is None
