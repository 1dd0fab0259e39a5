"""What an evaluation is to do: which settings, on which queries."""

import hashlib
import itertools
import json
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from nearsight.engine.arrays import Indices
from nearsight.engine.checks import checked_count
from nearsight.engine.evaluation.statistics import draw_evenly
from nearsight.engine.pipeline import PIPELINE
from nearsight.engine.settings import Settings
from nearsight.errors import NearsightError
from nearsight.loading.snapshot import Snapshot

MOST_SETTINGS = 500


@dataclass(frozen=True)
class Plan:
    """`fingerprint` covers the images, their categories and the pipeline."""

    settings: tuple[Settings, ...]
    diffuse: bool
    queries: int
    images: int
    fingerprint: str

    def to_json(self) -> str:
        return json.dumps(asdict(self))

    @classmethod
    def from_json(cls, text: str) -> "Plan":
        fields = json.loads(text)
        return cls(**fields | {"settings": tuple(Settings(**it) for it in fields["settings"])})


def combinations(choices: Mapping[str, Any], defaults: Settings) -> tuple[Settings, ...]:
    """One resolved `Settings` for each distinct combination. A choice is a value or a list."""
    lists = {}
    for name, value in choices.items():
        several = isinstance(value, Iterable) and not isinstance(value, str)
        lists[name] = (list(value) or [None]) if several else [value]
    if np.prod([float(len(values)) for values in lists.values()]) > 100 * MOST_SETTINGS:
        raise NearsightError(f"An evaluation takes at most {MOST_SETTINGS} combinations.")
    every = (dict(zip(lists, row, strict=True)) for row in itertools.product(*lists.values()))
    return tuple(dict.fromkeys(Settings(**it).over(defaults).resolved() for it in every))


def choose_queries(snapshot: Snapshot, count: int | None) -> Indices:
    """Images that share their category with another, in order of content."""
    names, codes = snapshot.categories
    usable = (np.bincount(codes, minlength=len(names)) > 1) & (np.array(names, object) != "")
    eligible = np.flatnonzero(usable[codes])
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


def fingerprint(snapshot: Snapshot) -> str:
    columns = [snapshot.column(name) for name in ("path", "category", "digest")]
    return hashlib.sha256(json.dumps([PIPELINE, columns]).encode()).hexdigest()[:32]
