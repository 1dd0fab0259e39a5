"""Generated pictures for tests. Pictures of one kind look alike, and no two are the same."""

import io
from pathlib import Path

import numpy as np
from PIL import Image

_PATCHES = 6


def photo(seed, kind=0, size=(96, 64)):
    """A uint8 (height, width, 3) picture of coloured patches, whose palette its `kind` sets."""
    width, height = size
    look, own = np.random.RandomState(1000 + kind), np.random.RandomState([kind, seed])
    palette = look.uniform(40, 215, 3) + look.uniform(-60, 60, (_PATCHES, 3))
    colours = palette + own.normal(0, 5, (_PATCHES, 3))
    grid = np.array([(x, y) for x in (1 / 6, 1 / 2, 5 / 6) for y in (1 / 4, 3 / 4)])
    centres = own.permutation(grid) + own.uniform(-0.15, 0.15, (_PATCHES, 2))
    y, x = np.mgrid[:height, :width]
    places = np.stack([(x + 0.5) / width, (y + 0.5) / height], axis=-1)
    patches = np.linalg.norm(places[:, :, None] - centres, axis=-1).argmin(axis=-1)
    grain = own.normal(0, 2, (height, width, 1))
    return np.clip(colours[patches] + grain, 0, 255).astype(np.uint8)


def png(seed, kind=0, size=(96, 64)):
    """The bytes of a PNG file of `photo`."""
    file = io.BytesIO()
    Image.fromarray(photo(seed, kind, size)).save(file, "PNG")
    return file.getvalue()


def write_photos(folder, counts, size=(96, 64)):
    """Write `{category: count}` as `category/0.png` and so on, a kind for each category.

    The category "" goes into the folder itself. Returns the files.
    """
    files = []
    for kind, (category, count) in enumerate(counts.items()):
        Path(folder, category).mkdir(parents=True, exist_ok=True)
        for seed in range(count):
            files.append(Path(folder, category, f"{seed}.png"))
            files[-1].write_bytes(png(seed, kind, size))
    return files
