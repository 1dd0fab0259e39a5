"""Generated documents for tests of copies, and ways to save them."""

import io

import numpy as np
from PIL import Image, ImageDraw, ImageFont
from skimage import data


def receipt(total="18.60", size=(420, 600), letters=16, lines=12, ink="black"):
    """The same form each time, but for what is asked."""
    page, font = Image.new("RGB", size, "white"), ImageFont.load_default(letters)
    pen, random = ImageDraw.Draw(page), np.random.default_rng(0)
    for line in range(lines):
        words = "".join(random.choice([*"abcdefghk  "], 24))
        pen.text((0.15 * size[0], (0.12 + 0.05 * line) * size[1]), words, ink, font)
    pen.text((0.4 * size[0], 0.8 * size[1]), f"Total {total}", ink, font)
    return page


def cat():
    return Image.fromarray(data.chelsea())


def scaled(picture, factor, resampler=Image.Resampling.BICUBIC):
    return picture.resize([round(side * factor) for side in picture.size], resampler)


def encoded(picture, quality=None, **options):
    """A JPEG of this quality, or else a PNG."""
    file = io.BytesIO()
    picture.save(file, **{"format": "JPEG" if quality else "PNG", "quality": quality, **options})
    return file.getvalue()


def decoded(content):
    return Image.open(io.BytesIO(content))
