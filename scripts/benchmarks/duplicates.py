"""How well copies are found, and whether anything else is taken for one."""

import io
import itertools
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

import imagehash
import numpy as np
from PIL import Image

import nearsight as ns
from benchmarks import documents
from benchmarks.bench import LABELLED, Bench, jpeg, report

_PAIRS_OF_A_KIND = 50
_UNALTERED = (*LABELLED, "leaves", "bsds", "ukbench", "covers", "coco")


def _copy(image: Image.Image, kind: int, random: np.random.Generator) -> bytes:
    """Kinds 0 to 3: resized, recompressed, cropped by up to 6% an edge, or all three."""
    if kind >= 2:
        left, top, right, bottom = random.uniform(0, 0.06, 4) * (image.size * 2)
        image = image.crop((left, top, image.width - right, image.height - bottom))
    if kind in (0, 3):
        image = image.resize(
            tuple(np.rint(np.multiply(image.size, random.uniform(0.5, 1.5))).astype(int).tolist())
        )
    return jpeg(image, int(random.integers(30, 76)) if kind % 2 else 90)


def _pairs(folder: Path) -> list[tuple[str, str]]:
    collection = ns.Collection.create("copies")
    collection.index(folder)
    groups = [[image.path for image in group] for group in collection.duplicates()]
    collection.delete()
    return [pair for group in groups for pair in itertools.combinations(group, 2)]


@contextmanager
def _written(pictures: Iterable[list[bytes]]) -> Iterator[tuple[Path, dict[str, int]]]:
    """A folder with the versions of each picture, and which picture each file shows."""
    origins = {}
    with tempfile.TemporaryDirectory() as folder:
        for number, contents in enumerate(pictures):
            for content in contents:
                origins[name := f"{len(origins)}.jpg"] = number
                Path(folder, name).write_bytes(content)
        yield Path(folder), origins


def _score(name: str, pictures: Iterable[list[bytes]]) -> None:
    with _written(pictures) as (folder, origins):
        found = {"Nearsight": _pairs(folder)}
        hashes = np.array([imagehash.phash(Image.open(folder / it)).hash.ravel() for it in origins])
    paths, differing = np.array(list(origins)), (hashes[:, None] != hashes).sum(axis=2)
    for bits in 10, 14:
        found[f"pHash within {bits} bits"] = paths[np.argwhere(np.triu(differing <= bits, 1))]
    planted = len(origins) - len(set(origins.values()))
    for method, pairs in found.items():
        right = sum(origins[a] == origins[b] for a, b in pairs)
        precision, recall = right / max(len(pairs), 1), right / planted
        figures = f"precision {precision:.3f}, recall {recall:.3f}, {len(pairs) - right} unplanted"
        report(f"{name}, {method}", figures)


def _with_copies(files: Iterable[bytes]) -> Iterator[list[bytes]]:
    random = np.random.default_rng(0)
    for number, content in enumerate(files):
        copy = _copy(Image.open(io.BytesIO(content)), number % 4, random)
        yield [content, copy] if number % 3 == 0 else [content]


def duplicates(bench: Bench) -> None:
    """Precision and recall of pairs, with a copy made of every third image, beside pHash."""
    for name in *LABELLED, "leaves":
        _score(name, _with_copies(file.read_bytes() for file in bench.files(name)))


def look_alikes(bench: Bench) -> None:
    """The same for drawn documents, each of which has a twin that differs in one digit."""
    for name, draw in documents.KINDS.items():
        seeds = range(bench.queries or _PAIRS_OF_A_KIND)
        _score(name, _with_copies(it for seed in seeds for it in documents.twins(draw, seed)))


def unplanted(bench: Bench) -> None:
    """The pairs that are found in each set as it is. Look at them: some sets hold real copies."""
    for name in _UNALTERED:
        if (bench.data / name).is_dir():
            pairs = _pairs(bench.data / name)
            report(name, f"{len(pairs)} pairs")
            for pair in pairs:
                report("", " = ".join(pair))
