"""What an evaluation is to do: which settings, on which queries."""

import hashlib
import itertools
import json
import math
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from nearsight.engine.arrays import Indices
from nearsight.engine.checks import checked_count
from nearsight.engine.evaluation.statistics import draw_evenly
from nearsight.engine.pipeline import PIPELINE
from nearsight.engine.settings import DIFFUSION, ResolvedSettings, Settings
from nearsight.errors import NearsightError
from nearsight.loading.snapshot import Snapshot

MOST_SETTINGS = 500
# A query's path, and the X, Y, width and height of the part of it to search with.
Boxes = tuple[tuple[str, tuple[float, ...]], ...]


@dataclass(frozen=True)
class Plan:
    """What an evaluation scores.

    Attributes:
        settings: Each gets one result.
        queries: The number of queries.
        images: The number of images that are ranked.
        fingerprint: A hash of the collection's images, their categories and the pipeline.
        left_out: The number of images that could not be described, as their originals were away.
        boxes: If there are any, these are the queries.
    """

    settings: tuple[ResolvedSettings, ...]
    queries: int
    images: int
    fingerprint: str
    left_out: int = 0
    boxes: Boxes = ()

    @property
    def diffuse(self) -> bool:
        """Whether all of the settings use diffusion."""
        return all(DIFFUSION in it.rerankers for it in self.settings)

    def to_json(self) -> str:
        """The form in which it is stored."""
        return json.dumps(asdict(self))

    @classmethod
    def from_json(cls, text: str) -> "Plan":
        """Read what `to_json` wrote. Up to store format 2, one flag set diffusion for them all."""
        fields = json.loads(text)
        shared = {"rerank": DIFFUSION} if fields.pop("diffuse", False) else {}
        settings = tuple(ResolvedSettings(**it | shared) for it in fields["settings"])
        boxes = tuple((path, tuple(bounds)) for path, bounds in fields.get("boxes", ()))
        return cls(**fields | {"settings": settings, "boxes": boxes})


def combine(starts: Any, choices: Mapping[str, Any]) -> list[Settings]:
    """Each of `starts` under each combination of `choices`, which are values or lists of them.

    A start is a `Settings` or the name of a measure.
    """
    firsts = [Settings(it) if isinstance(it, str) else it for it in _alternatives(starts)]
    lists = {"settings": firsts} | {
        name: _alternatives(it) or [None] for name, it in choices.items()
    }
    if math.prod(map(len, lists.values())) > 100 * MOST_SETTINGS:
        raise NearsightError(f"An evaluation takes at most {MOST_SETTINGS} combinations.")
    rows: Iterable[Any] = (
        dict(zip(lists, it, strict=True)) for it in itertools.product(*lists.values())
    )
    return [Settings.of(**row) for row in rows]


def _alternatives(value: Any) -> list[Any]:
    return list(value) if isinstance(value, Iterable) and not isinstance(value, str) else [value]


def choose_queries(
    snapshot: Snapshot, ranked: Indices, count: int | None, among: Indices | None = None
) -> Indices:
    """The `ranked` images that share their category with another, in order of content.

    Given `among`, only those can be queries.
    """
    names, codes = snapshot.categories
    usable = (np.bincount(codes[ranked], minlength=len(names)) > 1) & (
        np.array(names, object) != ""
    )
    eligible = ranked[usable[codes[ranked]]]
    eligible = eligible if among is None else np.intersect1d(eligible, among)
    if len(eligible) == 0:
        raise NearsightError(
            "Evaluation needs a category with at least two images: sort them into sub-folders, "
            "index with --labels FILE, or give them categories in the dashboard."
        )
    eligible = eligible[np.argsort(snapshot.contents(eligible))]
    if count is None:
        return eligible
    count = checked_count(count, "The number of queries", 10**9)
    return eligible[draw_evenly(snapshot.column("category", eligible), count)]


_fingerprints: WeakKeyDictionary[Snapshot, str] = WeakKeyDictionary()


def fingerprint(snapshot: Snapshot) -> str:
    if snapshot not in _fingerprints:
        columns = [snapshot.column(name) for name in ("path", "category", "digest")]
        hashed = hashlib.sha256(json.dumps([PIPELINE, columns]).encode())
        _fingerprints[snapshot] = hashed.hexdigest()[:32]
    return _fingerprints[snapshot]
