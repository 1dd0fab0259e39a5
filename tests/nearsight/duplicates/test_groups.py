import shutil

import numpy as np
from PIL import Image, ImageDraw
from skimage import data

import nearsight as ns
from photos import write_photos


def indexed(folder):
    collection = ns.Collection.create("photos")
    collection.index(folder)
    return collection


def test_copies_are_grouped_and_look_alikes_are_not(tmp_path):
    write_photos(tmp_path, {"a": 8})
    cat = Image.fromarray(data.chelsea())
    cat.save(tmp_path / "cat.png")
    cat.resize((220, 146)).save(tmp_path / "cat-small.png")
    cat.resize((440, 293)).save(tmp_path / "cat-rough.jpg", quality=30)
    cat.crop((25, 10, 430, 280)).save(tmp_path / "cat-cropped.png")
    cat.convert("L").save(tmp_path / "cat-grey.png")
    shutil.copy(tmp_path / "a" / "0.png", tmp_path / "same.png")
    for colour in "black", "white", "red":
        Image.new("RGB", (50, 50), colour).save(tmp_path / f"{colour}.png")
    for seed in range(3):
        page = Image.new("RGB", (420, 600), "white")
        for line, words in enumerate(np.random.default_rng(seed).choice([*"abcdefg  "], (30, 60))):
            ImageDraw.Draw(page).text((30, 30 + 18 * line), "".join(words), "black")
        page.save(tmp_path / f"page-{seed}.png")
    groups = [[image.path for image in group] for group in indexed(tmp_path).duplicates()]
    assert groups == [
        ["cat.png", "cat-rough.jpg", "cat-cropped.png", "cat-small.png"],
        ["a/0.png", "same.png"],
    ]
