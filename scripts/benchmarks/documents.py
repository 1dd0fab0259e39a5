"""Drawn receipts, screenshots and plans, in twins that differ in one digit."""

import io
from collections.abc import Callable, Iterator

import numpy as np
from PIL import Image, ImageDraw, ImageFilter, ImageFont

from benchmarks.bench import jpeg

Random = np.random.Generator
Draw = Callable[[Random, str], Image.Image]

_CONFUSABLE = ("68", "89", "38", "56", "08", "17", "49")


def _words(random: Random, count: int) -> str:
    letters = list("etaoinshrdlucm")
    return " ".join("".join(random.choice(letters, random.integers(3, 8))) for _ in range(count))


def _colour(random: Random, lightest: int = 255) -> tuple[int, ...]:
    return tuple(random.integers(0, lightest, 3).tolist())


def _receipt(random: Random, digit: str) -> Image.Image:
    """Askew, out of focus and grainy. Some have nothing but the total."""
    size, paper, ink = (int(random.integers(*it)) for it in ((20, 30), (225, 256), (0, 120)))
    page, font = Image.new("L", (620, 900), paper), ImageFont.load_default(size)
    pen = ImageDraw.Draw(page)
    for line in range(random.integers(0, 14)):
        item = f"{_words(random, 3)} {random.uniform(1, 99):.2f}"
        pen.text((70, 80 + 1.6 * size * line), item, ink, font)
    pen.text((random.integers(80, 400), 780), f"Total 1{digit}.50", ink, font)
    page = page.rotate(random.uniform(-2, 2), Image.Resampling.BICUBIC, fillcolor=paper)
    page = page.filter(ImageFilter.GaussianBlur(random.uniform(0.3, 1)))
    grain = random.normal(0, random.uniform(1, 6), page.size[::-1])
    return Image.fromarray((np.asarray(page) + grain).clip(0, 255).astype(np.uint8))


def _screenshot(random: Random, digit: str) -> Image.Image:
    font = ImageFont.load_default(random.integers(18, 26))
    screen = Image.new("RGB", (1280, 800), random.choice(["white", "#202124"]))
    pen = ImageDraw.Draw(screen)
    pen.rectangle((0, 0, 1280, 90), _colour(random, 130))
    for widget in range(25):
        x, y = random.integers((0, 100), (1100, 770))
        if widget % 3 == 0:
            pen.rectangle((x, y, x + 140, y + 32), _colour(random))
        pen.text((x, y), _words(random, 3), _colour(random) if widget % 2 else "grey", font)
    pen.text((1100, 55), f"12:4{digit}", "white", font)
    return screen


def _drawing(random: Random, digit: str) -> Image.Image:
    sheet = Image.new("RGB", (900, 700), "white")
    pen = ImageDraw.Draw(sheet)
    for _ in range(random.integers(3, 30)):
        ends = random.integers(60, 640, 4).tolist()
        pen.line(ends, _colour(random, 160), int(random.integers(1, 3)))
    pen.text((700, 350), f"R{digit}0", "black", ImageFont.load_default(random.integers(20, 28)))
    return sheet


KINDS: dict[str, Draw] = {"receipts": _receipt, "screenshots": _screenshot, "drawings": _drawing}


def twins(draw: Draw, seed: int) -> Iterator[bytes]:
    """Two files, both PNG or both JPEG."""
    for digit in _CONFUSABLE[seed % len(_CONFUSABLE)]:
        picture, saved = draw(np.random.default_rng(seed), digit), io.BytesIO()
        picture.save(saved, "PNG", compress_level=1)
        yield jpeg(picture, 75 + seed % 20) if seed % 2 else saved.getvalue()
