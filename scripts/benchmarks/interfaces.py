"""Times as users meet them: whole commands, and calls from Python."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
from PIL import Image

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
from nearsight.engine.threads import THREADS

# A child's peak includes its parent's at the fork, so the child reads its own after starting.
_WITH_PEAK = """import atexit, re, sys
atexit.register(lambda: print(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1]))
from nearsight.cli import main
main()"""


def command(*arguments: object, cores: int = THREADS) -> tuple[float, float]:
    """Run a command on Linux. Returns its seconds and its peak memory in MB."""
    allowed, started = sorted(os.sched_getaffinity(0))[:cores], time.perf_counter()
    done = subprocess.run(
        [sys.executable, "-c", _WITH_PEAK, *map(str, arguments)],
        capture_output=True,
        check=True,
        preexec_fn=lambda: os.sched_setaffinity(0, allowed),
    )
    return time.perf_counter() - started, int(done.stdout.split()[-1]) / 1024


def _index_anew(
    *folders: Path, cores: int = THREADS, keypoints: bool = False
) -> tuple[float, float]:
    try:
        second_pass = "--keypoints" if keypoints else "--no-keypoints"
        return command("index", *folders, "--collection", "timed", second_pass, cores=cores)
    finally:
        ns.Collection.open("timed").delete()


def indexing(bench: Bench) -> None:
    """`nearsight index` as a whole process, until the pictures can be searched unless said."""
    files, _ = bench.files("corel1k"), _index_anew(bench.data / "corel1k" / "beach")
    for name, sets in ("corel1k", ["corel1k"]), ("the three labelled sets", LABELLED):
        folders, count = [bench.data / it for it in sets], sum(map(len, map(bench.files, sets)))
        turns = [[_index_anew(*folders, cores=it) for it in (1, THREADS)] for _ in range(2)]
        (alone, _), (together, memory) = np.min(turns, axis=0)
        report(f"{name} on one core", f"{duration(alone / count)} a photo")
        figures = f"{duration(together)}, {alone / together:.2f}x, {memory:.0f} MB"
        report(f"{name} on {THREADS} cores", figures)
    taken, memory = _index_anew(bench.data / "corel1k", keypoints=True)
    report(f"corel1k with keypoints, on {THREADS} cores", f"{duration(taken)}, {memory:.0f} MB")
    with tempfile.TemporaryDirectory() as folder:
        large = [Path(folder, f"{number}.jpg") for number in range(20)]
        for file, source in zip(large, bench.sample(files, 20), strict=True):
            file.write_bytes(jpeg(Image.open(source).resize((4000, 3000))))

        def decode(file: Path) -> None:
            image = Image.open(file)
            image.draft("RGB", (500, 375))
            image.load()

        works = (ns.signature, large), (decode, large), (ns.signature, bench.sample(files, 20))
        times = np.min([[timings(*work).mean() for work in works] for _ in range(5)], axis=0)
        report(
            "12 MP signature; reduced decode; small photo's signature",
            "; ".join(map(duration, times)),
        )
    with tempfile.TemporaryDirectory() as folder:
        for number in range(10_000):
            Path(folder, str(number // 100)).mkdir(exist_ok=True)
            Path(folder, f"{number // 100}/{number}.jpg").write_bytes(
                files[number % 100].read_bytes()
            )
        command("index", folder, "--collection", "timed")
        report("rescan of 10,000 unchanged files", duration(_index_anew(Path(folder))[0]))


def commands(bench: Bench) -> None:
    """Other commands as whole processes, with compiled kernels on disk."""
    stored, fresh = bench.collection("corel1k").images()[0].file, bench.files("bsds/images")[0]
    for name, arguments in {
        "--help": ["--help"],
        "list": ["list"],
        "search with a stored image": ["search", stored, "-c", "corel1k"],
        "search with a new image": ["search", fresh, "-c", "corel1k"],
        "search by look with a new image": ["search", fresh, "-c", "corel1k", "--by", "look"],
        "compare": ["compare", stored, fresh],
    }.items():
        report(name, duration(np.median([command(*arguments)[0] for _ in range(5)])))


def sizes(bench: Bench) -> None:
    """100 icons, photos and 12-megapixel photos, from `bsds`: indexing, and a search by a file."""
    files = bench.files("bsds/images")
    for name, size in ("icons", (32, 32)), ("photos", (480, 320)), ("12 MP", (4000, 3000)):
        with tempfile.TemporaryDirectory() as folder:
            for file in files:
                Path(folder, file.name).write_bytes(jpeg(Image.open(file).resize(size)))
            taken, memory = command("index", folder, "--collection", "timed", "--no-keypoints")
            photos, queries = ns.Collection.open("timed"), sorted(Path(folder).iterdir())
            report(f"{name}, `index`", f"{duration(taken)}, {memory:.0f} MB")
            report(f"{name}, a signature", spread_of(timings(ns.signature, queries)))
            report(
                f"{name}, a search of the 100",
                spread_of(timings(partial(photos.search, by="look"), queries)),
            )
            photos.delete()


def evaluation(bench: Bench) -> None:
    """`nearsight evaluate` on all of corel1k."""
    bench.collection("corel1k")
    for measure in REGION_MEASURES:
        report(measure, duration(command("evaluate", "-c", "corel1k", "--measure", measure)[0]))


def features(bench: Bench) -> None:
    """Calls from Python, on corel1k unless said."""
    photos = bench.collection("corel1k")
    images = bench.sample(photos.images(), 30)
    calls: dict[str, Callable[[ns.Image], object]] = {
        "tnm, shortlist of 100": lambda it: photos.search(it, shortlist=100),
        "emd, shortlist of 100": lambda it: photos.search(it, measure="emd", shortlist=100),
        "irm, shortlist of 100": lambda it: photos.search(it, measure="irm", shortlist=100),
        "tnm, half the default ε": lambda it: photos.search(it, epsilon=epsilon / 2),
        "tnm, 1.5 times the default ε": lambda it: photos.search(it, epsilon=epsilon * 1.5),
        **{
            name: lambda it, name=name: photos.search(it, measure=name)
            for name in ns.MEASURES
            if name not in REGION_MEASURES
        },
        "diffusion": lambda it: photos.search(it, diffuse=True),
        "a box": lambda it: photos.search(it, box=(40, 40, 150, 150), by="look"),
        "three examples and two unwanted": lambda it: photos.search(
            [it, *images[:2]], unlike=images[2:4], by="look"
        ),
        "explain tnm": lambda it: photos.explain(it, images[0], measure="tnm"),
        "explain emd": lambda it: photos.explain(it, images[0], measure="emd"),
    }
    epsilon = ns.Settings().resolved().epsilon
    for name, call in calls.items():
        report(name, spread_of(timings(call, images)))
    report("duplicates", duration(seconds(photos.duplicates)))
    report("related pictures", duration(seconds(photos.related)))
    report("the map", duration(seconds(photos.layout)))
    leaves = ns.Collection.open("100 leaves and bsds", create=True)
    leaves.index(*bench.files("leaves")[:100], bench.data / "bsds/images")
    for measure in "tile-nm", "tile-hausdorff":
        times = timings(
            lambda it, measure=measure: leaves.search(it, measure=measure),
            bench.files("leaves")[:100:3],
        )
        report(f"{measure}, a leaf against 200 images", spread_of(times))
