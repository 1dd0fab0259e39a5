"""Compare: which settings rank a query's own category first most often."""

from datetime import datetime

import streamlit as st

import nearsight as ns
from nearsight.dashboard import address, frame, waiting
from nearsight.dashboard.charts import download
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
    ]
    return " · ".join(filter(None, facts))


def show_run(collection: ns.Collection, runs: dict[str, ns.Run], busy: bool) -> None:
    run = runs.get(address.text("run") or "") or next(iter(runs.values()))
    bar = st.container(horizontal=True, vertical_alignment="center")
    bar.selectbox(
        "Comparison",
        list(runs),
        format_func=lambda it: describe(runs[it]),
        icon=":material/history:",
        label_visibility="collapsed",
        width=440,
        **address.bound("run", run.id),
    )
    if not run.finished and bar.button("Go on with it", type="primary", disabled=busy):
        planning.start(collection, lambda report: collection.resume_run(run, progress=report))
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
        with st.popover("Delete", icon=":material/delete:", type="tertiary"):
            if st.button("Delete this comparison", disabled=busy):
                collection.delete_run(run.id)
                st.rerun()
    if evaluation.results:
        report.show(collection, evaluation)


collection = frame.collection()
labelled = sum(count for name, count in collection.categories().items() if name and count > 1)
key = collection, "comparing"
with plain_errors():
    if finished := waiting.collect(key, "Comparing"):
        address.change(run=finished.run.id)
busy = waiting.running(key)
runs = {run.id: run for run in collection.runs() if run.finished or not busy}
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
