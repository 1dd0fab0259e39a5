"""Search: shortlist, measure, rank."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from engine.arrays import Array, Floats, Indices
from engine.measures.batch import Batch
from engine.retrieval import diffusion
from engine.retrieval.feedback import combine
from engine.retrieval.ranking import Scores, rank, score
from nearsight.progress import Progress
from nearsight.searching.neighbours import graph_among
from nearsight.searching.query import Example, example
from nearsight.searching.results import Hit, Result
from nearsight.searching.view import EXACT_UP_TO, View

MOST_HITS, MOST_EXAMPLES = 100_000, 200
_DIFFUSED = 200  # In a large collection or a category, diffusion re-orders this many results.


@dataclass(frozen=True)
class Ask:
    like: Sequence[Example]
    unlike: Sequence[Example]
    top: int
    category: str | None
    diffuse: bool


def candidates(view: View, sketches: Floats, allowed: Indices, least: int = 1) -> Indices | None:
    """The shortlist for some sketches, at `least` so long, or `None` if all are to be measured."""
    length = view.shortlist_length(len(allowed))
    if length is None:
        return None
    return np.unique(np.concatenate(view.nearest_sketches(sketches, max(length, least), allowed)))


def ordered(
    view: View, positions: Indices, keys: Floats, gaps: Floats, contents: Array, diffuse: bool
) -> Indices:
    """The one ranking that both search and evaluation use, as places in `positions`."""
    order = rank(keys, gaps, contents)
    if not diffuse or len(order) < 3:
        return order
    whole = len(order) == len(view.snapshot) <= EXACT_UP_TO
    head = order if whole else order[:_DIFFUSED]
    members = np.sort(head)
    places = np.searchsorted(members, head)
    spread = diffusion.diffuse(graph_among(view, positions[members]), places)[places]
    spread[(keys[head] == 0) & (gaps[head] <= 0)] = -np.inf  # Exact copies stay first.
    return np.concatenate([head[np.argsort(spread, kind="stable")], order[len(head) :]])


def search(view: View, ask: Ask) -> Result:
    snapshot, examples, caveats = view.snapshot, [*ask.like, *ask.unlike], []
    queries = [Batch.of([example.signature], view.settings) for example in examples]
    own = [example.position for example in ask.like if example.position is not None]
    allowed = positions = snapshot.in_category(ask.category)
    if len(allowed) == 0:
        return Result([], view.settings, [])
    sketches = np.vstack([query.sketches for query in queries[: len(ask.like)]])
    if (shortlist := candidates(view, sketches, allowed, ask.top)) is not None:
        positions = np.union1d(shortlist, allowed[np.isin(allowed, own)])
        caveats.append(f"Only a shortlist of {len(positions):,} images was measured.")
    top = ask.top if len(queries) == 1 and not ask.diffuse else None
    scores = Scores(*np.stack([score(it, view.pieces(positions), top) for it in queries], axis=1))
    measured = scores.distances[0] < np.inf
    positions, scores = positions[measured], Scores(*(values[:, measured] for values in scores))
    if estimated := np.count_nonzero(scores.errors):
        caveats.append(f"Too many tolerance classes: {estimated:,} distances are estimates.")
    if ask.diffuse:
        caveats.append("Diffusion set the order, so the distances do not rise in step with it.")
    liked = len(ask.like)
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
    if view.shortlist_length(size) is None or size < 2:
        return 1.0
    shares, everything = [], np.arange(size)
    sample = np.random.RandomState(0).choice(size, min(queries, size), replace=False)
    for image in view.snapshot.images(sample):
        like = example(view, image)
        found = {hit.path for hit in search(view, Ask([like], [], top + 1, None, False)).hits}
        scores = score(Batch.of([like.signature], view.settings), view.pieces(everything), top + 1)
        order = rank(scores.distances, scores.gaps, view.snapshot.contents(everything))
        right = set(view.snapshot.column("path", order[order != like.position][:top]))
        shares.append(len(found & right) / len(right))
        view.progress(Progress("Searching in full", len(shares), len(sample)))
    return float(np.mean(shares))
