"""A box drawn on a picture as a query: it finds that part inside other images."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from nearsight.engine import boxes
from nearsight.engine.probes import probe_set
from nearsight.engine.probes.subject import MEASURE, SUBJECT
from nearsight.engine.settings import ResolvedSettings, Settings
from nearsight.explanation.base import Explanation
from nearsight.loading.snapshot import Snapshot
from nearsight.loading.view import View
from nearsight.search.candidates import Shortlister
from nearsight.search.queries.boxes.box import Box, content_of
from nearsight.search.queries.boxes.by_look import ByLook
from nearsight.search.queries.boxes.by_subject import BySubject
from nearsight.search.queries.kind import Example, QueryKind
from nearsight.search.queries.lookup import PictureQuery, own_position
from nearsight.search.queries.pictures import whole_example

__all__ = ["BOXES", "Box"]

_LONGER_SHORTLIST = 8  # A part's look is much harder to predict from a whole image's keys.


def _settings(asked: Settings, defaults: ResolvedSettings, _: Sequence[object]) -> ResolvedSettings:
    """By look, the measure is always partial EMD, whatever was chosen for whole pictures."""
    inherited = defaults.probes if defaults.probes == SUBJECT.name else boxes.PROBES
    settings = replace(asked, measure="emd", probes=asked.probes or inherited).resolved()
    return replace(settings, measure=MEASURE) if settings.probes == SUBJECT.name else settings


def _sought(snapshot: Snapshot, box: Box, settings: ResolvedSettings) -> ByLook | BySubject:
    way = BySubject if settings.probes == SUBJECT.name else ByLook
    return way.of(content_of(snapshot, box), settings)


def _describe(view: View, queries: Sequence[Box | PictureQuery]) -> list[Example]:
    drawn = {
        at: _sought(view.snapshot, it, view.settings)
        for at, it in enumerate(queries)
        if isinstance(it, Box)
    }
    examples = []
    for at, query in enumerate(queries):
        if isinstance(query, Box):
            sought, position = drawn[at], own_position(view.snapshot, query.picture)
        else:
            whole = whole_example(view, query)
            sought, position = drawn[min(drawn)].found_in(whole.signatures), whole.position
        locate = partial(sought.places, view)
        examples.append(Example(sought.scorer, sought.signatures, position, query, locate))
    return examples


def _shortlister(view: View) -> Shortlister:
    probes = view.settings.probes or boxes.PROBES
    if probes == SUBJECT.name:
        return Shortlister.of(view)
    epsilon = boxes.SHORTLIST_EPSILON if probes == boxes.PROBES else probe_set(probes).epsilon
    settings = replace(view.settings, epsilon=epsilon)
    return Shortlister(replace(view, settings=settings), _LONGER_SHORTLIST)


def _explain(
    snapshot: Snapshot,
    like: Sequence[Box | PictureQuery],
    at: int,
    other: PictureQuery,
    settings: ResolvedSettings,
) -> Explanation:
    if isinstance(query := like[at], Box):
        return _sought(snapshot, query, settings).explain(snapshot, other)
    first = next(it for it in like if isinstance(it, Box))
    return _sought(snapshot, first, settings).shown_in(snapshot, query).explain(snapshot, other)


BOXES = QueryKind(_settings, _describe, _shortlister, _explain)
