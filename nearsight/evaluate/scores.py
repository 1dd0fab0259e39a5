"""The scores of one setting: by query, by category and overall."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from nearsight.engine.arrays import Floats, Indices
from nearsight.engine.evaluation import metrics
from nearsight.engine.evaluation.statistics import interval
from nearsight.engine.settings import ResolvedSettings
from nearsight.errors import NearsightError
from nearsight.index_store.runs import RankingRow

_NUMBERS = (
    "map", "p_at_10", "p_at_20", "hits_before_miss", "seconds_per_query", "top_1", "mrr", "ndcg"
)  # fmt: skip
_RECALLED = (1, 5, 10)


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
        """Score a stored `row`, whose query had `ranked` other images."""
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
    def leading(self) -> list[str]:
        """`nearest`, but no more of them than could all have been right."""
        return self.nearest[: len(self.ranks)]

    @property
    def curve(self) -> Floats:
        """Precision at each of `RECALL_LEVELS`."""
        return metrics.precision_curve(self.ranks)


class Scores:
    """Means over some queries under one of the settings.

    Attributes:
        settings: What was scored.
        queries: Each query's own scores.
        map: Mean average precision, from 0 to 1.
        p_at_10: The share of the first 10 hits in the query's category. `p_at_20` is alike.
        top_1: The share of the queries whose first hit is in their category.
        mrr: The mean of 1 over the rank of the first right hit.
        hits_before_miss: The number of right hits before the first wrong one.
        seconds_per_query: One core's time to measure a query against every candidate.
        exact: Whether no shortlist, estimate or reranker shaped any ranking.
    """

    def __init__(self, settings: ResolvedSettings, queries: Sequence[QueryScore]) -> None:
        self.settings, self.queries = settings, queries
        self.average_precisions = np.array([query.average_precision for query in queries])
        self.map = float(self.average_precisions.mean())
        self.p_at_10 = float(np.mean([query.p_at_10 for query in queries]))
        self.p_at_20 = float(np.mean([query.p_at_20 for query in queries]))
        firsts = np.array([query.ranks[0] for query in queries])
        self.top_1, self.mrr = float(np.mean(firsts == 1)), float(np.mean(1 / firsts))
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
    def recall_at(self) -> dict[str, float]:
        """The share of the query's category that is in the first "1", "5" and "10" hits."""
        return {
            str(k): float(np.mean([metrics.recall_at(query.ranks, k) for query in self.queries]))
            for k in _RECALLED
        }

    @cached_property
    def ndcg(self) -> float:
        """Normalised discounted cumulative gain over the whole ranking, from 0 to 1."""
        return float(np.mean([metrics.ndcg(query.ranks) for query in self.queries]))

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
        """The scores of each category's own queries."""
        groups = defaultdict(list)
        for query in self.queries:
            groups[query.category].append(query)
        return {name: Scores(self.settings, groups[name]) for name in sorted(groups)}

    @property
    def confusion(self) -> dict[str, dict[str, float]]:
        """For each category, the share of its queries' first 20 hits in each category."""
        return self._shares(lambda query: query.nearest)

    @cached_property
    def mixups(self) -> dict[str, dict[str, float]]:
        """`confusion` of the `leading` hits alone, so that a perfect ranking has no mix-up."""
        return self._shares(lambda query: query.leading)

    def _shares(self, hits: Callable[[QueryScore], list[str]]) -> dict[str, dict[str, float]]:
        table = {}
        for name, scores in self.categories.items():
            counts = Counter(hit for query in scores.queries for hit in hits(query))
            table[name] = {hit: counts[hit] / counts.total() for hit in sorted(counts)}
        return table

    def worst(self, category: str | None = None, taken_for: str | None = None) -> list[QueryScore]:
        """The queries, or those of one `category`, by rising average precision.

        With `taken_for`, those whose `leading` hits wrongly have that category, most first.
        """
        queries = [it for it in self.queries if category in (None, it.category)]
        queries.sort(key=lambda it: it.average_precision)
        if taken_for in (None, category):
            return queries
        wrong = (it for it in queries if it.category != taken_for and taken_for in it.leading)
        return sorted(wrong, key=lambda it: -it.leading.count(taken_for or ""))

    def query(self, path: str) -> QueryScore:
        """The scores of the query at `path`."""
        for query in self.queries:
            if query.path == path:
                return query
        raise NearsightError(f'"{path}" was not a query in this evaluation.')

    def numbers(self) -> dict[str, float]:
        """The means as a row of a table, where `recall_at` is `recall_at_1` and so on."""
        recalls = {f"recall_at_{k}": share for k, share in self.recall_at.items()}
        return {name: getattr(self, name) for name in _NUMBERS} | recalls

    def _means(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in (*_NUMBERS, "recall_at")}

    def to_dict(self, curves: bool = False) -> dict[str, Any]:
        """Plain data. With `curves`, each category's curves and each query's ranks too."""
        categories: dict[str, dict[str, Any]] = {}
        for name, part in self.categories.items():
            categories[name] = {**part._means(), "best_query": part.best.path}
            if curves:
                categories[name] |= {
                    "curve": part.curve.tolist(),
                    "best_curve": part.best.curve.tolist(),
                    "ranks": {query.path: query.ranks.tolist() for query in part.queries},
                }
        return {
            **asdict(self.settings),
            "by": self.settings.way,
            "exact": self.exact,
            **self._means(),
            "interval": self.interval,
            "categories": categories,
            "confusion": self.confusion,
        }
