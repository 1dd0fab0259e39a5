"""Search: shortlist, measure, rank."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from nearsight.engine.arrays import Array, Floats, Indices
from nearsight.engine.batch import Batch
from nearsight.engine.ranking import Measured, rank, score, score_top
from nearsight.engine.rerank import diffusion
from nearsight.engine.rerank.feedback import combine
from nearsight.loading.view import EXACT_UP_TO, View
from nearsight.progress import Progress
from nearsight.search.candidates import Shortlister, caveat
from nearsight.search.neighbours import graph_among
from nearsight.search.query import Example, example
from nearsight.search.results import Hit, Result

MOST_HITS, MOST_EXAMPLES = 100_000, 200
_DIFFUSED = 200  # In a large collection or a category, diffusion re-orders this many results.


@dataclass(frozen=True)
class Ask:
    like: Sequence[Example]
    unlike: Sequence[Example]
    top: int
    category: str | None
    diffuse: bool


def _is_whole(view: View, count: int) -> bool:
    """Whether diffusion takes in every image."""
    return count == len(view.snapshot) <= EXACT_UP_TO


def ordered(
    view: View, positions: Indices, keys: Floats, gaps: Floats, contents: Array, diffuse: bool
) -> Indices:
    """The one ranking that both search and evaluation use, as places in `positions`."""
    order = rank(keys, gaps, contents)
    if not diffuse or len(order) < 3:
        return order
    head = order if _is_whole(view, len(order)) else order[:_DIFFUSED]
    members = np.sort(positions[head])
    places = np.searchsorted(members, positions[head])
    spread = diffusion.diffuse(graph_among(view, members), places)[places]
    spread[(keys[head] == 0) & (gaps[head] <= 0)] = -np.inf  # Exact copies stay first.
    return np.concatenate([head[np.argsort(spread, kind="stable")], order[len(head) :]])


def search(view: View, ask: Ask, in_full: bool = False) -> Result:
    """With `in_full`, no shortlist is used whatever the settings."""
    snapshot, liked, caveats = view.snapshot, len(ask.like), []
    signatures = [example.signature for example in [*ask.like, *ask.unlike]]
    queries = Batch.of(signatures, view.settings)
    allowed = positions = snapshot.in_category(ask.category)
    if len(allowed) == 0:
        return Result([], view.settings, [])
    own = [example.position for example in ask.like if example.position is not None]
    wanted = Batch.of(signatures[:liked], view.settings) if ask.unlike else queries
    needed = ask.top + len(ask.unlike)
    shortlist = None if in_full else Shortlister.of(view).shortlist(wanted, allowed, needed, own)
    if shortlist is not None:
        positions, caveats = shortlist, [caveat(shortlist)]
    if len(queries) > 1 or (ask.diffuse and _is_whole(view, len(positions))):
        scores = Measured.join(list(view.each(positions, partial(score, queries))))
    else:
        top = max(ask.top, _DIFFUSED) if ask.diffuse else ask.top
        positions = view.likeliest_first(queries, positions)
        scores = score_top(partial(score, queries), view.each, positions, top)
    estimated = np.count_nonzero(scores.errors)
    measured = scores.distances[0] < np.inf
    positions, scores = positions[measured], Measured(*(values[:, measured] for values in scores))
    if estimated:
        caveats.append(f"Too many tolerance classes: {estimated:,} distances are estimates.")
    if ask.diffuse:
        caveats.append("Diffusion set the order, so the distances do not rise in step with it.")
    keys, gaps = (
        combine(values[:liked], values[liked:]) for values in (scores.distances, scores.gaps)
    )
    gaps = np.where(np.isin(positions, own), -1, gaps)
    order = ordered(view, positions, keys, gaps, snapshot.contents(positions), ask.diffuse)
    unwanted = [example.position for example in ask.unlike if example.position is not None]
    order = order[~np.isin(positions[order], unwanted)][: ask.top]
    nearest = scores.distances[:liked, order].argmin(axis=0)
    distances, errors = (values[nearest, order].tolist() for values in scores[:2])
    hits = list(map(Hit.of, snapshot.images(positions[order]), distances, errors))
    return Result(hits, view.settings, caveats, shortlist is not None)


def shortlist_recall(view: View, queries: int, top: int) -> float:
    """Search for some of the collection's own images twice: as the view says, and in full."""
    size = len(view.snapshot)
    if Shortlister.of(view).length(size) is None or size < 2:
        return 1.0
    shares = []
    sample = np.random.RandomState(0).choice(size, min(queries, size), replace=False)
    for image in view.snapshot.images(sample):
        ask = Ask([example(view, image)], [], top + 1, None, False)
        found, right = (
            {hit.path for hit in search(view, ask, in_full).hits} - {image.path}
            for in_full in (False, True)
        )
        shares.append(len(found & right) / len(right))
        view.progress(Progress("Searching in full", len(shares), len(sample)))
    return float(np.mean(shares))
