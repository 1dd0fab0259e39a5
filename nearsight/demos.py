"""The demo collection: varied views of the photos that ship inside scikit-image."""

import io
from collections.abc import Iterator
from importlib.resources import files

import numpy as np
from PIL import Image, ImageEnhance, ImageOps

from engine.errors import NearsightError
from nearsight.collection import Collection, list_collections
from nearsight.progress import Reporter, quiet

DEMO = "demo"
NOTE = "A demo. Each category is views of one photo, so its scores flatter every measure."
_VIEWS = 12
_PHOTOS = {
    "astronaut": "astronaut.png",
    "bricks": "brick.png",
    "cameraman": "camera.png",
    "cat": "chelsea.png",
    "coffee": "coffee.png",
    "coins": "coins.png",
    "galaxies": "hubble_deep_field.jpg",
    "grass": "grass.png",
    "motorcycle": "motorcycle_left.png",
    "retina": "retina.jpg",
    "rocket": "rocket.jpg",
    "tissue": "ihc.png",
}


def _view(photo: Image.Image, random: np.random.RandomState) -> Image.Image:
    width = min(photo.width, photo.height * 4 / 3) * random.uniform(0.5, 0.95)
    height = width * 3 / 4
    left, top = random.uniform(size=2) * (photo.width - width, photo.height - height)
    view = photo.resize((400, 300), box=(left, top, left + width, top + height))
    view = ImageEnhance.Brightness(view).enhance(random.uniform(0.8, 1.2))
    view = ImageEnhance.Color(view).enhance(random.uniform(0.75, 1.25))
    return ImageOps.mirror(view) if random.rand() < 0.5 else view


def _files() -> Iterator[tuple[str, bytes]]:
    random = np.random.RandomState(0)
    for category, name in _PHOTOS.items():
        with files("skimage").joinpath("data", name).open("rb") as file:
            photo = Image.open(file).convert("RGB")
        for number in range(1, _VIEWS + 1):
            saved = io.BytesIO()
            _view(photo, random).save(saved, "JPEG", quality=90)
            yield f"{category}/{category}-{number:02}.jpg", saved.getvalue()


def demo(progress: Reporter = quiet) -> Collection:
    """Build the demo collection with a finished comparison, or open it if that is done."""
    found = next((summary for summary in list_collections() if summary.name == DEMO), None)
    if found and found.note != NOTE:
        raise NearsightError(f'A collection of your own is named "{DEMO}"; rename it first.')
    collection = Collection.open(DEMO) if found else Collection.create(DEMO, NOTE)
    if not found or found.outdated or not any(run.finished for run in collection.runs()):
        collection.upload(_files(), progress)
        collection.evaluate(measure=["tnm", "emd", "irm"], progress=progress)
    return collection
