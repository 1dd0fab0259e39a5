"""Run an evaluation, or go on with an unfinished one, storing rankings as they come."""

import hashlib
import time
import uuid
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import reduce

import numpy as np

from nearsight.engine.arrays import Indices
from nearsight.engine.checks import checked_count
from nearsight.engine.pipeline import reading
from nearsight.engine.settings import ResolvedSettings, Settings
from nearsight.engine.threads import THREADS
from nearsight.errors import NearsightError
from nearsight.evaluate.plan import MOST_SETTINGS, Boxes, Plan, Selection, fingerprint
from nearsight.evaluate.rankings import Ranker
from nearsight.evaluate.report import NEAREST_KEPT, Evaluation, Run
from nearsight.evaluate.stored import find_run, load_evaluation, stored_runs
from nearsight.index.on_demand import open_view
from nearsight.index_store import runs
from nearsight.index_store.collections import CollectionStore
from nearsight.index_store.runs import RankingRow
from nearsight.loading.retry import retry_if_changed
from nearsight.loading.snapshot import Snapshot
from nearsight.loading.view import View
from nearsight.progress import Progress, Reporter, quiet
from nearsight.search.queries import Box, Query
from nearsight.search.ways import resolve
from nearsight.workers import LOCAL, Workers

_BATCH_SECONDS = 2.0


@dataclass(frozen=True)
class _Work:
    """A plan, with what is needed to carry it out. `queries` are by their own positions."""

    plan: Plan
    views: list[View]
    ranked: Indices
    queries: dict[int, Query]


def distinct_settings(
    store: CollectionStore, asked: Sequence[Settings], boxes: Boxes = ()
) -> tuple[ResolvedSettings, ...]:
    queries = [Box(*it) for it in boxes[:1]]
    return tuple(dict.fromkeys(resolve(store, it, queries) for it in asked))


def _prepare(
    store: CollectionStore,
    settings: Sequence[ResolvedSettings],
    selection: Selection,
    workers: Workers,
    progress: Reporter,
) -> _Work:
    checked_count(len(settings), "The number of combinations", MOST_SETTINGS)
    snapshot = Snapshot.of(store)
    bounds = {snapshot.position(path): box for path, box in selection.boxes}
    wanted, _ = selection.apply(snapshot, np.arange(len(snapshot)))  # Refused before long work.
    views = [open_view(store, each, progress, workers) for each in settings]
    if any(view.snapshot.revision != snapshot.revision for view in views):
        raise NearsightError("The collection is changing; evaluate it when indexing has ended.")
    usable = reduce(np.intersect1d, (view.tables.described for view in views))
    if len(usable) < 2:
        raise NearsightError("These settings need the original files; reconnect their folder.")
    ranked, chosen = selection.apply(snapshot, usable)
    queries: dict[int, Query] = {
        at: Box(image, bounds[at]) if bounds else image
        for at, image in zip(chosen.tolist(), snapshot.images(chosen), strict=True)
    }
    tests = selection.where, selection.query_where
    scales = repr([reading(it).scales for it in settings]).encode()
    stamp = hashlib.sha256(ranked.tobytes() + chosen.tobytes() + scales).hexdigest()[:32]
    sizes, left_out = (len(chosen), len(ranked)), len(wanted) - len(ranked)
    plan = Plan(
        tuple(settings), *sizes, fingerprint(snapshot), left_out, selection.boxes, *tests, stamp
    )
    return _Work(plan, views, ranked, queries)


@retry_if_changed
def evaluate(
    store: CollectionStore,
    asked: Sequence[Settings],
    selection: Selection,
    workers: Workers,
    progress: Reporter,
    on_start: Callable[[Run], object] | None,
) -> Evaluation:
    work = _prepare(
        store, distinct_settings(store, asked, selection.boxes), selection, workers, progress
    )
    unfinished = (it.id for it in stored_runs(store) if it.plan == work.plan and not it.finished)
    run_id = next(unfinished, uuid.uuid4().hex[:12])
    with store.session(write=True) as session:
        runs.begin(session, run_id, work.plan.to_json())
    if on_start:
        on_start(find_run(store, run_id))
    return _carry_out(store, run_id, work, workers, progress)


@retry_if_changed
def resume(
    store: CollectionStore, run: Run | str, workers: Workers, progress: Reporter
) -> Evaluation:
    found = find_run(store, run)
    if found.finished:
        return load_evaluation(store, found)
    plan = found.plan
    if not found.outdated:
        work = _prepare(store, plan.settings, plan.selection, workers, progress)
        if work.plan == plan:
            return _carry_out(store, found.id, work, workers, progress)
    raise NearsightError(
        "The pictures, their labels or the probes have changed since this comparison began, "
        "so it cannot go on; start a new one."
    )


def _carry_out(
    store: CollectionStore, run_id: str, work: _Work, workers: Workers, progress: Reporter
) -> Evaluation:
    with store.session() as session:
        finished = {(row.setting, row.query) for row in runs.rankings(session, run_id)}
    snapshot, total = work.views[0].snapshot, len(work.queries) * len(work.views)
    (names, codes), positions = snapshot.categories, np.array(list(work.queries))
    paths = dict(zip(work.queries, snapshot.column("path", positions), strict=True))
    batch: list[RankingRow] = []
    done, due = len(finished), time.monotonic() + _BATCH_SECONDS

    def commit() -> None:
        rows, batch[:] = batch[:], []
        with store.session(write=True) as session:
            runs.add(session, run_id, rows)

    try:
        for setting, view in enumerate(work.views):
            left = {
                at: it for at, it in work.queries.items() if (setting, paths[at]) not in finished
            }
            for query, order, seconds, exact in Ranker(view, left, work.ranked).run(workers):
                ranks = (np.flatnonzero(codes[order] == codes[query]) + 1).tolist()
                nearest = [names[code] for code in codes[order[:NEAREST_KEPT]]]
                category = names[codes[query]]
                batch.append(
                    RankingRow(setting, paths[query], category, ranks, nearest, seconds, exact)
                )
                if time.monotonic() > due:
                    commit()
                    due = time.monotonic() + _BATCH_SECONDS
                progress(Progress("Evaluating", done := done + 1, total))
    finally:
        commit()
    return load_evaluation(store, run_id)


@retry_if_changed
def estimate_seconds(
    store: CollectionStore, asked: Sequence[Settings], selection: Selection
) -> float:
    """Time two queries under each of the settings, and scale up. Rerankers are not counted."""
    total = 0.0
    for each in distinct_settings(store, [it.changed(rerank="") for it in asked]):
        work = _prepare(store, [each], replace(selection, count=2), LOCAL, quiet)
        [view] = work.views
        queries = len(selection.apply(view.snapshot, view.tables.described)[1])
        ranker = Ranker(view, work.queries, work.ranked)
        seconds = np.mean([ranking.seconds for ranking in ranker.run(LOCAL)])
        mirrored = queries / len(work.ranked) / 2 if len(ranker.mirror) else 0
        total += float(seconds) * queries * (1 - mirrored) / THREADS
    return total
