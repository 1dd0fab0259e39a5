"""Labelled pictures of many kinds: the public sets, and others that are derived from them."""

import json
from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
from PIL import Image, ImageEnhance
from scipy.io import loadmat
from scipy.ndimage import distance_transform_edt
from skimage.feature import canny

from benchmarks.bench import jpeg

Labelled = Iterator[tuple[str, Image.Image]]

_LAST_LEAVES = (66, 126, 186)  # The three species follow one another.
_FEWEST, _MOST = 6, 15  # Pictures of one kind of object.
_PATCH = 64


def _open(file: Path) -> Image.Image:
    return Image.open(file).convert("RGB")


def _folders(name: str, data: Path, each: int | None = None) -> Labelled:
    for folder in sorted((data / name).iterdir()):
        yield from ((folder.name, _open(file)) for file in sorted(folder.glob("*.jpg"))[:each])


def _covers(data: Path) -> Labelled:
    return ((file.name[:3], _open(file)) for file in sorted((data / "covers").rglob("*.jpg")))


def _leaves(data: Path) -> Labelled:
    for number, file in enumerate(sorted((data / "leaves").glob("*.jpg")), 1):
        yield str(np.searchsorted(_LAST_LEAVES, number)), _open(file)


def _coco(data: Path) -> Labelled:
    """Cluttered photos, by their largest object that is not a person."""
    largest = {
        name: max(things, key=lambda it: it["box"][2] * it["box"][3])["label"]
        for name, found in json.loads((data / "coco/truth.json").read_text())["objects"].items()
        if (things := [it for it in found if it["label"] != "person"])
    }
    counts, taken = Counter(largest.values()), Counter()
    for name, label in largest.items():
        taken[label] += 1
        if counts[label] >= _FEWEST and taken[label] <= _MOST:
            yield label, _open(next((data / "coco").rglob(name)))


def _window(picture: Image.Image, x: float, y: float, side: float, angle: float) -> Image.Image:
    turned = picture.rotate(angle, Image.Resampling.BICUBIC, center=(x, y))
    return turned.crop((x - side / 2, y - side / 2, x + side / 2, y + side / 2))


def _turned(data: Path) -> Labelled:
    """Off-centre squares of photos at any angle, like views from above, which have no top."""
    random = np.random.default_rng(0)
    for label, picture in _folders("corel1k", data, 40):
        side = 0.65 * min(picture.size)
        x, y = random.uniform(side / 2**0.5, np.subtract(picture.size, side / 2**0.5))
        yield label, _window(picture, x, y, side, random.uniform(0, 360))


def _textures(data: Path) -> Labelled:
    """Six patches of each photo's widest rough segment, each turned, zoomed and lit anew."""
    random = np.random.default_rng(0)
    for file in sorted((data / "bsds/images").glob("*.jpg")):
        truth = loadmat(data / f"bsds/ground_truth/{file.stem}.mat")["groundTruth"][0, 0]
        inside, picture = np.pad(truth["Boundaries"][0, 0][1:-1, 1:-1] == 0, 1), _open(file)
        room, segments = distance_transform_edt(inside), truth["Segmentation"][0, 0]
        edges = canny(np.asarray(picture.convert("L")))
        places = [
            np.argwhere((segments == it) & (room > 0.7 * _PATCH)) for it in np.unique(segments)
        ]
        best = max(places, key=lambda it: edges[tuple(it.T)].sum())
        if edges[tuple(best.T)].sum() < _PATCH:
            continue
        for y, x in random.choice(best, _FEWEST):
            patch = _window(picture, x, y, _PATCH * random.uniform(0.6, 1), random.uniform(0, 360))
            yield file.stem, ImageEnhance.Brightness(patch).enhance(random.uniform(0.75, 1.25))


def _drawings(data: Path) -> Labelled:
    """The outlines of objects, in black on white."""
    for label, picture in _folders("caltech20", data, _MOST):
        yield label, Image.fromarray(~canny(np.asarray(picture.convert("L")), 2.5)).convert("RGB")


SETS: dict[str, Callable[[Path], Labelled]] = {
    **{name: partial(_folders, name) for name in ("corel1k", "caltech20", "scenes", "ukbench")},
    "coco": _coco,
    "covers": _covers,
    "leaves": _leaves,
    "turned": _turned,
    "textures": _textures,
    "drawings": _drawings,
}
# A derived set shares its photos with another, so the two are left out of a fit together.
SOURCES = {"turned": "corel1k", "drawings": "caltech20"}
COPIES: dict[str, Callable[[Image.Image], bytes]] = {
    "half size": lambda it: jpeg(it.resize((it.width // 2, it.height // 2))),
    "JPEG quality 50": lambda it: jpeg(it, 50),
}
