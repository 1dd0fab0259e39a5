"""Put first the pictures that show this very thing: keypoints vote, and geometry checks."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial

import numpy as np

from nearsight.engine import settings
from nearsight.engine.arrays import Indices
from nearsight.engine.keypoints.alignment import Alignment, align
from nearsight.engine.keypoints.points import Keypoints
from nearsight.engine.keypoints.verification import LEAST_EVIDENCE, objection, offset
from nearsight.engine.keypoints.voting import Votes
from nearsight.engine.threads import spread
from nearsight.loading.tables import Tables
from nearsight.loading.view import View
from nearsight.loading.voting import electorate
from nearsight.search.queries.kind import Example, Place
from nearsight.search.rerankers.reranker import Proposal, Ranking, Reranker
from nearsight.search.rerankers.things import Thing, stored_grey, thing_of, usable

# The best voted are checked so many at a time, while the last half of a round verifies any.
_ROUND, _MOST_CHECKED = 20, 200
# A strength of 1 makes up for being e times as far down the ranking, which counts only to `_DEPTH`.
# These were chosen on a third of UKBench's queries, and so as not to harm searches for a kind.
_DEPTH, _FROM_BEYOND = 30, 2.0  # A picture from further down must first spend that much.
_PER_EVIDENCE, _BY_CHANCE = 0.6, 2.0
_PER_VOTES, _USUAL_LEAD, _LEAST_USUAL = 2.0, 1.6, 0.3
_BESIDE_A_MODEL = 0.1  # A model's order is already much better than unverified evidence.
_ASIDE = 4.0  # How fast evidence loses its worth away from the query's middle.
# Verified hits go by distance, but those with under this share of the best evidence come later.
_AS_SURE, _LESS_SURE = 0.4, 1000.0
_WHOLE = Proposal(np.inf, True, (0.0, 0.0, 1.0, 1.0))


def _propose(
    view: View, like: Sequence[Example], unlike: Sequence[Example], allowed: Indices
) -> Mapping[int, Proposal]:
    """Each image has the best proposal of any wanted example."""
    if (tables := view.keypoints) is None or not len(allowed := allowed[tables.ids[allowed] >= 0]):
        return {}
    among = None if len(allowed) == len(tables.described) else tables.ids[allowed]
    vote = partial(electorate(view.snapshot, tables, view.progress).vote, among=among)
    queries = [it.query for it in [*like, *unlike]]

    def things(examples: Sequence[Example]) -> Iterator[tuple[Example, Thing]]:
        for example in (it for it in examples if usable(it.query, queries)):
            if thing := thing_of(view.snapshot, example.query, tables):
                yield example, thing

    best: dict[int, Proposal] = {}
    against = [_by_id(vote(thing.keypoints)) for _, thing in things(unlike)]
    for example, thing in things(like):
        own = int(tables.ids[example.position]) if thing.digest else -1
        votes = vote(thing.keypoints)
        found, scores = _checked(view, tables, thing, votes, own), _by_id(votes)
        for record, it in found.items():
            if it.verified or all(scores[record] > other.get(record, 0) for other in against):
                best[record] = max(it, best.get(record, it), key=_worth)
    chosen = allowed[np.isin(tables.ids[allowed], list(best))]
    return {position: best[tables.ids[position]] for position in chosen.tolist()}


def _worth(proposal: Proposal) -> tuple[bool, float]:
    return proposal.verified, proposal.strength


def _by_id(votes: Votes) -> dict[int, float]:
    return dict(zip(votes.pictures.tolist(), votes.scores.tolist(), strict=True))


def _checked(
    view: View, tables: Tables, thing: Thing, votes: Votes, own: int
) -> dict[int, Proposal]:
    """By the records' ids. `own` is the query's, whose content needs no check."""
    order = np.argsort(-votes.scores, kind="stable")
    order = order[votes.pictures[order] != own][:_MOST_CHECKED]
    usual = max(votes.scores[order[_ROUND]] if len(order) > _ROUND else 0, _LEAST_USUAL)
    leads = _PER_VOTES * np.log(np.maximum(votes.scores / (_USUAL_LEAD * usual), 1))

    def check(item: tuple[int, int, Keypoints]) -> Proposal:
        at, position, keypoints = item
        alignment = align(thing.keypoints, keypoints, bool(votes.mirrored[at]))
        if alignment is None:
            return Proposal(leads[at])
        evidence = alignment.evidence / (1 + _ASIDE * offset(alignment))
        strength = leads[at] + _PER_EVIDENCE * max(evidence - _BY_CHANCE, 0)
        if alignment.evidence < LEAST_EVIDENCE or thing.grey is None:
            return Proposal(strength)
        grey = stored_grey(view.snapshot, view.snapshot.images([position])[0])
        if grey is None or objection(alignment, thing.grey, grey):
            return Proposal(strength)
        return Proposal(strength, True, _place(alignment))

    found = {own: _WHOLE} if own >= 0 else {}
    for start in range(0, len(order), _ROUND):
        some = order[start : start + _ROUND]
        ids = votes.pictures[some].tolist()
        positions = [int((tables.ids == it).argmax()) for it in ids]
        stored = map(Keypoints.unpacked, tables.read(np.array(positions)))
        proposals = spread(check, list(zip(some, positions, stored, strict=True)))
        found |= {at: it for at, it in zip(ids, proposals, strict=True) if it.strength > 0}
        if not any(it.verified for it in proposals[_ROUND // 2 :]):
            break
    return found


def _place(alignment: Alignment) -> Place:
    corners = alignment.outline() / alignment.sizes[1]
    (left, top), (width, height) = corners.min(axis=0).tolist(), np.ptp(corners, axis=0).tolist()
    return left, top, width, height


def _reorder(view: View, ranking: Ranking) -> Indices:
    """The examples and their copies, then the verified, then the rest as evidence lifts them."""
    count = len(ranking.positions)
    strengths, verified = np.zeros(count), np.zeros(count, bool)
    for at in np.flatnonzero(np.isin(ranking.positions, list(ranking.proposals))):
        verified[at], strengths[at] = _worth(ranking.proposals[ranking.positions[at]])
    distances, _, gaps = (values[: ranking.wanted] for values in ranking.measured)
    first = ranking.own | ((distances == 0) & (gaps == 0)).any(axis=0) | (strengths == np.inf)
    if view.settings.probes in settings.MODEL_PROBES:
        strengths[~verified] *= _BESIDE_A_MODEL
    ranks = np.arange(count) + (not first[:1].any())  # From 1, after a query that is there.
    lifts = np.maximum(strengths - _FROM_BEYOND * ((ranks > _DEPTH) & ~verified), 0)
    keys = np.log(np.minimum(ranks, _DEPTH) + 0.5) - lifts
    sure = verified & (strengths >= _AS_SURE * strengths[verified & ~first].max(initial=0))
    keys[verified] = (distances.min(axis=0) + _LESS_SURE * ~sure)[verified]
    return np.lexsort((np.where(first, 0, keys), ~(first | verified), ~first))


GEOMETRY = Reranker(
    settings.GEOMETRY,
    "Put first the pictures that show this very thing, as keypoints and their geometry confirm.",
    lambda _, candidates: _DEPTH,
    _reorder,
    "Keypoints helped to set the order, so the distances do not rise in step with it.",
    _propose,
)
