"""The demo collection: varied views of the photos that ship inside scikit-image."""

import io
from collections.abc import Callable, Iterator

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageEnhance, ImageOps
from skimage import data

from nearsight.collection import Collection, list_collections
from nearsight.errors import NearsightError
from nearsight.progress import Reporter, quiet

DEMO = "demo"
NOTE = "A demo. Each category is views of one photo, so its scores flatter every measure."
_VIEWS = 12
_TILT = 4  # Degrees from one view to the next. Upright views would be cropped copies of each other.
_COPIED = ("astronaut", "cat", "coffee")  # So that Duplicates has something true to find.
_PHOTOS: dict[str, Callable[[], NDArray[np.uint8]]] = {
    "astronaut": data.astronaut,
    "bricks": data.brick,
    "cameraman": data.camera,
    "cat": data.cat,
    "coffee": data.coffee,
    "coins": data.coins,
    "galaxies": data.hubble_deep_field,
    "grass": data.grass,
    "motorcycle": lambda: data.stereo_motorcycle()[0],
    "retina": data.retina,
    "rocket": data.rocket,
    "tissue": data.immunohistochemistry,
}


def _view(photo: Image.Image, tilt: float, random: np.random.RandomState) -> Image.Image:
    width = min(photo.width, photo.height * 4 / 3) * random.uniform(0.65, 1.0)
    height = width * 3 / 4
    left, top = random.uniform(size=2) * (photo.width - width, photo.height - height)
    # Larger by just enough that, once it is turned, the middle has no empty corners.
    zoom = np.cos(np.radians(tilt)) + 4 / 3 * np.sin(np.radians(abs(tilt)))
    x, y = (int(np.ceil(half * zoom)) + 1 for half in (200, 150))
    view = photo.resize((2 * x, 2 * y), box=(left, top, left + width, top + height))
    view = view.rotate(tilt, Image.Resampling.BICUBIC).crop((x - 200, y - 150, x + 200, y + 150))
    view = ImageEnhance.Brightness(view).enhance(random.uniform(0.8, 1.2))
    view = ImageEnhance.Color(view).enhance(random.uniform(0.75, 1.25))
    return ImageOps.mirror(view) if tilt < 0 else view


def _jpeg(picture: Image.Image, quality: int) -> bytes:
    saved = io.BytesIO()
    picture.save(saved, "JPEG", quality=quality)
    return saved.getvalue()


def _files() -> Iterator[tuple[str, bytes]]:
    random = np.random.RandomState(0)
    for category, load in _PHOTOS.items():
        photo = Image.fromarray(load()).convert("RGB")
        for number in range(1, _VIEWS + 1):
            view = _view(photo, _TILT * (number // 2) * (-1) ** number, random)
            stem = f"{category}/{category}-{number:02}"
            yield f"{stem}.jpg", _jpeg(view, 90)
            if number == 2 and category in _COPIED:
                yield f"{stem} (small).jpg", _jpeg(view.resize((240, 180)), 60)


def demo(progress: Reporter = quiet) -> Collection:
    """Build the demo collection with a finished comparison, or open it if that is done.

    Args:
        progress: Is told how far the work has got.

    Example:
        >>> ns.demo().search("cat/cat-01.jpg").hits  # doctest: +SKIP
    """
    found = next((summary for summary in list_collections() if summary.name == DEMO), None)
    if found and found.note != NOTE:
        raise NearsightError(f'A collection of your own is named "{DEMO}"; rename it first.')
    collection = Collection.open(DEMO) if found else Collection.create(DEMO, NOTE)
    whole = found and not (found.outdated or found.unfinished)
    if not whole or not any(run.finished for run in collection.runs()):
        collection.upload(_files(), progress)
        collection.evaluate(measure=["tnm", "emd", "irm"], progress=progress)
    return collection
