"""Ticked pictures, and what can be done with them."""

from collections.abc import Iterable

import streamlit as st

import nearsight as ns
from nearsight.dashboard import address
from nearsight.dashboard.components import exporting
from nearsight.dashboard.components.grid import Selection
from nearsight.dashboard.text import counted, plain_errors

_MOST_EXAMPLES = 50  # Each is in the address, which servers limit in length.


def selection() -> Selection:
    """One for each collection. It lasts from page to page."""
    selections: dict[str, Selection] = st.session_state.setdefault("selections", {})
    return selections.setdefault(st.session_state.collection, {})


def select(paths: Iterable[str]) -> None:
    """Tick these too."""
    selection().update(dict.fromkeys(paths))


def _still_there(collection: ns.Collection) -> list[str]:
    """Another browser, or a rescan, may have removed some since they were ticked."""
    return [image.path for image in collection.images_at(selection())]


@st.dialog("Give a category")
@plain_errors()
def _categorise(collection: ns.Collection, paths: list[str]) -> None:
    name = st.selectbox(
        f"Category for {counted(len(paths), 'picture')}",
        list(filter(None, collection.categories())),
        index=None,
        accept_new_options=True,
        filter_mode="prefix",
        placeholder="Choose one, or type a new one",
    )
    with st.container(horizontal=True):
        saved = st.button("Save", type="primary", disabled=not name)
        if saved or st.button("Use their folders' names"):
            collection.set_category(paths, name if saved else None)
            selection().clear()
            st.rerun()


@st.dialog("Remove from the collection?")
@plain_errors()
def _remove(collection: ns.Collection, paths: list[str]) -> None:
    st.write("Files in a folder stay where they are. Uploaded copies are deleted.")
    if st.button(f"Remove {counted(len(paths), 'picture')}", type="primary"):
        collection.remove_images(paths)
        selection().clear()
        kept = {
            slot: [path for path in address.texts(slot) if path not in paths]
            for slot in ("like", "unlike")
        }
        address.change(**kept)
        st.rerun()


def toolbar(collection: ns.Collection, shown: Iterable[str]) -> None:
    """A bar at the foot of the window, while anything is ticked."""
    if not (ticked := selection()):
        return
    with st.bottom, st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(f"**{len(ticked):,} selected**")
        if len(ticked) <= _MOST_EXAMPLES and st.button(
            "Search with these", icon=":material/image_search:", type="primary"
        ):
            paths = _still_there(collection)
            ticked.clear()
            address.visit("search", like=paths)
        exporting.button("selected", lambda: ns.Export.of_images(collection.images_at(ticked)))
        if st.button("Give a category", icon=":material/label:"):
            _categorise(collection, _still_there(collection))
        if st.button("Remove", icon=":material/delete:"):
            _remove(collection, _still_there(collection))
        st.button("Select all shown", type="tertiary", on_click=select, args=[shown])
        st.button("Clear", type="tertiary", on_click=ticked.clear)
