"""Generated pictures with enough detail for keypoints, and other views of them."""

import io

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from nearsight.engine.opencv import cv2


def poster(seed, size=(240, 180)):
    """Shaded, overlapping triangles. No two seeds share any."""
    random, (width, height) = np.random.default_rng(seed), size
    picture = Image.new("RGB", size, "grey")
    pen = ImageDraw.Draw(picture)
    for spread in np.geomspace(60, 5, width * height // 150):
        corners = random.uniform(0, size) + random.normal(0, spread, (3, 2))
        pen.polygon(corners.ravel().tolist(), tuple(random.integers(0, 200, 3).tolist()))
    shade = cv2.resize(random.uniform(0, 55, (height // 4, width // 4)), size)
    return (cv2.GaussianBlur(np.asarray(picture), (0, 0), 0.8) + shade[..., None]).astype(np.uint8)


def slanted(picture, corners, scene):
    """The picture with its corners at these places in a scene, and the homography that does it."""
    height, width = picture.shape[:2]
    own = np.float32([(0, 0), (width, 0), (width, height), (0, height)])
    centred = cv2.getPerspectiveTransform(own - 0.5, np.float32(corners) - 0.5)
    photo = scene.copy()
    cv2.warpPerspective(
        picture, centred, scene.shape[1::-1], photo, borderMode=cv2.BORDER_TRANSPARENT
    )
    return photo, cv2.getPerspectiveTransform(own, np.float32(corners))


def snapshot_of(picture):
    """As a phone would take it: turned, at a slant, and before other things."""
    return slanted(picture, [(270, 30), (300, 250), (110, 270), (90, 60)], poster(999, (400, 300)))[
        0
    ]


def form(seed):
    """One printed form. The seed decides what is filled in."""
    page, font = Image.new("RGB", (600, 780), "white"), ImageFont.load_default(20)
    pen, letters = ImageDraw.Draw(page), list("abcdefghikmnoprstuwy")
    printed, own = np.random.default_rng(0), np.random.default_rng(seed + 1)
    page.paste(Image.fromarray(poster(998, (160, 100))), (400, 20))
    for line, top in enumerate(range(140, 740, 40)):
        pen.text((40, top), "".join(printed.choice([*letters, " ", " "], 24)), "black", font)
        if line % 5 == 2:
            pen.text((380, top), "".join(own.choice(letters, 12)), "navy", font)
    return np.asarray(page)


def jpeg(picture, quality=90):
    file = io.BytesIO()
    Image.fromarray(picture).save(file, "JPEG", quality=quality)
    return file.getvalue()
