"""A few real photos for tests of the subject probes, and tables that need no model."""

from pathlib import Path

import numpy as np
from PIL import Image
from skimage import data

from nearsight.engine.probes import subject

CAT_IN_ROCKET = 20, 230, 225, 150  # Where `write_subjects` pastes the cat.


def write_subjects(folder):
    """Write cat, grey-cat, coffee, astronaut, rocket and rocket-and-cat as PNG files."""
    names = {"cat": "chelsea", "coffee": "coffee", "astronaut": "astronaut", "rocket": "rocket"}
    pictures = {name: Image.fromarray(getattr(data, it)()) for name, it in names.items()}
    pictures["grey-cat"] = Image.fromarray(data.chelsea()[30:, ::-1, 1])
    pictures["rocket-and-cat"] = scene = pictures["rocket"].copy()
    scene.paste(pictures["cat"].resize(CAT_IN_ROCKET[2:]), CAT_IN_ROCKET[:2])
    for name, picture in pictures.items():
        picture.save(Path(folder, f"{name}.png"), compress_level=1)


def random_table(seed, regions=subject.REGIONS):
    """The table of a made-up picture, whose regions are scattered at random."""
    random, patches = np.random.default_rng(seed), subject.SIDE**2
    labels = random.permutation(np.arange(patches) % regions)
    masks = np.vstack([np.ones(patches, bool), labels == np.arange(regions)[:, None]])
    pooled = random.normal(0, 0.025, (1 + regions, subject.WIDTH)) + subject.centres().region
    pooled[0] += subject.centres().picture - subject.centres().region
    return subject.packed(pooled.astype(np.float32), masks)
