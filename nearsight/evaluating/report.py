"""An evaluation's results: scores by query, by category and overall, and which setting wins."""

import json
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from engine.arrays import Floats, Indices
from engine.errors import NearsightError
from engine.evaluation import metrics
from engine.evaluation.statistics import interval, paired_p_value, split_in_half
from engine.settings import Settings
from index_store.runs import RankingRow
from nearsight.evaluating.plan import Plan
from nearsight.intake.spreadsheets import to_csv

NEAREST_KEPT = 20
SIGNIFICANCE = 0.05
_NUMBERS = ("map", "p_at_10", "p_at_20", "hits_before_miss", "seconds_per_query")


@dataclass(frozen=True)
class Run:
    """A stored evaluation. `started` is in seconds since 1970, and `done` counts rankings."""

    id: str
    started: float
    plan: Plan
    done: int

    @property
    def finished(self) -> bool:
        return self.done == self.plan.queries * len(self.plan.settings)


@dataclass(frozen=True, eq=False)
class QueryScore:
    """`ranks` are the places of the query's own category; `nearest`, the first hits' categories."""

    path: str
    category: str
    average_precision: float
    p_at_10: float
    p_at_20: float
    hits_before_miss: int
    seconds: float
    exact: bool
    ranks: Indices = field(repr=False)
    nearest: list[str] = field(repr=False)

    @classmethod
    def of(cls, row: RankingRow, ranked: int) -> "QueryScore":
        ranks = np.array(row.ranks)
        return cls(
            row.query,
            row.category,
            metrics.average_precision(ranks),
            metrics.precision_at(ranks, 10, ranked),
            metrics.precision_at(ranks, 20, ranked),
            metrics.hits_before_miss(ranks),
            row.seconds,
            row.exact,
            ranks,
            row.nearest,
        )

    @property
    def curve(self) -> Floats:
        """Precision at each of `RECALL_LEVELS`."""
        return metrics.precision_curve(self.ranks)


class Scores:
    """Means over some queries under one of the settings."""

    def __init__(self, settings: Settings, queries: Sequence[QueryScore]) -> None:
        self.settings, self.queries = settings, queries
        self.average_precisions = np.array([query.average_precision for query in queries])
        self.map = float(self.average_precisions.mean())
        self.p_at_10 = float(np.mean([query.p_at_10 for query in queries]))
        self.p_at_20 = float(np.mean([query.p_at_20 for query in queries]))
        self.hits_before_miss = float(np.mean([query.hits_before_miss for query in queries]))
        self.seconds_per_query = float(np.mean([query.seconds for query in queries]))
        self.exact = all(query.exact for query in queries)

    def __repr__(self) -> str:
        return f"<{self.settings.label}: mAP {self.map:.3f} over {len(self.queries)} queries>"

    @cached_property
    def interval(self) -> tuple[float, float]:
        """A 95% bootstrap interval for `map`."""
        return interval(np.sort(self.average_precisions))

    @cached_property
    def curve(self) -> Floats:
        """Mean precision at each of `RECALL_LEVELS` (paper 1, Fig. 8)."""
        return np.asarray(np.mean([query.curve for query in self.queries], axis=0))

    @property
    def best(self) -> QueryScore:
        """The query with the most area under its curve (paper 1, Fig. 7)."""
        return self.queries[int(self.average_precisions.argmax())]

    @cached_property
    def categories(self) -> dict[str, "Scores"]:
        groups = defaultdict(list)
        for query in self.queries:
            groups[query.category].append(query)
        return {name: Scores(self.settings, groups[name]) for name in sorted(groups)}

    @property
    def confusion(self) -> dict[str, dict[str, float]]:
        """For each category, the share of its queries' first 20 hits in each category."""
        table = {}
        for name, scores in self.categories.items():
            counts = Counter(hit for query in scores.queries for hit in query.nearest)
            table[name] = {hit: counts[hit] / counts.total() for hit in sorted(counts)}
        return table

    def query(self, path: str) -> QueryScore:
        for query in self.queries:
            if query.path == path:
                return query
        raise NearsightError(f'"{path}" was not a query in this evaluation.')

    def numbers(self) -> dict[str, float]:
        return {name: getattr(self, name) for name in _NUMBERS}


@dataclass(frozen=True)
class Difference:
    """`better`'s mAP less `other`'s, on the same queries, with a paired permutation test."""

    better: Settings
    other: Settings
    gain: float
    interval: tuple[float, float]
    p_value: float

    @property
    def real(self) -> bool:
        return self.p_value < SIGNIFICANCE


@dataclass(frozen=True)
class Sweep:
    """Settings that differ in ε alone. Half the queries chose one; the rest are `held_out`."""

    results: list[Scores]
    chosen: Settings
    held_out: Scores


@dataclass(frozen=True)
class Evaluation:
    """`results` has the scores of each of the plan's settings for which every query is done."""

    run: Run
    results: list[Scores]

    @classmethod
    def of(cls, run: Run, rows: Sequence[RankingRow]) -> "Evaluation":
        groups = defaultdict(list)
        for row in rows:
            groups[row.setting].append(QueryScore.of(row, run.plan.images - 1))
        complete = [place for place in sorted(groups) if len(groups[place]) == run.plan.queries]
        return cls(run, [Scores(run.plan.settings[place], groups[place]) for place in complete])

    @property
    def leaderboard(self) -> list[Scores]:
        return sorted(self.results, key=lambda scores: -scores.map)

    @staticmethod
    def difference(a: Scores, b: Scores) -> Difference:
        better, other = (a, b) if a.map >= b.map else (b, a)
        gains = np.sort(better.average_precisions - other.average_precisions)
        return Difference(
            better.settings,
            other.settings,
            float(gains.mean()),
            interval(gains),
            paired_p_value(gains),
        )

    @cached_property
    def differences(self) -> list[Difference]:
        """The leader against each of the others."""
        return [self.difference(self.leaderboard[0], other) for other in self.leaderboard[1:]]

    @property
    def verdict(self) -> str:
        """A sentence on who wins, and whether the difference is real."""
        if len(self.results) < 2:
            return " ".join(
                f"{it.settings.label} has a mAP of {it.map:.3f}." for it in self.results
            )
        lead = self.differences[0]
        if round(lead.gain, 3) == 0:
            return f"{lead.better.label} and {lead.other.label} are level."
        judgement = "which is more than chance" if lead.real else "which could be chance"
        return (
            f"{lead.better.label} leads {lead.other.label} by {lead.gain:.3f} mAP, "
            f"{judgement} (p = {lead.p_value:.2g})."
        )

    @cached_property
    def sweeps(self) -> list[Sweep]:
        families = defaultdict(list)
        for scores in sorted(self.results, key=lambda scores: scores.settings.epsilon or 0):
            families[replace(scores.settings, epsilon=None, rounding=None)].append(scores)
        sweeps = []
        for family in families.values():
            if len({it.settings.epsilon for it in family}) > 1 and self.run.plan.queries > 1:
                choosing = split_in_half([query.category for query in family[0].queries])
                best = max(family, key=lambda scores: scores.average_precisions[choosing].mean())
                rest = [best.queries[place] for place in np.flatnonzero(~choosing).tolist()]
                sweeps.append(Sweep(family, best.settings, Scores(best.settings, rest)))
        return sweeps

    def to_dict(self, curves: bool = False) -> dict[str, Any]:
        """Plain data. With `curves`, each category's mean and best curve and each query's ranks."""
        sweeps = [
            {
                "chosen": asdict(it.chosen),
                "held_out_map": it.held_out.map,
                "interval": it.held_out.interval,
            }
            for it in self.sweeps
        ]
        return {
            "results": [_result(scores, curves) for scores in self.results],
            "run": self.run.id,
            "queries": self.run.plan.queries,
            "images": self.run.plan.images,
            "diffuse": self.run.plan.diffuse,
            "differences": list(map(asdict, self.differences)),
            "sweeps": sweeps,
            **({"recall": metrics.RECALL_LEVELS.tolist()} if curves else {}),
        }

    def to_json(self) -> bytes:
        return json.dumps(self.to_dict(curves=True)).encode()

    def to_csv(self) -> bytes:
        """One row for each of the settings, with no category, then one for each category."""
        rows = [
            {
                **asdict(scores.settings),
                "exact": part.exact,
                "diffuse": self.run.plan.diffuse,
                "category": name,
                "queries": len(part.queries),
                **part.numbers(),
                **dict(zip(("map_low", "map_high"), () if name else part.interval, strict=False)),
            }
            for scores in self.results
            for name, part in {"": scores, **scores.categories}.items()
        ]
        columns = list(rows[0]) if rows else []
        return to_csv(columns, ([row.get(column) for column in columns] for row in rows))


def _result(scores: Scores, curves: bool) -> dict[str, Any]:
    categories: dict[str, dict[str, Any]] = {}
    for name, part in scores.categories.items():
        categories[name] = {**part.numbers(), "best_query": part.best.path}
        if curves:
            categories[name] |= {
                "curve": part.curve.tolist(),
                "best_curve": part.best.curve.tolist(),
                "ranks": {query.path: query.ranks.tolist() for query in part.queries},
            }
    return {
        **asdict(scores.settings),
        "exact": scores.exact,
        **scores.numbers(),
        "interval": scores.interval,
        "categories": categories,
        "confusion": scores.confusion,
    }
