"""The folders on the server that a collection reads."""

import streamlit as st

import nearsight as ns
from nearsight.dashboard import dialogs, indexing, undoing
from nearsight.dashboard.presses import key_for, pressed


@dialogs.dialog("Where is this folder now?")
def _relocate(collection: ns.Collection, source: str) -> None:
    st.text(source)
    with st.form(key_for("relocate", source), border=False):
        place, within = st.text_input("Its new path").strip(), indexing.roots()
        st.caption("Its pictures keep their categories, and nothing is computed twice.")
        if st.form_submit_button("Look there", type="primary") and place:
            indexing.start(
                collection, lambda it, report: it.relocate_source(source, place, within, report)
            )
            dialogs.close()


@dialogs.dialog("Drop this folder?")
def _drop(collection: ns.Collection, source: str) -> None:
    st.text(source)
    st.write("Its pictures leave the collection, and rescans pass over it. Its files stay.")
    if pressed("Drop it", source, type="primary"):
        undoing.offer(collection.drop_source(source))
        dialogs.close()


def show(collection: ns.Collection) -> None:
    if not (sources := collection.sources()):
        st.caption("It reads no folder. Nearsight keeps its own copies of uploaded pictures.")
    for source in sources:
        with st.container(border=True, horizontal=True, vertical_alignment="center"):
            st.text(source, width="stretch")
            if indexing.roots() != [] and pressed("It has moved", source):
                _relocate(collection, source)
            if pressed("Drop", source):
                _drop(collection, source)
    if patterns := collection.exclusions:
        st.caption("Files and folders that match these patterns are left out:")
        st.code("\n".join(patterns), language=None)
