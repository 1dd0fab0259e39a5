"""Stored parts and probe values stay what they were, unless PIPELINE is raised.

After raising it, or adding a probe, run this file with Python to record the new values. It never
replaces a value that was recorded under the same PIPELINE.
"""

import io
import sys
from functools import cache
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from skimage import data

from nearsight.engine.pipeline import PIPELINE, Recipe, cut, describe
from nearsight.engine.probes import PROBE_SETS, PROBES
from nearsight.engine.segmentation.partition import Partition
from nearsight.files.pictures import read_picture

sys.path.append(str(Path(__file__).parents[2] / "support"))  # For a run outside pytest.
from programs import needs_model

RECORD = Path(__file__).with_name(f"pipeline-{PIPELINE}.npz")
ADVICE = f"Stored signatures would no longer match: raise PIPELINE, then run {Path(__file__).name}"
SEMANTIC = tuple(PROBE_SETS["semantic"].scales)
PLAIN = tuple(name for name in PROBES if name not in SEMANTIC)
PICTURES = {"chelsea": data.chelsea, "coffee": data.coffee, "astronaut": data.astronaut}
SIZES = {"regions": 0, "tiles": 70, "colours": 8}
CUTS = [(picture, kind) for picture in PICTURES for kind in SIZES]
SEMANTIC_CUTS = [("coffee", "regions"), ("chelsea", "tiles")]
# Another processor rounds differently. That moves every value by a hair, and can put a few pixels
# on the other side of a threshold, which moves a few parts' values, or a few borders, by more.
HAIR, MOST_PARTS_MOVED, MOST_BORDERS_MOVED = 2e-4, 0.1, 0.01


@cache
def parts_of(picture, kind):
    file = io.BytesIO()
    Image.fromarray(PICTURES[picture]()).save(file, "PNG", compress_level=0)
    return cut(read_picture(file.getvalue()).rgb, Recipe(kind, SIZES[kind], ()))


def values(picture, kind, probes, labels):
    """Each probe's values and the areas, on the recorded parts, so that no change hides another."""
    parts = parts_of(picture, kind)
    table = describe(Partition(parts.picture, parts.rgb, labels), Recipe(kind, SIZES[kind], probes))
    return dict(zip([*probes, "area"], table.T, strict=True))


@cache
def recorded(picture, kind):
    assert RECORD.exists(), f"Run {Path(__file__).name} to record pipeline {PIPELINE}"
    with np.load(RECORD) as record:
        table = record[f"{picture} {kind} values"]
        columns = {name: table[name] for name in table.dtype.names}
        return record[f"{picture} {kind}"].astype(np.int32), columns


def borders(labels):
    return np.r_[np.diff(labels, axis=0).ravel(), np.diff(labels, axis=1).ravel()] != 0


def changed(picture, kind, probes):
    labels, then = recorded(picture, kind)
    assert then.keys() >= set(probes), f"Run {Path(__file__).name} to record the new probes"
    return [
        name
        for name, now in values(picture, kind, probes, labels).items()
        if np.mean(abs(now - then[name]) > HAIR * max(abs(then[name]).max(), 0.1))
        > MOST_PARTS_MOVED
    ]


@pytest.mark.parametrize(("picture", "kind"), CUTS)
def test_the_parts_are_as_recorded(picture, kind):
    now, then = parts_of(picture, kind).labels, recorded(picture, kind)[0]
    assert now.shape == then.shape, ADVICE
    assert (borders(now) != borders(then)).sum() <= MOST_BORDERS_MOVED * borders(then).sum(), ADVICE


@pytest.mark.parametrize(("picture", "kind"), CUTS)
def test_every_probe_gives_its_recorded_values(picture, kind):
    assert changed(picture, kind, PLAIN) == [], ADVICE


@needs_model
@pytest.mark.parametrize(("picture", "kind"), SEMANTIC_CUTS)
def test_the_model_gives_its_recorded_values(picture, kind):
    assert changed(picture, kind, SEMANTIC) == [], ADVICE


def record():
    arrays = {}
    for picture, kind in CUTS:
        labels, then = (
            recorded(picture, kind) if RECORD.exists() else (parts_of(picture, kind).labels, {})
        )
        probes = PLAIN + SEMANTIC * ((picture, kind) in SEMANTIC_CUTS)
        columns = values(picture, kind, probes, labels) | then
        arrays[f"{picture} {kind}"] = labels.astype(np.uint16)
        arrays[f"{picture} {kind} values"] = np.rec.fromarrays(
            list(columns.values()), dtype=[(name, "f4") for name in columns]
        )
    for earlier in RECORD.parent.glob("pipeline-*.npz"):
        earlier.unlink()
    np.savez_compressed(RECORD, **arrays)


if __name__ == "__main__":
    record()
