"""Words as a query. They are matched to the regions of the subject probes."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from nearsight.engine.batch import Batch
from nearsight.engine.matches import MatchScorer
from nearsight.engine.models import siglip2
from nearsight.engine.probes.subject import MEASURE, SUBJECT
from nearsight.engine.settings import ResolvedSettings, Settings
from nearsight.errors import NearsightError
from nearsight.explanation.base import Explanation
from nearsight.explanation.side import Side
from nearsight.loading.snapshot import Snapshot
from nearsight.loading.view import View
from nearsight.search.candidates import Shortlister
from nearsight.search.queries.boxes import BOXES, Box
from nearsight.search.queries.kind import Example, QueryKind
from nearsight.search.queries.lookup import PictureQuery
from nearsight.search.queries.matches import explain_match, point_of
from nearsight.search.queries.pictures import PICTURES

_LONGEST = 1000  # Characters. The model's own limit is lower, but needs its files to be checked.


@dataclass(frozen=True)
class Words:
    """A name or a description of what is wanted, as a query. It needs the subject probes.

    It can stand alone, beside pictures and boxes, or among the unwanted examples.

    Attributes:
        text: Up to about 50 words, in any language that the model knows.

    Example:
        >>> ns.Words("  a horse on a beach ").text
        'a horse on a beach'
    """

    text: str

    def __post_init__(self) -> None:
        if not isinstance(self.text, str):
            raise NearsightError(f"Words must be text, not {type(self.text).__name__}.")
        vars(self).update(text=" ".join(self.text.split()))
        if not self.text:
            raise NearsightError("There are no words to search for.")
        if len(self.text) > _LONGEST:
            raise NearsightError("That is too many words: the model reads about 50. Use fewer.")


_scorer = lru_cache(256)(MatchScorer.of_words)  # More, Less and Why? all ask the same words again.


def _others(queries: Sequence[Any]) -> tuple[QueryKind, list[Any]]:
    """The examples that are not words, and how they would be read without them."""
    others = [it for it in queries if not isinstance(it, Words)]
    return BOXES if any(isinstance(it, Box) for it in others) else PICTURES, others


def _settings(
    asked: Settings, defaults: ResolvedSettings, queries: Sequence[Any]
) -> ResolvedSettings:
    """The measure is for the pictures beside the words."""
    for words in queries:
        if isinstance(words, Words) and not siglip2.WEIGHTS.lacking():
            siglip2.spell(words.text)  # Too many are refused before any picture is described.
    usual = defaults if defaults.probes == SUBJECT.name else Settings(MEASURE, SUBJECT.name)
    settings = asked.resolved(usual)
    if asked.by in ("look", "object") or settings.probes != SUBJECT.name:
        raise NearsightError(
            "Words are matched by subject, with the subject probes and a measure on regions. "
            "Leave out the other way to search, probes or measure."
        )
    return settings


def _describe(view: View, queries: Sequence[Any]) -> list[Example]:
    def example(words: Words) -> Example:
        scorer = _scorer(words.text)
        return Example(scorer, Batch.of([point_of(scorer)], view.settings), None, query=words)

    kind, others = _others(queries)
    rest = iter(kind.describe(view, others))
    return [example(it) if isinstance(it, Words) else next(rest) for it in queries]


def _explain(
    snapshot: Snapshot,
    like: Sequence[Any],
    at: int,
    other: PictureQuery,
    settings: ResolvedSettings,
) -> Explanation:
    if isinstance(words := like[at], Words):
        scorer = _scorer(words.text)
        return explain_match(snapshot, scorer, Side(point_of(scorer)), other, settings, words.text)
    kind, others = _others(like)
    return kind.explain_example(snapshot, others, len(_others(like[:at])[1]), other, settings)


WORDS = QueryKind(_settings, _describe, Shortlister.of, _explain)
