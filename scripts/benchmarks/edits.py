"""Edits that people make to photos, each of a random strength."""

from collections.abc import Callable

import numpy as np
from PIL import Image, ImageDraw, ImageEnhance, ImageFilter, ImageFont, ImageOps

from nearsight.engine.opencv import cv2

Random = np.random.Generator
_SMOOTH = Image.Resampling.BICUBIC


def _colour(random: Random) -> tuple[int, ...]:
    choices = [(0, 0, 0), (255, 255, 255), tuple(random.integers(0, 256, 3).tolist())]
    return choices[random.integers(3)]


def _tilted(image: Image.Image, random: Random) -> Image.Image:
    angle = random.choice([-1, 1]) * random.uniform(3, 20)
    return image.rotate(angle, _SMOOTH, expand=random.random() < 0.5, fillcolor=_colour(random))


def _framed(image: Image.Image, random: Random) -> Image.Image:
    for _ in range(random.integers(1, 3)):
        width = round(random.uniform(0.03, 0.1) * max(image.size))
        image = ImageOps.expand(image, width, _colour(random))
    return image


def _letterboxed(image: Image.Image, random: Random) -> Image.Image:
    size, axis = list(image.size), random.integers(2)
    size[axis] = round(size[axis] * random.uniform(1.2, 1.8))
    return ImageOps.pad(image, tuple(size), color=_colour(random))


def _cropped(image: Image.Image, random: Random) -> Image.Image:
    size = np.multiply(image.size, random.uniform(0.5, 0.8, 2))
    corner = random.uniform(0, image.size - size)
    return image.crop(np.rint([*corner, *(corner + size)]).astype(int).tolist())


def _captioned(image: Image.Image, random: Random) -> Image.Image:
    image = image.copy()
    pen, size = ImageDraw.Draw(image), round(random.uniform(0.06, 0.13) * min(image.size))
    text = " ".join(random.choice(["Summer", "SALE", "when you", "see it", "2024", "photo"], 3))
    y = image.height * random.choice([0.1, 0.5, 0.9])
    if random.random() < 0.4:
        pen.rectangle((0, y - size, image.width, y + size), "black")
    font = ImageFont.load_default(size)
    pen.text((image.width / 2, y), text, "white", font, "mm", stroke_width=1, stroke_fill="black")
    return image


def _rephotographed(image: Image.Image, random: Random) -> Image.Image:
    """A print on a grainy table: seen askew, unevenly lit, tinted and a little out of focus."""
    corners = np.array([(0, 0), (1, 0), (1, 1), (0, 1)], np.float32)
    seen = corners + (1 - 2 * corners) * random.uniform(0.02, 0.2, (4, 2))
    view = cv2.getPerspectiveTransform(*(np.float32(it * image.size) for it in (corners, seen)))
    grain = cv2.resize(random.normal(0, 18, (60, 12)), image.size)[..., None]
    table = (random.uniform(60, 190, 3) + grain).clip(0, 255).astype(np.uint8)
    scene = cv2.warpPerspective(
        np.asarray(image), view, image.size, table, borderMode=cv2.BORDER_TRANSPARENT
    )
    light = cv2.resize(random.uniform(0.65, 1.05, (2, 2)), image.size)[..., None]
    lit = scene * light * random.uniform(0.88, 1.08, 3) + random.uniform(0, 25)
    shot = (lit + random.normal(0, 3, lit.shape)).clip(0, 255).astype(np.uint8)
    return Image.fromarray(shot).filter(ImageFilter.GaussianBlur(random.uniform(0.3, 1.1)))


EDITS: dict[str, Callable[[Image.Image, Random], Image.Image]] = {
    "mirrored": lambda image, _: ImageOps.mirror(image),
    "turned": lambda image, random: image.rotate(90 * random.integers(1, 4), expand=True),
    "tilted": _tilted,
    "grey": lambda image, _: image.convert("L").convert("RGB"),
    "brighter": lambda it, random: ImageEnhance.Brightness(it).enhance(random.uniform(1.2, 1.7)),
    "framed": _framed,
    "letterboxed": _letterboxed,
    "cropped": _cropped,
    "captioned": _captioned,
    "rephotographed": _rephotographed,
}
