"""The stages that every search passes through. Evaluation runs the same ones.

request → filters → candidates → measure → rerankers → hits
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from nearsight.engine.arrays import Array, Indices
from nearsight.engine.ranking import Measured, rank, score, score_top
from nearsight.loading.pieces import Pieces
from nearsight.loading.view import View
from nearsight.search.candidates import Shortlister
from nearsight.search.queries.kind import Example, Place
from nearsight.search.rerankers import rerankers_for
from nearsight.search.rerankers.reranker import Proposal, Ranking, Reranker
from nearsight.search.results import Hit, Result


@dataclass(frozen=True)
class Search:
    """A request whose examples are described, and whose filters have left the `allowed` images.

    With no `shortlister`, all of those are candidates whatever the settings.
    """

    view: View
    like: Sequence[Example]
    unlike: Sequence[Example]
    allowed: Indices
    shortlister: Shortlister | None
    top: int = 1

    @property
    def rerankers(self) -> list[Reranker]:
        return rerankers_for(self.view.settings, len(self.like) + len(self.unlike))

    @cached_property
    def proposals(self) -> dict[int, Proposal]:
        """The candidates that rerankers bring, by position."""
        found = (
            it.propose(self.view, self.like, self.unlike, self.allowed)
            for it in self.rerankers
            if it.propose
        )
        return {position: it for some in found for position, it in some.items()}

    def run(self) -> Result:
        if len(self.allowed) == 0:
            return Result([], self.view.settings, [])
        shortlist = self.shortlist()
        candidates, measured = self.measure(self.allowed if shortlist is None else shortlist)
        kept = measured.distances[0] < np.inf
        contents = self.view.snapshot.contents(candidates[kept])
        hits = self.hits(self.ranking(candidates[kept], measured.at(kept), contents))
        caveats = self.caveats(shortlist, measured)
        return Result(hits, self.view.settings, caveats, shortlist is not None)

    def shortlist(self) -> Indices | None:
        """The candidates, likeliest first, or `None` if every allowed image is one."""
        if self.shortlister is None:
            return None
        wanted, needed = [it.signatures for it in self.like], self.top + len(self.unlike)
        certain = [*_positions(self.like), *self.proposals]
        return self.shortlister.shortlist(wanted, self.allowed, needed, certain)

    def measure(self, candidates: Indices) -> tuple[Indices, Measured]:
        """A distance that can matter to neither the hits nor a reranker is left infinite."""
        pieces = Pieces(self.view, self.allowed)
        scorers = [it.scorer for it in [*self.like, *self.unlike]]
        depth = max([self.top, *(it.depth(self.view, len(candidates)) for it in self.rerankers)])
        if depth >= len(candidates):
            return candidates, Measured.join(list(pieces.each(candidates, partial(score, scorers))))
        candidates = pieces.likeliest_first(self.like[0].signatures, candidates)
        measured = score_top(scorers[0], pieces.each, candidates, depth)
        skipped = np.isin(candidates, list(self.proposals)) & (measured.distances[0] == np.inf)
        if skipped.any():
            late = Measured.join(list(pieces.each(candidates[skipped], partial(score, scorers))))
            for values, found in zip(measured, late, strict=True):
                values[:, skipped] = found
        return candidates, measured

    def ranking(self, positions: Indices, measured: Measured, contents: Array) -> Ranking:
        """Order by the first example, then let each reranker have its turn."""
        own = np.isin(positions, _positions(self.like))
        order = rank(measured.distances[0], np.where(own, -1, measured.gaps[0]), contents)
        ranking = Ranking(
            positions,
            measured,
            contents,
            own,
            len(self.like),
            self.like,
            self.unlike,
            self.proposals,
        ).in_order(order)
        for reranker in self.rerankers:
            ranking = ranking.in_order(reranker.reorder(self.view, ranking))
        return ranking

    def hits(self, ranking: Ranking) -> list[Hit]:
        """Each has its distance to the nearest wanted example. The unwanted ones are left out."""
        shown = np.flatnonzero(~np.isin(ranking.positions, _positions(self.unlike)))[: self.top]
        nearest = ranking.measured.distances[: ranking.wanted, shown].argmin(axis=0)
        distances, errors = (values[nearest, shown].tolist() for values in ranking.measured[:2])
        positions = ranking.positions[shown]
        verified = [
            at in self.proposals and self.proposals[at].verified for at in positions.tolist()
        ]
        images, places = self.view.snapshot.images(positions), self._places(positions, nearest)
        return list(map(Hit.of, images, distances, errors, verified, places))

    def _places(self, positions: Indices, nearest: Indices) -> list[Place | None]:
        """Where each image matched: as a reranker found, or else as its nearest example says."""
        places: dict[int, Place | None] = {}
        for row, example in enumerate(self.like):
            if example.locate and len(some := positions[nearest == row]):
                places.update(zip(some.tolist(), example.locate(some), strict=True))
        places |= {at: it.place for at, it in self.proposals.items() if it.place}
        return list(map(places.get, positions.tolist()))

    def caveats(self, shortlist: Indices | None, measured: Measured) -> list[str]:
        found = []
        if shortlist is not None:
            found.append(f"Only a shortlist of {len(shortlist):,} images was measured.")
        if estimated := np.count_nonzero(measured.errors):
            found.append(f"Too many tolerance classes: {estimated:,} distances are estimates.")
        if outdated := self.view.tables.outdated:
            found.append(
                f"An earlier version of Nearsight described {outdated:,} of the images; "
                "index the collection again to renew them."
            )
        keypoints = self.view.keypoints
        if keypoints and keypoints.missing and (count := np.sum(keypoints.ids[self.allowed] < 0)):
            found.append(
                f"{count:,} of the images could not be checked for this very thing, as they have "
                "no keypoints yet; indexing the collection again finds those."
            )
        return found + [it.caveat for it in self.rerankers if it.caveat]


def _positions(examples: Sequence[Example]) -> list[int]:
    return [it.position for it in examples if it.position is not None]
