"""Rank the whole collection for each query, with the work spread over threads or a cluster."""

import time
from collections.abc import Iterator
from functools import partial
from itertools import groupby
from typing import NamedTuple

import numpy as np

from nearsight.engine.arrays import Floats, Indices
from nearsight.engine.batch import Batch
from nearsight.engine.shortlist.sketches import sketch_gaps
from nearsight.loading.view import EXACT_UP_TO, View
from nearsight.search.candidates import Shortlister
from nearsight.search.stages import ordered
from nearsight.workers import Task, Workers

# Queries in one task. A cluster gets more, so that the signatures that travel are worth it.
_LOCAL_BLOCK, _REMOTE_BLOCK = 4, 32


class Ranking(NamedTuple):
    """`order` holds every other image's position. `seconds` is one core's time for all of them."""

    query: int
    order: Indices
    seconds: float
    exact: bool


class _Measured(NamedTuple):
    values: Floats  # (queries, chosen, distance or error or gap)
    seconds_a_pair: float


class _Block(NamedTuple):
    start: int
    queries: Indices
    positions: Indices


def _measure(queries: Batch, batch: Batch, chosen: Indices, needed: list[Indices]) -> _Measured:
    """The task: each query's distance to the `needed` places of `chosen`, and its gap to all."""
    values, sketches = np.zeros((len(queries), len(chosen), 3)), batch.sketches(chosen)
    for row, sketch in enumerate(queries.sketches(np.arange(len(queries)))):
        values[row, :, 2] = sketch_gaps(sketches, sketch)
    batch.distances(queries[0], chosen[:0])  # Loading the kernel is no part of a query's time.
    started = time.thread_time()
    for row, places in enumerate(needed):
        values[row, places, :2] = batch.distances(queries[row], chosen[places])
    pairs = sum(map(len, needed))
    return _Measured(values, (time.thread_time() - started) / pairs if pairs else np.nan)


class Ranker:
    """In a small collection, a pair of queries is measured once: by the earlier of the two."""

    def __init__(self, view: View, queries: Indices, diffuse: bool) -> None:
        self.view, self.queries, self.diffuse = view, queries, diffuse
        size = len(view.snapshot)
        self.everything = np.arange(size)
        self.contents = np.argsort(np.argsort(view.snapshot.contents(self.everything)))
        self.shortlister = Shortlister.of(view)
        self.shortlisted = self.shortlister.length(size) is not None
        self.turns = np.full(size, size)  # When each image is the query.
        self.mirror = np.empty((0, 0, 2))
        if len(queries) <= EXACT_UP_TO and not self.shortlisted and view.settings.method.symmetric:
            self.turns[queries] = np.arange(len(queries))
            self.mirror = np.empty((len(queries), len(queries), 2))

    def _tasks(self, remote: bool) -> Iterator[Task[_Block, _Measured]]:
        step = 1 if self.shortlisted else _REMOTE_BLOCK if remote else _LOCAL_BLOCK
        for start in range(0, len(self.queries), step):
            queries = self.queries[start : start + step]
            asked = self.view.load(queries)
            shortlist = self.shortlister.shortlist(asked, self.everything)
            positions = self.everything if shortlist is None else np.union1d(shortlist, queries)
            block, done = _Block(start, queries, positions), 0
            for batch, chosen in self.view.pieces(positions):
                turns, done = self.turns[positions[done : done + len(chosen)]], done + len(chosen)
                needed = [np.flatnonzero(turns >= start + row) for row in range(len(queries))]
                yield block, partial(_measure, asked, batch, chosen, needed)

    def run(self, workers: Workers) -> Iterator[Ranking]:
        for _, group in groupby(
            workers.run(self._tasks(workers.remote)), lambda done: done[0].start
        ):
            blocks, pieces = zip(*group, strict=True)
            start, queries, positions = blocks[0]
            values = np.concatenate([piece.values for piece in pieces], axis=1)
            seconds = float(np.nanmean([piece.seconds_a_pair for piece in pieces])) * len(positions)
            for turn, (query, row) in enumerate(zip(queries, values, strict=True), start):
                if len(self.mirror):
                    self.mirror[turn] = row[self.queries, :2]
                    row[self.queries[:turn], :2] = self.mirror[:turn, turn]
                exact = not (self.shortlisted or self.diffuse or row[:, 1].any())
                yield Ranking(int(query), self._order(query, positions, row), seconds, exact)

    def _order(self, query: int, positions: Indices, row: Floats) -> Indices:
        gaps, contents = np.where(positions == query, -1, row[:, 2]), self.contents[positions]
        order = positions[ordered(self.view, positions, row[:, 0], gaps, contents, self.diffuse)]
        if self.shortlisted:  # The rest follow in the order of the FAISS index.
            asked, everything = self.view.load(np.array([query])), self.everything
            [rest] = self.shortlister.nearest(asked, np.arange(1), len(everything), everything)
            order = np.concatenate([order, rest[~np.isin(rest, positions)]])
        return np.asarray(order[order != query])
