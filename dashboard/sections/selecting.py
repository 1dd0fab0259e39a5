"""Ticked pictures, and what can be done with them."""

from collections.abc import Sequence

import streamlit as st

import nearsight as ns
from dashboard import address
from dashboard.components.grid import Selection
from dashboard.text import counted, plain_errors


def selection() -> Selection:
    """One for each collection. It lasts from page to page."""
    selections: dict[str, Selection] = st.session_state.setdefault("selections", {})
    return selections.setdefault(st.session_state.collection, Selection())


def select(paths: Sequence[str] = ()) -> None:
    st.session_state.selections[st.session_state.collection] = Selection(list(dict.fromkeys(paths)))


@st.dialog("Give a category")
@plain_errors()
def _categorise(collection: ns.Collection, paths: list[str]) -> None:
    name = st.selectbox(
        f"Category for {counted(len(paths), 'image')}",
        list(filter(None, collection.categories())),
        index=None,
        accept_new_options=True,
        placeholder="Choose one, or type a new one",
    )
    with st.container(horizontal=True):
        saved = st.button("Save", type="primary", disabled=not name)
        if saved or st.button("Use their folders' names"):
            collection.set_category(paths, name if saved else None)
            select()
            st.rerun()


@st.dialog("Remove from the collection?")
@plain_errors()
def _remove(collection: ns.Collection, paths: list[str]) -> None:
    st.write("Files in a folder stay where they are. Uploaded copies are deleted.")
    if st.button(f"Remove {counted(len(paths), 'image')}", type="primary"):
        collection.remove_images(paths)
        select()
        kept = {
            slot: [path for path in address.texts(slot) if path not in paths]
            for slot in ("like", "unlike")
        }
        address.change(**kept)
        st.rerun()


def toolbar(collection: ns.Collection, shown: Sequence[str]) -> None:
    """A bar at the foot of the window, while anything is ticked."""
    if not (paths := selection().paths):
        return
    with st.bottom, st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(f"**{len(paths):,} selected**")
        if st.button("Search with these", icon=":material/image_search:", type="primary"):
            select()
            address.visit("search", like=paths)
        categorise = st.button("Give a category", icon=":material/label:")
        remove = st.button("Remove", icon=":material/delete:")
        st.button("Select all shown", type="tertiary", on_click=select, args=[[*paths, *shown]])
        st.button("Clear", type="tertiary", on_click=select)
    if categorise or remove:
        (_categorise if categorise else _remove)(collection, paths)
