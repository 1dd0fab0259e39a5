"""Answer a request, or explain one of its hits, on a collection as it is now."""

import time
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from nearsight.engine.checks import checked_count
from nearsight.engine.settings import GEOMETRY, Settings
from nearsight.errors import NearsightError
from nearsight.explanation.base import Explanation
from nearsight.explanation.objects import ObjectExplanation
from nearsight.index.on_demand import is_being_described, open_view
from nearsight.index_store.collections import CollectionStore
from nearsight.loading.retry import retry_if_changed
from nearsight.loading.snapshot import Snapshot
from nearsight.loading.view import View
from nearsight.progress import Progress, Reporter, quiet
from nearsight.search.accounts import account_of
from nearsight.search.filters import passing
from nearsight.search.queries import Query, kind_of
from nearsight.search.queries.pictures import PICTURES
from nearsight.search.request import MOST_EXAMPLES, MOST_HITS, Request
from nearsight.search.rerankers.verdicts import best_verdict
from nearsight.search.results import Result
from nearsight.search.stages import Search
from nearsight.search.ways import for_search, resolve
from nearsight.search.weakness import judged


@retry_if_changed
def answer(store: CollectionStore, request: Request, progress: Reporter) -> Result:
    if not isinstance(request, Request):
        raise NearsightError("Give `answer` an ns.Request, or give a picture to `search`.")
    started, queries = time.perf_counter(), [*request.like, *request.unlike]
    kind, wanted = kind_of(queries), len(request.like)
    view = open_view(store, for_search(store, request.settings, queries), progress, at_once=True)
    examples, passed = kind.describe(view, queries), passing(view.snapshot, request.filters)
    allowed = passed[view.tables.ids[passed] >= 0] if view.tables.missing else passed
    result = Search(
        view, examples[:wanted], examples[wanted:], allowed, kind.shortlister(view), request.top
    ).run()
    caveats = [*result.caveats, *left_out(view, len(passed) - len(allowed))]
    positions = [it.position for it in examples[:wanted] if it.position is not None]
    own = {it.path for it in view.snapshot.images(positions)}
    result = judged(result, request.like, own)
    account = account_of(result, request.like, own)
    return replace(result, caveats=caveats, account=account, seconds=time.perf_counter() - started)


def left_out(view: View, count: int) -> list[str]:
    """The caveat for images that could not be described, if there are any."""
    what = "1 image was" if count == 1 else f"{count:,} images were"
    reason = "these settings need the original files, which are away or have changed"
    if count and is_being_described(view.snapshot.store, view.settings):
        reason = "the collection is still being described for these settings"
    return [f"{what} left out: {reason}."] if count else []


@retry_if_changed
def explain_hit(
    store: CollectionStore,
    like: Sequence[Query],
    other: Query,
    asked: Settings,
    example: int | None = None,
) -> Explanation:
    if kind_of([other]) is not PICTURES:
        raise NearsightError("The second image of an explanation must be a whole picture.")
    checked_count(len(like), "The number of examples", MOST_EXAMPLES)
    settings = for_search(store, asked, [*like, other])
    if example is not None and not (
        isinstance(example, int | np.integer) and example in range(len(like))
    ):
        raise NearsightError(f"The examples are numbered from 0 to {len(like) - 1}.")
    snapshot = Snapshot.of(store)
    verdict = (
        best_verdict(snapshot, like, other, example) if GEOMETRY in settings.rerankers else None
    )
    if verdict and verdict.objection and settings.by != "object":
        verdict = None  # The measure placed it.
    if verdict:
        example = verdict.example
    elif example is None:
        example = (
            _nearest(open_view(store, settings, quiet, at_once=True), like, other)
            if like[1:]
            else 0
        )
    why = kind_of(like).explain_example(snapshot, like, example, other, settings)
    if verdict:
        why = ObjectExplanation.around(why, verdict.alignment, verdict.objection)
    return replace(why, example=int(example))


def _nearest(view: View, like: Sequence[Query], other: Query) -> int:
    """Which example gives a hit its distance."""
    [image] = PICTURES.describe(view, [other])
    scorers = (it.scorer for it in kind_of(like).describe(view, like))
    distances = [it.distances(image.signatures, np.array([0]), np.inf)[0, 0] for it in scorers]
    return int(np.argmin(distances))


@retry_if_changed
def shortlist_recall(
    store: CollectionStore, asked: Settings, queries: int, top: int, progress: Reporter
) -> float:
    """Search for some of the collection's own images twice: as the settings say, and in full."""
    queries = checked_count(queries, "The number of queries", MOST_HITS)
    top = checked_count(top, "The number of results", MOST_HITS)
    view = open_view(store, replace(resolve(store, asked), rerank=""), progress)
    allowed, shortlister = view.tables.described, PICTURES.shortlister(view)
    if shortlister.length(len(allowed)) is None or len(allowed) < 2:
        return 1.0
    shares, sample = [], np.random.RandomState(0).choice(allowed, min(queries, len(allowed)), False)
    for image in view.snapshot.images(sample):
        like = PICTURES.describe(view, [image])
        searches = (Search(view, like, [], allowed, it, top + 1) for it in (shortlister, None))
        found, right = ({hit.path for hit in it.run().hits} - {image.path} for it in searches)
        shares.append(len(found & right) / len(right))
        progress(Progress("Searching in full", len(shares), len(sample)))
    return float(np.mean(shares))
