"""How well copies are found, and whether anything else is taken for one."""

import io
import itertools
import tempfile
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

import imagehash
import numpy as np
import pdqhash
from PIL import Image

import nearsight as ns
from benchmarks import documents
from benchmarks.bench import LABELLED, Bench, jpeg, report
from benchmarks.edits import EDITS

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


def _hashed_pairs(folder: Path, names: list[str]) -> dict[str, list[tuple[str, str]]]:
    pictures = (Image.open(folder / it).convert("RGB") for it in names)
    hashes = [
        (pdqhash.compute_dihedral(np.asarray(it))[0], imagehash.phash(it).hash) for it in pictures
    ]
    pdq, phash = (
        2.0 * np.array(it).reshape(len(names), -1, bits) - 1
        for it, bits in zip(zip(*hashes, strict=True), (256, 64), strict=True)
    )
    found = {}
    for method, signs, most in ("PDQ in 8 orientations", pdq, 31), ("pHash", phash, 10):
        differing = (signs.shape[2] - (signs @ signs[:, 0].T).max(axis=1)) / 2
        near = np.triu(np.minimum(differing, differing.T) <= most, 1)
        found[f"{method}, within {most} bits"] = [
            (names[a], names[b]) for a, b in np.argwhere(near)
        ]
    return found


def related(bench: Bench) -> None:
    """Precision and recall of edited copies, one of every COCO photo, beside PDQ and pHash."""
    random, files = np.random.default_rng(0), bench.files("coco")[: bench.queries]
    kinds = random.permutation(np.resize(list(EDITS), len(files))).tolist()

    def versions(file: Path, kind: str) -> list[bytes]:
        edited = EDITS[kind](Image.open(file).convert("RGB"), random)
        size = np.rint(np.multiply(edited.size, random.uniform(0.7, 1.2))).astype(int).tolist()
        return [file.read_bytes(), jpeg(edited.resize(size), int(random.integers(60, 92)))]

    with _written(map(versions, files, kinds)) as (folder, origins):
        collection = ns.Collection.create("edits")
        collection.index(folder)
        pairs, groups = collection.related(), collection.duplicates()
        collection.delete()
        found = {"Nearsight": [it.paths for it in pairs], **_hashed_pairs(folder, list(origins))}
    for method, listed in found.items():
        right = Counter(kinds[origins[a]] for a, b in listed if origins[a] == origins[b])
        precision, recall = right.total() / max(len(listed), 1), right.total() / len(files)
        report(method, f"precision {precision:.3f}, recall {recall:.3f}")
        report("", ", ".join(f"{it} {right[it] / max(kinds.count(it), 1):.2f}" for it in EDITS))
    named = 0
    for pair in pairs:
        first, second = map(origins.__getitem__, pair.paths)
        named += first == second and kinds[first] in pair.relation.replace("darker", "brighter")
        if first != second:
            report("Not planted", f"{files[first].name}, {files[second].name}: {pair.relation}")
    report("Pairs with the right edit named", f"{named / max(len(pairs), 1):.3f}")
    report("Edits that were taken for true copies", str(len(groups)))


def unplanted(bench: Bench) -> None:
    """The pairs that are found in each set as it is. Look at them: some sets hold real copies."""
    for name in _UNALTERED:
        if (bench.data / name).is_dir():
            pairs = _pairs(bench.data / name)
            report(name, f"{len(pairs)} pairs")
            for pair in pairs:
                report("", " = ".join(pair))
