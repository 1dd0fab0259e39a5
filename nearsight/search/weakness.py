"""Tell when nothing that a search found is really near, and what to try then."""

from collections.abc import Sequence, Set
from dataclasses import replace

from nearsight.engine.matches import BOX_REACH, WORDS_REACH
from nearsight.engine.probes.subject import SUBJECT
from nearsight.engine.settings import GEOMETRY, MODEL_PROBES, ResolvedSettings
from nearsight.search.queries import Box, Query, Words
from nearsight.search.results import Result

# The distances within which most photos have another of their category, from
# `scripts/experiments/reaches.py`.
_REACHES = {
    "perceptual": {"tnm": 0.866, "soft-tnm": 0.686, "emd": 0.787, "irm": 0.827},
    "paper": {"tnm": 0.542, "soft-tnm": 0.587, "emd": 0.948, "irm": 1.03},
    "subject": {"tnm": 0.469, "soft-tnm": 0.621, "emd": 0.644, "irm": 0.647},
    "semantic": {"soft-tnm": 0.821, "emd": 0.906, "irm": 0.913},
}
_NOTHING_SHARED = 0.999  # With an ε, a distance of 1 says that no part of the two is alike.


def _reach(settings: ResolvedSettings, query: Query) -> float:
    """How far a hit may be from this example, and still be called alike."""
    if isinstance(query, Words):
        return WORDS_REACH
    if isinstance(query, Box):
        return BOX_REACH if settings.probes == SUBJECT.name else float("inf")
    known = _REACHES.get(settings.probes or "", {}).get(settings.measure)
    if known is not None and settings.epsilon == settings.usual_epsilon:
        return known
    return _NOTHING_SHARED if settings.epsilon is not None else float("inf")


def judged(result: Result, like: Sequence[Query], own: Set[str]) -> Result:
    """The result with its weak hits marked. `own` are the paths of the examples themselves."""
    settings = result.settings
    reach = 0.0 if settings.by == "object" else max(_reach(settings, it) for it in like)
    hits = [
        replace(it, weak=it.distance > reach and not it.verified and it.path not in own)
        for it in result.hits
    ]
    others = [it.weak for it in hits if it.path not in own]
    weak = bool(others) and all(others)
    return replace(result, hits=hits, weak=weak, advice=_advice(settings, like) if weak else None)


def _advice(settings: ResolvedSettings, like: Sequence[Query]) -> str | None:
    """What has not been tried: first keypoints, which need no model, and then the subject."""
    if all(isinstance(it, Words) for it in like):
        return None
    if GEOMETRY not in settings.rerankers:
        return "auto"
    return None if settings.probes in MODEL_PROBES else "subject"
