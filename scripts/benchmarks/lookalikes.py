"""Drawn pictures that share a part but are different things, and other views of one picture."""

from collections.abc import Callable

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from nearsight.engine.arrays import Pixels
from nearsight.engine.opencv import cv2

Random = np.random.Generator
# From what both pictures share, what is this one's own, and a photo that is its own too.
Draw = Callable[[Random, Random, Image.Image], Image.Image]


def _words(random: Random, count: int) -> str:
    letters = list("etaoinshrdlucmpgbk")
    return " ".join("".join(random.choice(letters, random.integers(3, 9))) for _ in range(count))


def _colour(random: Random) -> tuple[int, ...]:
    return tuple(random.integers(0, 256, 3).tolist())


def _emblem(random: Random, width: int, height: int) -> Image.Image:
    emblem = Image.new("RGB", (width, height), _colour(random))
    pen, side = ImageDraw.Draw(emblem), min(width, height)
    for _ in range(14 * max(width, height) // side):
        centre = random.uniform(0, (width, height))
        corners = centre + random.normal(0, side / 6, (3, 2))
        pen.polygon(corners.ravel().tolist(), _colour(random))
    pen.text((4, height / 3), _words(random, 6).upper(), "white", ImageFont.load_default(side // 4))
    return emblem


def _logo(shared: Random, own: Random, photo: Image.Image) -> Image.Image:
    side = int(min(photo.size) * shared.uniform(0.2, 0.4))
    place = (shared if shared.random() < 0.5 else own).integers(0, np.subtract(photo.size, side))
    photo.paste(_emblem(shared, side, side), tuple(place.tolist()))
    return photo


def _banner(shared: Random, _: Random, photo: Image.Image) -> Image.Image:
    cover = photo.resize((360, 500))
    cover.paste(_emblem(shared, 360, int(shared.integers(50, 130))))
    if shared.random() < 0.5:
        cover.paste(_emblem(shared, 360, 50), (0, 450))
    return cover


def _form(shared: Random, own: Random, _: Image.Image) -> Image.Image:
    page, size = Image.new("RGB", (850, 1100), "white"), int(shared.integers(16, 28))
    pen, font = ImageDraw.Draw(page), ImageFont.load_default(size)
    page.paste(_emblem(shared, 200, 120), (600, 40))
    pen.text((60, 70), _words(shared, 2).upper(), "black", ImageFont.load_default(48))
    fields = int(shared.integers(3, 10))
    for top in range(200, 200 + 60 * fields, 60):
        pen.rectangle((60, top, 790, top + 60), outline="black", width=2)
        pen.text((70, top + 18), _words(shared, 2) + ":", "black", font)
        pen.text((380, top + 18), _words(own, 3), "navy", font)
    for top in range(240 + 60 * fields, 1040, 2 * size):
        pen.text((60, top), _words(shared, 200 // size), "black", font)
    return page


def _text(shared: Random, own: Random, _: Image.Image) -> Image.Image:
    page, size = Image.new("RGB", (700, 900), "white"), int(shared.integers(16, 60))
    pen, font = ImageDraw.Draw(page), ImageFont.load_default(size)
    heading = _words(shared, 8)
    for top in range(40, 840, size * 3 // 2):
        pen.text((40, top), heading if top == 40 else _words(own, 12), "black", font)
    return page


def _screenshot(shared: Random, own: Random, photo: Image.Image) -> Image.Image:
    paper, ink = shared.permutation(["white", "#202124"])
    screen, font = Image.new("RGB", (1280, 800), paper), ImageFont.load_default(22)
    pen = ImageDraw.Draw(screen)
    screen.paste(_emblem(shared, 1280, 90))
    for top in range(120, 760, 50):
        screen.paste(_emblem(shared, 36, 36), (16, top))
        pen.text((64, top + 6), _words(shared, 2), ink, font)
    pen.text((300, 765), _words(shared, 12), ink, font)
    if shared.random() < 0.4:
        screen.paste(photo.resize((720, 480)), (400, 170))
    else:
        for line in range(shared.integers(3, 14)):
            pen.text((320, 140 + 42 * line), _words(own, int(own.integers(4, 11))), ink, font)
    return screen


def _pattern(shared: Random, own: Random, _: Image.Image) -> Image.Image:
    side = int(shared.integers(40, 110))
    tile = np.asarray(_emblem(shared, side, side))
    wall = Image.fromarray(np.tile(tile, (900 // side, 900 // side, 1)))
    left, top = own.integers(130, 200, 2).tolist()
    return wall.rotate(own.uniform(-15, 15), Image.Resampling.BICUBIC).crop(
        (left, top, left + 520, top + 420)
    )


LOOKALIKES: dict[str, Draw] = {
    "one logo": _logo,
    "one banner": _banner,
    "one form": _form,
    "one heading": _text,
    "one toolbar": _screenshot,
    "one pattern": _pattern,
}


def lookalikes(kind: str, seed: int, photos: list[Pixels]) -> list[Pixels]:
    """A picture of this kind for each of the `photos`."""
    randoms = np.random.default_rng
    return [
        np.asarray(LOOKALIKES[kind](randoms(seed), randoms([seed, at + 1]), Image.fromarray(photo)))
        for at, photo in enumerate(photos)
    ]


def photographed(picture: Pixels, random: Random, scene: Pixels) -> Pixels:
    """At a slant and any angle before a `scene`, a little out of focus, with glare and grain."""
    height, width = picture.shape[:2]
    corners = np.array([(0, 0), (width, 0), (width, height), (0, height)], np.float32)
    angle, scale = random.uniform(0, 2 * np.pi), random.uniform(750, 1000) / np.hypot(width, height)
    turn = scale * np.array([(np.cos(angle), np.sin(angle)), (-np.sin(angle), np.cos(angle))])
    placed = (corners - corners[2] / 2) @ turn + (640, 480) + random.uniform(-60, 60, (4, 2))
    homography = cv2.getPerspectiveTransform(corners, placed.astype(np.float32))
    photo = cv2.resize(scene, (1280, 960))
    cv2.warpPerspective(picture, homography, (1280, 960), photo, borderMode=cv2.BORDER_TRANSPARENT)
    photo = cv2.GaussianBlur(cv2.resize(photo, (640, 480), interpolation=cv2.INTER_AREA), None, 0.7)
    y, x = np.ogrid[:480, :640]
    spot = random.uniform((220, 160), (420, 320))
    glare = 160 * np.exp(-((x - spot[0]) ** 2 + (y - spot[1]) ** 2) / 3000)
    lit = photo * (0.6 + x / 2000)[..., None] + (glare + random.normal(0, 3, (480, 640)))[..., None]
    return np.asarray(lit.clip(0, 255), np.uint8)


def _part(picture: Pixels, random: Random, share: float) -> Pixels:
    height, width = (int(share * it) for it in picture.shape[:2])
    top, left = random.integers(0, np.subtract(picture.shape[:2], (height, width)))
    return np.ascontiguousarray(picture[top : top + height, left : left + width])


VIEWS: dict[str, Callable[[Pixels, Random, Pixels], Pixels]] = {
    "photographed": photographed,
    "mirrored and turned": lambda it, *_: np.ascontiguousarray(it.swapaxes(0, 1)),
    "grey, half the size": lambda it, *_: np.asarray(
        Image.fromarray(it).reduce(2).convert("L").convert("RGB")
    ),
    "a quarter of its area": lambda it, random, _: _part(it, random, 1 / 2),
    "a ninth of its area": lambda it, random, _: _part(it, random, 1 / 3),
    "a 25th of its area": lambda it, random, _: _part(it, random, 1 / 5),
}
