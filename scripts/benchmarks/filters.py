"""Filtered searches beside unfiltered ones, and what fields cost."""

import subprocess
import sys
from functools import partial

import numpy as np

import nearsight as ns
from benchmarks.bench import Bench, duration, report, seconds, timings
from benchmarks.scale import of_signatures
from nearsight.files.csv_cells import to_csv

_FIRST = """import sys, time, nearsight as ns
photos = ns.Collection.open(sys.argv[1])
started = time.perf_counter()
len(photos)
opened = time.perf_counter()
photos.count(where=sys.argv[2])
print(opened - started, time.perf_counter() - opened)"""


def _catalogue(photos: ns.Collection) -> bytes:
    """`lot` numbers the images in a random order, so that a test on it leaves any share of them."""
    images, random = photos.images(), np.random.default_rng(0)
    lots = random.permutation(len(images)).tolist()
    times = np.datetime64("2010-01-01T00:00:00") + random.integers(15 * 365 * 86400, size=len(lots))
    rows = (
        [it.path, lot, str(time), f"Study {lot} of {it.category}", f"Artist {lot % 900}"]
        for it, lot, time in zip(images, lots, times, strict=True)
    )
    return to_csv(["path", "lot", "made", "note", "artist"], rows)


def _searching(photos: ns.Collection, queries: list[ns.Image], measure: str, checked: int) -> None:
    size, [category, *_] = len(photos), photos.categories()
    shares = [f"lot<{count}" for count in (10, size // 100, size // 50, size // 10, size * 9 // 10)]
    for where in [], *shares, f"category={category}":
        search = partial(photos.search, measure=measure, where=where)
        median = np.median(timings(search, queries))
        pairs = ((search(it).hits, search(it, exact=True).hits) for it in queries[:checked])
        # Any of the images that tie for the last place is as good as another.
        recall = np.mean(
            [it.distance <= right[-1].distance for found, right in pairs for it in found]
        )
        what = f"{measure}, {where or 'no filter'}: {photos.count(where=where):,} images"
        report(what, f"median {duration(median)}, recall {recall:.3f}")


def filters(bench: Bench) -> None:
    """Searches of --size signatures under filters that leave from ten to nine tenths of them."""
    photos = of_signatures(bench)
    if "lot" not in [it.name for it in photos.fields()]:
        taken = seconds(partial(photos.import_labels, _catalogue(photos)))
        report("importing four fields for each image", duration(taken))
    queries = [
        photos.images(start=it, stop=it + 1)[0] for it in bench.sample(range(len(photos)), 30)
    ]
    for measure in "tnm", "emd":
        _searching(photos, queries, measure, bench.queries or 5)
    for test in "lot<10", "made=2019", "artist=Artist 7":
        found = subprocess.check_output([sys.executable, "-c", _FIRST, photos.name, test])
        opening, testing = map(duration, map(float, found.split()))
        report(f"in a new process, {test}", f"{testing}, after {opening} to open the collection")
    page = partial(photos.images, stop=48)
    for what, work, each in [
        ("a new test", lambda it: page(where=f"made>={it}"), range(2010, 2025)),
        ("new text", lambda it: page(text=f"study {it}"), range(15)),
        ("a sorted page", lambda it: page(sort="-made"), range(15)),
        ("a page's fields", lambda it: [image.fields for image in page()], range(15)),
    ]:
        report(what, f"median {duration(np.median(timings(work, each)))}")
