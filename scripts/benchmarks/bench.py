"""What the sections share: the data, collections of it, and timing."""

import io
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import numpy as np
from PIL import Image

import nearsight as ns

Item = TypeVar("Item")

LABELLED = ("corel1k", "caltech20", "scenes")
REGION_MEASURES = ("tnm", "emd", "irm")


@dataclass(frozen=True)
class Bench:
    data: Path
    scratch: Path
    queries: int | None
    size: int

    def files(self, name: str) -> list[Path]:
        return sorted((self.data / name).rglob("*.jpg"))

    def collection(self, name: str) -> ns.Collection:
        collection = ns.Collection.open(name, create=True)
        collection.index(self.data / name)
        return collection

    def sample(self, items: Sequence[Item], count: int | None = None) -> list[Item]:
        """A seeded sample of `count`, or of `--queries`, or else everything."""
        size = min(count or self.queries or len(items), len(items))
        return [items[k] for k in np.random.default_rng(0).choice(len(items), size, replace=False)]


def seconds(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def timings(work: Callable[[Item], object], items: Iterable[Item]) -> np.ndarray:
    """Seconds for each item, after one untimed call that loads kernels and caches."""
    items = list(items)
    work(items[0])
    return np.array([seconds(lambda item=item: work(item)) for item in items])


def duration(value: float) -> str:
    unit, scale = ("s", 1) if value >= 1 else ("ms", 1e3) if value >= 1e-3 else ("µs", 1e6)
    return f"{value * scale:.3g} {unit}"


def spread_of(times: np.ndarray) -> str:
    return f"median {duration(np.median(times))}, slowest 1% {duration(np.percentile(times, 99))}"


def report(what: str, figure: str) -> None:
    print(f"  {what:<58} {figure}", flush=True)


def jpeg(image: Image.Image, quality: int = 90) -> bytes:
    saved = io.BytesIO()
    image.convert("RGB").save(saved, "JPEG", quality=quality)
    return saved.getvalue()
