"""Compare: which settings rank a query's own category first most often."""

import streamlit as st

import nearsight as ns
from nearsight.dashboard import address, frame, undoing, waiting
from nearsight.dashboard.charts import download
from nearsight.dashboard.presses import pressed
from nearsight.dashboard.screens.compare import planning, report
from nearsight.dashboard.screens.compare.place import open_run
from nearsight.dashboard.screens.compare.runs import describe, described
from nearsight.dashboard.text import literal, plain_errors
from nearsight.files.csv_cells import to_csv


@st.dialog("Delete this comparison?")
@plain_errors()
def delete(collection: ns.Collection, run: ns.Run) -> None:
    st.markdown(literal(describe(run)))
    if pressed("Delete this comparison", run.id, type="primary"):
        undoing.offer(collection.delete_run(run))
        open_run(None)
        st.rerun()


def choose_run(runs: dict[str, ns.Run], busy: bool) -> ns.Run | None:
    """The newest is shown unasked, but not under the progress of another.

    It then joins the address, so that Back finds it even if there is a newer one by then.
    """
    chosen = address.choice("run", runs)
    if chosen is None and not busy:
        address.change(run=(chosen := next(iter(runs))))
    st.selectbox(
        "Comparison",
        list(runs),
        index=None if chosen is None else 0,
        format_func=described(runs.values()).__getitem__,
        placeholder="Earlier comparisons",
        icon=":material/history:",
        label_visibility="collapsed",
        width=720,
        **address.bound("run", chosen, write=open_run),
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
        open_run(ended)
busy = waiting.running(key)
runs = {run.id: run for run in collection.runs()}
if not labelled and not runs:
    advice = (
        "Each way to search is scored by how well it finds pictures of the same category. Tick "
        "some in the gallery and give them one, or import a labels file in Collections."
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
            st.caption("See which way to search is best at finding each picture's own category.")
            planning.form(collection, labelled)
if runs:
    show_run(collection, runs, busy)
if (summary := frame.chosen()) and summary.note:
    st.caption(literal(summary.note))
