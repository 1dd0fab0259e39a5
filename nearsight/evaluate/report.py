"""An evaluation's results: which setting wins, and by how much."""

import json
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from nearsight.engine.evaluation import metrics
from nearsight.engine.evaluation.statistics import interval, leader_p_values, split_in_half
from nearsight.engine.settings import DIFFUSION, ResolvedSettings
from nearsight.evaluate.plan import Plan
from nearsight.evaluate.scores import QueryScore, Scores
from nearsight.files.csv_cells import to_csv
from nearsight.index_store.runs import RankingRow

NEAREST_KEPT = 20
SIGNIFICANCE = 0.05


@dataclass(frozen=True)
class Run:
    """A stored evaluation.

    Attributes:
        id: What `Collection.evaluation` loads it by.
        started: In seconds since 1970.
        plan: What it scores.
        done: The number of rankings that are stored.
        outdated: Whether the collection's pictures or categories have changed since it began.
    """

    id: str
    started: float
    plan: Plan
    done: int
    outdated: bool = False

    @property
    def finished(self) -> bool:
        """Whether every query is ranked under all of the settings."""
        return self.done == self.plan.queries * len(self.plan.settings)


@dataclass(frozen=True)
class Difference:
    """`better`'s mAP less `other`'s, on the same queries, with a paired permutation test."""

    better: ResolvedSettings
    other: ResolvedSettings
    gain: float
    interval: tuple[float, float]
    p_value: float

    @classmethod
    def among(cls, ranked: Sequence[Scores]) -> list["Difference"]:
        """The first against each of the rest."""
        leader, *others = ranked
        p_values = leader_p_values(np.stack([it.average_precisions for it in ranked])).tolist()
        gains = (np.sort(leader.average_precisions - it.average_precisions) for it in others)
        return [
            cls(leader.settings, other.settings, float(gain.mean()), interval(gain), p_value)
            for other, gain, p_value in zip(others, gains, p_values, strict=True)
        ]

    @property
    def real(self) -> bool:
        """Whether the gain is more than chance, at p < 0.05."""
        return self.p_value < SIGNIFICANCE


@dataclass(frozen=True)
class Sweep:
    """Settings that differ in ε alone.

    Attributes:
        results: Their scores, by rising ε.
        chosen: The one that scores best.
        held_out: What to expect of it on new queries, since being picked flatters its own score.
            Each half of the queries is scored here at the ε that is best for the other half.
    """

    results: list[Scores]
    chosen: ResolvedSettings
    held_out: Scores

    @classmethod
    def of(cls, ranked: Sequence[Scores]) -> "Sweep":
        """The sweep of these results, which are `ranked` best first."""
        half = split_in_half([query.category for query in ranked[0].queries])
        first, second = (
            max(ranked, key=lambda scores: scores.average_precisions[choosing].mean()).queries
            for choosing in (half, ~half)
        )
        held_out = [(second if within else first)[at] for at, within in enumerate(half)]
        results = sorted(ranked, key=lambda scores: scores.settings.epsilon or 0)
        return cls(results, ranked[0].settings, Scores(ranked[0].settings, held_out))


def _family(settings: ResolvedSettings) -> ResolvedSettings:
    """What the settings of one sweep have in common."""
    return replace(settings, epsilon=None, rounding=None, by=None)


@dataclass(frozen=True)
class Evaluation:
    """How well some settings retrieve each query's own category.

    Until its run is finished it draws no conclusion: it has no winner, differences or sweeps.

    Attributes:
        run: Its plan, and how far that has got.
        results: The scores of each of the settings for which every query is done.

    Example:
        >>> print(photos.evaluate(measure=["tnm", "emd"]).verdict)
    """

    run: Run
    results: list[Scores]

    @classmethod
    def of(cls, run: Run, rows: Sequence[RankingRow]) -> "Evaluation":
        """Score the stored `rows` of a `run`."""
        run = replace(run, done=len(rows))  # More may have been stored since it was listed.
        groups = defaultdict(list)
        for row in rows:
            # How many were ranked matters only if they are so few that all were kept.
            groups[row.setting].append(QueryScore.of(row, len(row.nearest)))
        complete = [place for place in sorted(groups) if len(groups[place]) == run.plan.queries]
        return cls(run, [Scores(run.plan.settings[place], groups[place]) for place in complete])

    @property
    def leaderboard(self) -> list[Scores]:
        """The results by falling mean average precision."""
        return sorted(self.results, key=lambda scores: -scores.map)

    @staticmethod
    def difference(a: Scores, b: Scores) -> Difference:
        """Test `a` against `b`. They must have been picked before their scores were known."""
        return Difference.among([a, b] if a.map >= b.map else [b, a])[0]

    @cached_property
    def differences(self) -> list[Difference]:
        """The leader against each of the others, allowing for how many there are."""
        return Difference.among(self.leaderboard) if self.run.finished and self.results[1:] else []

    @property
    def lead(self) -> Difference | None:
        """The leader against its best rival, if it has one.

        The leader at another ε is a rival only if there is no other.
        """
        rivals = [it for it in self.differences if _family(it.other) != _family(it.better)]
        return next(iter(rivals or self.differences), None)

    @property
    def verdict(self) -> str:
        """A sentence on who wins, and whether the `lead` is real."""
        if not self.run.finished:
            return (
                f"This comparison is unfinished, with {len(self.results):,} of "
                f"{len(self.run.plan.settings):,} settings scored, so it has no winner yet."
            )
        if (lead := self.lead) is None:
            return " ".join(
                f"{it.settings.label} has a mAP of {it.map:.3f}." for it in self.results
            )
        if round(lead.gain, 3) == 0:
            return f"{lead.better.label} and {lead.other.label} are level."
        judgement = "which is more than chance" if lead.real else "which could be chance"
        return (
            f"{lead.better.label} leads {lead.other.label} by {lead.gain:.3f} mAP, "
            f"{judgement} (p = {lead.p_value:.2g})."
        )

    @property
    def caveats(self) -> list[str]:
        """What else to know before relying on the scores, in a sentence each."""
        changed = "The collection's pictures or categories have changed since this comparison."
        count = self.run.plan.left_out
        away = (
            f"{'1 image was' if count == 1 else f'{count:,} images were'} left out: "
            "these settings need the original files, which are away or have changed."
        )
        return [changed] * self.run.outdated + [away] * bool(count)

    @cached_property
    def sweeps(self) -> list[Sweep]:
        """Each family of results that differ in ε alone."""
        if not self.run.finished or self.run.plan.queries < 2:
            return []
        families = defaultdict(list)
        for scores in self.leaderboard:
            families[_family(scores.settings)].append(scores)
        swept = (it for it in families.values() if len({each.settings.epsilon for each in it}) > 1)
        return list(map(Sweep.of, swept))

    @property
    def contenders(self) -> list[Scores]:
        """The leaderboard, with each sweep's chosen ε in place of the whole sweep."""
        beaten = [
            it for sweep in self.sweeps for it in sweep.results if it.settings != sweep.chosen
        ]
        return [it for it in self.leaderboard if it not in beaten]

    @cached_property
    def table(self) -> list[dict[str, Any]]:
        """The leaderboard as rows. `held_out_map` is for the ε that a sweep chose."""
        held_out = {sweep.chosen: sweep.held_out.map for sweep in self.sweeps}
        p_values = {it.other: it.p_value for it in self.differences}
        return [
            {
                "setting": it.settings.label,
                "by": it.settings.way,
                **it.numbers(),
                "map_low": it.interval[0],
                "map_high": it.interval[1],
                "held_out_map": held_out.get(it.settings),
                "p_against_leader": p_values.get(it.settings),
                "exact": it.exact,
                "finished": self.run.finished,
            }
            for it in self.leaderboard
        ]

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
            "results": [scores.to_dict(curves) for scores in self.results],
            "run": self.run.id,
            "queries": self.run.plan.queries,
            "images": self.run.plan.images,
            "finished": self.run.finished,
            "caveats": self.caveats,
            "diffuse": self.run.plan.diffuse,
            "differences": list(map(asdict, self.differences)),
            "sweeps": sweeps,
            **({"recall": metrics.RECALL_LEVELS.tolist()} if curves else {}),
        }

    def to_json(self) -> bytes:
        """A JSON file of `to_dict`, with the curves."""
        return json.dumps(self.to_dict(curves=True)).encode()

    def to_csv(self) -> bytes:
        """One row for each of the settings, with no category, then one for each category."""
        rows = [
            {
                **asdict(scores.settings),
                "by": scores.settings.way,
                "exact": part.exact,
                "diffuse": DIFFUSION in scores.settings.rerankers,
                "finished": self.run.finished,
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
