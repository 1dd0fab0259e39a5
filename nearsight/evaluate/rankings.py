"""Rank all the images for each query, by the stages of a search, on threads or a cluster."""

import time
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import groupby
from typing import NamedTuple

import numpy as np

from nearsight.engine.arrays import Floats, Indices
from nearsight.engine.batch import Batch
from nearsight.engine.ranking import Measured, Scorer
from nearsight.loading.pieces import Pieces
from nearsight.loading.view import EXACT_UP_TO, View
from nearsight.search.queries import Query, kind_of
from nearsight.search.stages import Search
from nearsight.workers import Task, Workers

# Queries in one task. A cluster gets more, so that the signatures that travel are worth it.
_LOCAL_BLOCK, _REMOTE_BLOCK = 4, 32


class QueryRanking(NamedTuple):
    """`order` holds every other image's position. `seconds` is one core's time for all of them."""

    query: int
    order: Indices
    seconds: float
    exact: bool


class _Piece(NamedTuple):
    values: Floats  # (queries, chosen, distance or error or gap)
    seconds_a_pair: float


class _Block(NamedTuple):
    start: int
    searches: list[Search]
    candidates: Indices


def _measure(
    scorers: Sequence[Scorer], batch: Batch, chosen: Indices, needed: list[Indices]
) -> _Piece:
    """The task: each query's distance to the `needed` places of `chosen`, and its gap to all."""
    values, sketches = np.zeros((len(scorers), len(chosen), 3)), batch.sketches(chosen)
    for row, scorer in enumerate(scorers):
        values[row, :, 2] = scorer.gaps(sketches)
    scorers[0].distances(batch, chosen[:0], np.inf)  # Loading a kernel is no part of the time.
    started = time.thread_time()
    for row, (scorer, places) in enumerate(zip(scorers, needed, strict=True)):
        values[row, places, :2] = scorer.distances(batch, chosen[places], np.inf)
    pairs = sum(map(len, needed))
    return _Piece(values, (time.thread_time() - started) / pairs if pairs else np.nan)


class Ranker:
    """Ranks the `allowed` images for the `queries`, which are given by their own positions.

    In a small collection, a pair of queries is measured once: by the earlier of the two.
    """

    def __init__(self, view: View, queries: dict[int, Query], allowed: Indices) -> None:
        self.view, self.allowed, size = view, allowed, len(view.snapshot)
        self.queries, self.own = list(queries.values()), np.array(list(queries), np.int64)
        self.kind = kind_of(self.queries)
        self.contents = np.argsort(np.argsort(view.snapshot.contents(np.arange(size))))
        self.shortlister = self.kind.shortlister(view)
        self.shortlisted = self.shortlister.length(len(allowed)) is not None
        self.turns = np.full(size, size)  # When each image is the query.
        self.mirror = np.empty((0, 0, 2))
        symmetric = self.kind.symmetric and view.settings.method.symmetric
        symmetric &= bool(np.isin(self.own, allowed).all())
        if len(queries) <= EXACT_UP_TO and not self.shortlisted and symmetric:
            self.turns[self.own] = np.arange(len(queries))
            self.mirror = np.empty((len(queries), len(queries), 2))

    def _tasks(self, remote: bool) -> Iterator[Task[_Block, _Piece]]:
        step = 1 if self.shortlisted else _REMOTE_BLOCK if remote else _LOCAL_BLOCK
        pieces = Pieces(self.view)
        for start in range(0, len(self.queries), step):
            examples = self.kind.describe(self.view, self.queries[start : start + step])
            searches = [
                Search(self.view, [it], [], self.allowed, self.shortlister) for it in examples
            ]
            shortlist, scorers = searches[0].shortlist(), [it.scorer for it in examples]
            candidates = self.allowed if shortlist is None else np.sort(shortlist)
            block, done = _Block(start, searches, candidates), 0
            for batch, chosen in pieces.batches(candidates):
                turns, done = self.turns[candidates[done : done + len(chosen)]], done + len(chosen)
                needed = [np.flatnonzero(turns >= start + row) for row in range(len(searches))]
                yield block, partial(_measure, scorers, batch, chosen, needed)

    def run(self, workers: Workers) -> Iterator[QueryRanking]:
        places = np.searchsorted(self.allowed, self.own)
        for _, group in groupby(workers.run(self._tasks(workers.remote)), lambda it: it[0].start):
            blocks, pieces = zip(*group, strict=True)
            start, searches, candidates = blocks[0]
            values = np.concatenate([piece.values for piece in pieces], axis=1)
            seconds = float(np.nanmean([it.seconds_a_pair for it in pieces])) * len(candidates)
            for turn, (search, row) in enumerate(zip(searches, values, strict=True), start):
                if len(self.mirror):
                    self.mirror[turn] = row[places, :2]
                    row[places[:turn], :2] = self.mirror[:turn, turn]
                query, measured = int(self.own[turn]), Measured(*row.T[:, None])
                order = self._order(search, candidates, measured)
                exact = not search.caveats(candidates if self.shortlisted else None, measured)
                yield QueryRanking(query, order[order != query], seconds, exact)

    def _order(self, search: Search, candidates: Indices, measured: Measured) -> Indices:
        order = search.ranking(candidates, measured, self.contents[candidates]).positions
        if not self.shortlisted:
            return order
        keys = self.shortlister.keys_of([search.like[0].signatures])[:1]
        [rest] = self.shortlister.nearest(keys, len(self.allowed), self.allowed)
        return np.concatenate([order, rest[~np.isin(rest, candidates)]])  # In FAISS's order.
