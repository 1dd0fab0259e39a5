"""What tells one stored comparison from another."""

from collections import Counter
from collections.abc import Iterable, Sequence
from datetime import datetime

import nearsight as ns
from nearsight.dashboard.figures.labels import plain
from nearsight.dashboard.text import counted


def _epsilons(settings: Sequence[ns.ResolvedSettings]) -> str:
    values = sorted({it.epsilon for it in settings if it.epsilon is not None})
    if values[3:]:
        return f"{len(values)} ε from {values[0]:g} to {values[-1]:g}"
    return f"ε {', '.join(f'{it:g}' for it in values)}" * bool(values)


def describe(run: ns.Run) -> str:
    """What it compared comes first, as a narrow list cuts off the end."""
    plan = run.plan
    named = [it for it in plan.settings if not it.by]  # A way to search implies the rest.
    facts = [
        "Unfinished" * (not run.finished),
        "Out of date" * run.outdated,
        ", ".join(dict.fromkeys(map(plain, plan.settings))),
        f"only {', '.join(plan.where)}" * bool(plan.where),
        f"searching with {', '.join(plan.query_where)}" * bool(plan.query_where),
        " or ".join(dict.fromkeys(it.probes for it in named if it.probes)),
        _epsilons(named),
        *dict.fromkeys(name for it in named for name in it.rerankers),
        counted(plan.queries, *(("box", "boxes") if plan.boxes else ("query", "queries"))),
        f"{datetime.fromtimestamp(run.started):%d %b %Y, %H:%M}",
    ]
    return " · ".join(filter(None, facts))


def described(runs: Iterable[ns.Run]) -> dict[str, str]:
    """By id. Runs that would read the same are numbered, from the oldest."""
    texts = {run.id: describe(run) for run in sorted(runs, key=lambda it: it.started)}
    seen: Counter[str] = Counter()
    for run, text in texts.items():
        seen[text] += 1
        texts[run] = text + f" ({seen[text]})" * (seen[text] > 1)
    return texts
