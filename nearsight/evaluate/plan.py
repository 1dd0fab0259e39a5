"""What an evaluation is to do: which settings, on which queries."""

import hashlib
import itertools
import json
import math
import os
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
from nearsight.search.filters import Tests, passing, tests_in
from nearsight.search.queries import Box

MOST_SETTINGS = 500
# A query's path, and the X, Y, width and height of the part of it to search with.
Boxes = tuple[tuple[str, tuple[float, ...]], ...]


@dataclass(frozen=True)
class Selection:
    """Which images are queries, at most `count` of them, and which are ranked. See `Plan`."""

    count: int | None = None
    boxes: Boxes = ()
    where: tuple[str, ...] = ()
    query_where: tuple[str, ...] = ()

    @classmethod
    def of(
        cls, count: int | None, boxes: Any = None, where: Tests = (), query_where: Tests = ()
    ) -> "Selection":
        if not isinstance(boxes or {}, Mapping):
            raise NearsightError("The boxes must be a dict from paths to (x, y, width, height).")
        named = {os.fspath(getattr(it, "path", it)): box for it, box in (boxes or {}).items()}
        parts = tuple((path, tuple(Box(path, named[path]).bounds)) for path in sorted(named))
        return cls(count, parts, *(tuple(map(str, tests_in(it))) for it in (where, query_where)))

    def apply(self, snapshot: Snapshot, usable: Indices) -> tuple[Indices, Indices]:
        """Of the `usable` images: those that are ranked, and the queries in order of content."""
        ranked = np.intersect1d(usable, passing(snapshot, tests_in(self.where)))
        among = ranked
        if self.query_where:
            among = np.intersect1d(usable, passing(snapshot, tests_in(self.query_where)))
        if self.boxes:
            among = np.intersect1d(among, [snapshot.position(path) for path, _ in self.boxes])
        if len(queries := _answerable(snapshot, ranked, among)) == 0:
            raise NearsightError(
                "No query that passes the filter has another image of its category that does."
                if self.where or self.query_where
                else "Evaluation needs a category with at least two images: sort them into "
                "sub-folders, index with --labels FILE, or give them categories in the dashboard."
            )
        queries = queries[np.argsort(snapshot.contents(queries))]
        if self.count is None:
            return ranked, queries
        count = checked_count(self.count, "The number of queries", 10**9)
        return ranked, queries[draw_evenly(snapshot.column("category", queries), count)]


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
        where: The tests that the ranked images pass.
        query_where: The tests that the queries pass. With none, they are among the ranked.
        stamp: A hash of the chosen images and the probes' scales. A run goes on only under its own.
    """

    settings: tuple[ResolvedSettings, ...]
    queries: int
    images: int
    fingerprint: str
    left_out: int = 0
    boxes: Boxes = ()
    where: tuple[str, ...] = ()
    query_where: tuple[str, ...] = ()
    stamp: str = ""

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
        tests = {name: tuple(fields.get(name, ())) for name in ("where", "query_where")}
        return cls(**fields | tests | {"settings": settings, "boxes": boxes})

    @property
    def selection(self) -> "Selection":
        """What chose the queries and the ranked images."""
        return Selection(self.queries, self.boxes, self.where, self.query_where)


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


def _answerable(snapshot: Snapshot, ranked: Indices, among: Indices) -> Indices:
    """Those that share their category with a `ranked` image other than themselves."""
    names, codes = snapshot.categories
    others = np.bincount(codes[ranked], minlength=len(names))[codes[among]] - np.isin(among, ranked)
    return np.asarray(among[(others > 0) & (np.array(names, object) != "")[codes[among]]])


_fingerprints: WeakKeyDictionary[Snapshot, str] = WeakKeyDictionary()


def fingerprint(snapshot: Snapshot) -> str:
    if snapshot not in _fingerprints:
        columns = [snapshot.column(name) for name in ("path", "category", "digest")]
        hashed = hashlib.sha256(json.dumps([PIPELINE, columns]).encode())
        _fingerprints[snapshot] = hashed.hexdigest()[:32]
    return _fingerprints[snapshot]
