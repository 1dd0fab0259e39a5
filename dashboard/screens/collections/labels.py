"""Categories and fields from a spreadsheet."""

import streamlit as st

import nearsight as ns
from nearsight.dashboard import undoing
from nearsight.dashboard.charts import download
from nearsight.dashboard.components import fields
from nearsight.dashboard.presses import key_for, pressed
from nearsight.dashboard.text import counted, literal, plain_errors

TYPES = ["csv", "tsv", "txt", "xlsx"]
COLUMNS = (
    "One column, `path`, `filename`, `file` or `image`, names the picture. "
    "`category` gives its category, and any other becomes a field."
)


def _apply(collection: ns.Collection, file: str | bytes) -> None:
    labels = collection.import_labels(file)
    undoing.offer(labels.trash_item)
    st.session_state.labelled = collection, collection.revision, labels
    st.rerun()  # What is above was drawn before.


def outcome(collection: ns.Collection) -> None:
    """Say what the last file did, if the collection is still as that left it."""
    *state, labels = st.session_state.get("labelled", [None])
    if state != [collection, collection.revision]:
        return
    told = [f"{counted(len(labels.paths), 'picture')} labelled."]
    if labels.fields:
        given = ", ".join(f"{name} ({count:,})" for name, count in labels.fields.items())
        told.append(f"Fields filled in: {given}.")
    st.success(literal(" ".join(told)), icon=":material/check_circle:")


@plain_errors()
def offer(collection: ns.Collection, file: str) -> None:
    with st.container(border=True, horizontal=True, vertical_alignment="center"):
        st.markdown(literal(f"Found a labels file: {file}"), width="stretch")
        if pressed("Use it", file, type="primary"):
            _apply(collection, file)


def show(collection: ns.Collection) -> None:
    with st.form(key_for("labels"), clear_on_submit=True, border=False):
        file = st.file_uploader("A labels file or a catalogue, as CSV or Excel", TYPES)
        st.caption(COLUMNS)
        applying = st.form_submit_button("Apply it")
    with plain_errors():
        if applying and file:
            _apply(collection, file.getvalue())
    outcome(collection)
    with st.container(horizontal=True, vertical_alignment="center"):
        place = st.container(width="content")
        gps = st.checkbox("With GPS columns", key=key_for("labels-gps"))
    with place:
        download("Export labels", "labels.csv", lambda: collection.labels_csv(gps=gps))


def list_fields(collection: ns.Collection) -> None:
    rows = [
        {
            "Field": fields.title(it.name),
            "Holds": {"text": "Text", "number": "Numbers", "date": "Dates"}[it.kind],
            "Pictures": it.count,
            "From": "" if it.low is None else fields.shown(it.low),
            "To": "" if it.high is None else fields.shown(it.high),
        }
        for it in fields.offered(collection).values()
    ]
    st.dataframe(rows, hide_index=True)
