"""From a picture to its table: one row of unscaled probe values per part, then the part's area.

Tables are what is stored. Scaling them gives signatures. The subject probes have a form of their
own, which `probes.subject` describes.
"""

import io
import re
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Literal, cast

import imagecodecs
import numpy as np
from PIL import Image

from nearsight.engine.arrays import Array, Floats, Indices, PartMap, Pixels
from nearsight.engine.colour import to_lab
from nearsight.engine.measures.measure import Parts
from nearsight.engine.probes import PROBE_SETS, PROBES, probe_set, subject
from nearsight.engine.segmentation.colours import find_colours
from nearsight.engine.segmentation.partition import Partition
from nearsight.engine.segmentation.regions import find_regions, to_working_size
from nearsight.engine.segmentation.tiles import find_tiles
from nearsight.engine.settings import ResolvedSettings
from nearsight.errors import NearsightError

# Raise this with any change to the tables or regions that a picture gives.
PIPELINE = 1
_ALWAYS_STORED = ("paper", "perceptual")


@dataclass(frozen=True)
class Recipe:
    """How a table is made: the kind of part, its tile size or number of colours, and the probes."""

    parts: Parts | Literal["subjects"]
    size: int
    probes: tuple[str, ...]

    @property
    def key(self) -> str:
        if self.parts == "subjects":
            return subject.IDENTITY
        return f"{self.parts}:{self.size}:{','.join(self.probes)}"

    @staticmethod
    def with_key(key: str) -> "Recipe | None":
        """The recipe that has this key, if this process has its probes."""
        if key == SUBJECTS.key:
            return SUBJECTS
        if not (found := re.fullmatch(r"(\w+):(\d+):(.+)", key)):
            return None
        recipe = Recipe(cast(Parts, found[1]), int(found[2]), tuple(found[3].split(",")))
        return recipe if PROBES.keys() >= set(recipe.probes) else None


SUBJECTS = Recipe("subjects", 0, tuple(subject.SUBJECT.scales))


@dataclass(frozen=True)
class Reading:
    """Which table a signature comes from, and which of its probes, over which scales."""

    recipe: Recipe
    probes: tuple[str, ...]
    scales: tuple[float, ...]

    def points(self, tables: Array, starts: Indices) -> tuple[Floats, Floats, Indices]:
        """The features, areas and starts of the signatures of tables that lie end to end."""
        if self.recipe == SUBJECTS:
            return subject.points(tables, starts)
        columns = [self.recipe.probes.index(name) for name in self.probes]
        features = tables.take(columns, axis=1) / np.array(self.scales)
        return features, tables[:, -1].astype(np.float64), starts


@cache
def base_recipe() -> Recipe:
    """What indexing always computes."""
    names = (name for probes in _ALWAYS_STORED for name in PROBE_SETS[probes].scales)
    return Recipe("regions", 0, tuple(dict.fromkeys(names)))


@lru_cache(256)
def reading(settings: ResolvedSettings) -> Reading:
    """What is computed and read for these settings."""
    if settings.colours:
        return Reading(Recipe("colours", settings.colours, tuple("lab")), tuple("lab"), (1.0,) * 3)
    scales = probe_set(settings.probes or "").scales
    recipe = Recipe(settings.method.parts, settings.tile or 0, tuple(sorted(scales)))
    if settings.probes == subject.SUBJECT.name:
        if recipe.parts != "regions":
            raise NearsightError(
                f"The subject probes describe regions, and {settings.method.title} needs tiles."
            )
        recipe = SUBJECTS
    if recipe.parts == "regions" and scales.keys() <= set(base_recipe().probes):
        recipe = base_recipe()
    return Reading(recipe, tuple(scales), tuple(scales.values()))


def cut(picture: Pixels, recipe: Recipe, regions: PartMap | None = None) -> Partition:
    """Cut a picture into the recipe's parts. `regions` are its stored ones, if it has any."""
    if recipe.parts == "subjects":
        return subject.Subjects.of(picture)
    if recipe.parts == "tiles":
        return Partition(picture, picture, find_tiles(len(picture), picture.shape[1], recipe.size))
    if recipe.parts == "colours":
        return Partition(picture, picture, find_colours(to_lab(picture), recipe.size))
    rgb = to_working_size(picture)
    return Partition(picture, rgb, find_regions(to_lab(rgb)) if regions is None else regions)


def describe(parts: Partition, recipe: Recipe) -> Array:
    """The table of a cut picture."""
    if isinstance(parts, subject.Subjects):
        return parts.table
    probes, count = [PROBES[name] for name in recipe.probes], len(parts.areas)
    values = {compute: compute(parts) for compute in {probe.compute for probe in probes}}
    columns = [np.reshape(values[probe.compute], (count, -1))[:, probe.column] for probe in probes]
    for probe, column in zip(probes, columns, strict=True):
        if not np.isfinite(column).all():
            raise NearsightError(f'The probe "{probe.name}" gave a value that is not finite.')
    # Tiles keep double precision, since their values often lie exactly ε apart.
    precision = np.float64 if recipe.parts == "tiles" else np.float32
    return np.column_stack([*columns, parts.areas]).astype(precision)


def pack_regions(labels: PartMap) -> Pixels:
    """A region map as the bytes of a 16-bit PNG."""
    return np.frombuffer(imagecodecs.png_encode(labels.astype(np.uint16), level=3), np.uint8)


def unpack_regions(packed: Pixels) -> PartMap:
    return np.array(Image.open(io.BytesIO(packed.tobytes()), formats=["PNG"]), np.int32)
