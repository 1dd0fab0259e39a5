"""Large synthetic collections: of pictures made from the photos, and of signatures alone."""

import subprocess
import sys
from functools import lru_cache, partial
from pathlib import Path

import numpy as np
from PIL import Image, ImageEnhance

import nearsight as ns
from benchmarks.bench import (
    LABELLED,
    REGION_MEASURES,
    Bench,
    duration,
    jpeg,
    report,
    seconds,
    spread_of,
    timings,
)
from benchmarks.interfaces import command
from nearsight.engine.pipeline import base_recipe, cut, describe
from nearsight.engine.threads import spread
from nearsight.home import home
from nearsight.index_store import collections, images, records

NOTE = "Synthetic, for benchmarks."
_BATCH, _JITTER = 500, 0.3
_OPEN = """import sys, time, nearsight as ns
ns.Collection
started = time.perf_counter()
ns.Collection.open(sys.argv[1]).images(stop=24)
print(time.perf_counter() - started)"""


@lru_cache(4000)
def _photo(file: Path) -> Image.Image:
    return Image.open(file).convert("RGB")


def _write_pictures(sources: list[Path], folder: Path, numbers: range) -> None:
    """Crops in varied light. Every other one has a piece of another photo pasted in."""

    def crop(file: Path, size: tuple[int, int], random: np.random.Generator) -> Image.Image:
        whole = np.array(_photo(file).size)
        extent = whole * random.uniform(0.4, 1, 2)
        corner = (whole - extent) * random.random(2)
        return _photo(file).resize(size, box=(*corner, *(corner + extent)))

    def write(number: int) -> None:
        random = np.random.default_rng(number)
        first, second = (sources[k] for k in random.integers(len(sources), size=2))
        file = folder / first.parent.name / f"{number}.jpg"
        if not file.exists():
            picture = crop(first, (192, 128), random)
            if number % 2:
                picture.paste(
                    crop(second, (96, 64), random), tuple(random.integers((97, 65)).tolist())
                )
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(
                jpeg(ImageEnhance.Brightness(picture).enhance(random.uniform(0.8, 1.2)))
            )

    spread(write, numbers)


def _searching(bench: Bench, photos: ns.Collection, recall_queries: int) -> None:
    queries = [
        photos.images(start=it, stop=it + 1)[0] for it in bench.sample(range(len(photos)), 100)
    ]
    report(
        "first search, which builds the FAISS index",
        duration(seconds(lambda: photos.search(queries[0], by="look"))),
    )
    small = bench.collection("corel1k")
    for measure in REGION_MEASURES:
        times = timings(partial(photos.search, measure=measure), queries)
        usual = timings(partial(small.search, measure=measure), bench.sample(small.images(), 100))
        recall = (
            f", recall {photos.shortlist_recall(recall_queries, measure=measure):.3f}"
            if recall_queries
            else ""
        )
        report(
            measure,
            f"{spread_of(times)}, {np.median(times) / np.median(usual):.1f}x corel1k{recall}",
        )
    report(
        "tnm with diffusion",
        spread_of(timings(lambda it: photos.search(it, diffuse=True), queries[:30])),
    )
    opened = subprocess.run(
        [sys.executable, "-c", _OPEN, photos.name], capture_output=True, check=True
    )
    report("opening it, to a page of the gallery", duration(float(opened.stdout)))
    taken, memory = command("search", queries[0].path, "-c", photos.name, "--by", "look")
    report("`nearsight search` as a whole process", f"{duration(taken)}, {memory:.0f} MB")


def pictures(bench: Bench) -> None:
    """A collection of --size crops and mixes of the photos."""
    sources = [file for name in LABELLED for file in bench.files(name)]
    name, folder = f"{bench.size} pictures", bench.scratch / f"pictures-{bench.size}"
    if name not in [summary.name for summary in ns.list_collections()]:
        ns.Collection.create(name, NOTE)
    _write_pictures(sources, folder, range(bench.size - 100))
    for what in "indexing all but 100", "a rescan":
        taken, memory = command("index", folder, "-c", name)
        report(what, f"{duration(taken)}, {memory:.0f} MB")
    photos, extra = ns.Collection.open(name), bench.scratch / "pictures-extra"
    _write_pictures(sources, extra, range(10**8, 10**8 + 100))
    taken, memory = command("index", extra, "-c", name)
    report("adding a folder of 100", f"{duration(taken)}, {memory:.0f} MB")
    _searching(bench, photos, bench.queries or 50)
    for kind in "signatures", "derived":
        stored = (collections.find(home(), name).folder / kind).rglob("*")
        report(
            f"bytes an image in {kind}",
            f"{sum(it.stat().st_size for it in stored if it.is_file()) / len(photos):,.0f}",
        )
    boxed, queries = (
        partial(photos.search, box=(48, 32, 96, 64), by="look"),
        bench.sample(photos.images(), 10),
    )
    shares = [len({*boxed(it).hits} & {*boxed(it, exact=True).hits}) / 20 for it in queries]
    report("a box", f"{spread_of(timings(boxed, queries))}, recall {np.mean(shares):.3f}")
    report("evaluating 50 queries", duration(seconds(lambda: photos.evaluate(queries=50))))
    report("the map", duration(seconds(photos.layout)))
    taken, memory = command("duplicates", "-c", name)
    report("`nearsight duplicates`", f"{duration(taken)}, {memory:.0f} MB")


def of_signatures(bench: Bench) -> ns.Collection:
    """It is made once for each `--keep`."""
    recipe, name = base_recipe(), f"{bench.size} signatures"
    if not collections.find(home(), name):
        files = [file for each in LABELLED for file in bench.files(each)]
        tables = spread(lambda it: describe(cut(ns.read_picture(it).rgb, recipe), recipe), files)
        jitter = (
            _JITTER
            * np.vstack(tables).std(axis=0)
            * (np.arange(len(recipe.probes) + 1) < len(recipe.probes))
        )
        ns.Collection.create(name, NOTE)
        store, random = collections.find(home(), name), np.random.default_rng(0)
        for start in range(0, bench.size, _BATCH):
            made, rows = {}, []
            for number in range(start, min(start + _BATCH, bench.size)):
                origin, digest = number % len(files), random.bytes(16).hex()
                made[digest] = (
                    tables[origin] + random.standard_normal(len(jitter), np.float32) * jitter
                )
                path, category = f"{number:08}.jpg", files[origin].parent.name
                rows.append(
                    images.FileRow(path, images.UPLOADS, path, category, digest, 0, 0, 192, 128)
                )
            with store.session(write=True) as session:
                records.write(session, recipe.key, made)
                images.put(session, rows)
    return ns.Collection.open(name)


def signatures(bench: Bench) -> None:
    """A store of --size perturbed signatures of the photos, with no pictures behind them."""
    _searching(bench, of_signatures(bench), bench.queries or 0)
