"""Compare: which settings rank a query's own category first most often."""

from datetime import datetime

import streamlit as st

import nearsight as ns
from nearsight.dashboard import address, frame, undoing, waiting
from nearsight.dashboard.charts import download
from nearsight.dashboard.presses import pressed
from nearsight.dashboard.screens.compare import planning, report
from nearsight.dashboard.text import counted, literal, plain_errors
from nearsight.files.csv_cells import to_csv


def describe(run: ns.Run) -> str:
    plan = run.plan
    facts = [
        f"{datetime.fromtimestamp(run.started):%d %b %Y, %H:%M:%S}",
        counted(len(plan.settings), "setting"),
        counted(plan.queries, "query", "queries"),
        *dict.fromkeys(name for it in plan.settings for name in it.rerankers),
        "unfinished" * (not run.finished),
        "out of date" * run.outdated,
        run.id[:6],  # Streamlit tells options apart by their text alone.
    ]
    return " · ".join(filter(None, facts))


@st.dialog("Delete this comparison?")
@plain_errors()
def delete(collection: ns.Collection, run: ns.Run) -> None:
    st.markdown(literal(describe(run)))
    if pressed("Delete this comparison", run.id, type="primary"):
        undoing.offer(collection.delete_run(run))
        address.change(run=None)
        st.rerun()


def choose_run(runs: dict[str, ns.Run], busy: bool) -> ns.Run | None:
    """The newest is shown unasked, but not under the progress of another."""
    chosen = address.choice("run", runs) or (None if busy else next(iter(runs)))
    st.selectbox(
        "Comparison",
        list(runs),
        index=None if chosen is None else 0,
        format_func=lambda it: describe(runs[it]),
        placeholder="Earlier comparisons",
        icon=":material/history:",
        label_visibility="collapsed",
        width=520,
        **address.bound("run", chosen),
    )
    return runs.get(chosen or "")


def show_run(collection: ns.Collection, runs: dict[str, ns.Run], busy: bool) -> None:
    with (bar := st.container(horizontal=True, vertical_alignment="center")):
        run = choose_run(runs, busy)
        if run is None or (busy and not run.finished):
            return
        if not (run.finished or run.outdated) and pressed("Go on with it", run.id, type="primary"):
            planning.resume(collection, run)
    evaluation, rows = waiting.answer(
        collection, run, "Loading", lambda _: (it := collection.evaluation(run.id), it.table)
    )
    with bar:
        if rows:
            download(
                "Table",
                "leaderboard.csv",
                lambda: to_csv(list(rows[0]), (list(row.values()) for row in rows)),
                "tertiary",
            )
        download("By category", "comparison.csv", evaluation.to_csv, "tertiary")
        download("JSON", "comparison.json", evaluation.to_json, "tertiary")
        if pressed("Delete", run.id, icon=":material/delete:", type="tertiary", disabled=busy):
            delete(collection, run)
    report.show(collection, evaluation)


collection = frame.collection()
labelled = sum(count for name, count in collection.categories().items() if name and count > 1)
key = collection, "comparing"
with plain_errors():
    if ended := waiting.collect(key, "Comparing"):
        address.change(run=ended)
busy = waiting.running(key)
runs = {run.id: run for run in collection.runs()}
if not labelled and not runs:
    advice = (
        "Measures are scored by how well they find pictures of the same category. Tick some "
        "pictures in the gallery and give them one, or import a labels file in Collections."
    )
    raise frame.next_step(
        "Give some pictures a category first", advice, "Open the gallery", "search"
    )
if not busy:
    planner = st.expander(
        "New comparison",
        not runs,
        icon=":material/add:",
        key=f"planner-{len(runs)}",
        on_change="rerun",
    )
    if planner.open:
        with planner, plain_errors():
            st.caption("See which measure is best at finding each picture's own category.")
            planning.form(collection, labelled)
if runs:
    show_run(collection, runs, busy)
if (summary := frame.chosen()) and summary.note:
    st.caption(literal(summary.note))
