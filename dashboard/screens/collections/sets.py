"""A collection's named sets."""

import streamlit as st

import nearsight as ns
from nearsight.dashboard import address, dialogs, undoing
from nearsight.dashboard.components.grid import page_of
from nearsight.dashboard.presses import key_for, pressed
from nearsight.dashboard.text import counted, literal

_PAGE = 20


@dialogs.dialog("Rename this set")
def _rename(collection: ns.Collection, name: str) -> None:
    with st.form(key_for("rename-set", name), border=False):
        new = st.text_input("New name", name)
        st.caption("If another set has that name, the two become one.")
        if st.form_submit_button("Save", type="primary"):
            undoing.offer(collection.rename_set(name, new))
            dialogs.close()


def show(collection: ns.Collection) -> None:
    sets = list(collection.sets().items())
    st.caption("To make a set or add to one, tick pictures anywhere and press **Keep in a set**.")
    rows = st.container()
    for name, count in sets[page_of(len(sets), _PAGE, "sets")]:
        with rows.container(border=True, horizontal=True, vertical_alignment="center"):
            told = f"**{literal(name)}** &nbsp;:gray[{counted(count, 'picture')}]"
            st.markdown(told, width="stretch")
            if pressed("Show", name):
                address.visit("search", where=str(ns.Where("set", "=", name)))
            if pressed("Rename the set", name):
                _rename(collection, name)
            if pressed("Delete the set", name, count, help="Its pictures stay in the collection."):
                undoing.offer(collection.delete_set(name))
                st.rerun()
