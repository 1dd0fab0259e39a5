"""The evaluations that a collection keeps."""

from nearsight.errors import NearsightError
from nearsight.evaluate.plan import Plan, fingerprint
from nearsight.evaluate.report import Evaluation, Run
from nearsight.index_store import runs
from nearsight.index_store.collections import CollectionStore
from nearsight.loading.snapshot import Snapshot


def stored_runs(store: CollectionStore) -> list[Run]:
    with store.session() as session:
        rows = runs.listing(session)
    now = fingerprint(Snapshot.of(store)) if rows else ""
    plans = [Plan.from_json(row.plan) for row in rows]
    return [
        Run(row.run, row.started, plan, row.done, plan.fingerprint != now)
        for row, plan in zip(rows, plans, strict=True)
    ]


def find_run(store: CollectionStore, run: Run | str) -> Run:
    wanted = run.id if isinstance(run, Run) else run
    for found in stored_runs(store):
        if found.id == wanted:
            return found
    raise NearsightError(f'The collection has no evaluation "{wanted}".')


def load_evaluation(store: CollectionStore, run: Run | str) -> Evaluation:
    found = find_run(store, run)
    with store.session() as session:
        return Evaluation.of(found, runs.rankings(session, found.id))
