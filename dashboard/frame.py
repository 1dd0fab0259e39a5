"""What every page shares: its title, and the choice of collection."""

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

import nearsight as ns
from nearsight.dashboard import address, waiting
from nearsight.dashboard.text import Halt, literal


def header(title: str) -> None:
    summaries = st.session_state.summaries = {it.name: it for it in ns.list_collections()}
    asked, first = address.text("collection"), st.secrets["nearsight"]["collection"]
    wishes = [asked, st.session_state.get("collection"), first, *summaries]
    name = st.session_state.collection = next((it for it in wishes if it in summaries), None)
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        st.title(title, width="stretch")
        if summaries:
            st.selectbox(
                "Collection",
                list(summaries),
                icon=":material/photo_library:",
                label_visibility="collapsed",
                width=240,
                **address.bound(
                    "collection", name, write=lambda it: address.replace(collection=it)
                ),
            )
    if asked is None and name:
        address.change(collection=name)
    elif asked != name:
        st.warning(literal(f'There is no collection named "{asked}".'))
        address.replace(collection=name)


def summaries() -> dict[str, ns.Summary]:
    listed: dict[str, ns.Summary] = st.session_state.summaries
    return listed


def chosen() -> ns.Summary | None:
    return summaries().get(st.session_state.collection)


def notice(title: str, advice: str) -> DeltaGenerator:
    """A panel for where there is nothing to show yet."""
    panel = st.container(border=True, horizontal_alignment="center", key="notice")
    panel.subheader(title, text_alignment="center")
    panel.caption(advice, text_alignment="center", width=520)
    return panel


def next_step(title: str, advice: str, label: str, page: str) -> Halt:
    """Fill an empty page with what to do about it. The caller raises the result."""
    if notice(title, advice).button(label, type="primary"):
        address.visit(page)
    return Halt()


def collection() -> ns.Collection:
    """The chosen collection, if it can be searched."""
    if summary := chosen():
        opened = ns.Collection.open(summary.name)
        indexing = waiting.follow((opened, "indexing"), "Reading the files")
        if summary.images and not summary.outdated:
            return opened
        if indexing:
            st.button("Show what is in so far")
            raise Halt
        if summary.outdated:
            advice = "Another version of Nearsight indexed it. Categories and comparisons are kept."
            raise next_step("This collection needs a rescan", advice, "Go to it", "collections")
    advice = "Bring a folder of pictures or a ZIP, or start with the demo."
    raise next_step("No pictures yet", advice, "Add pictures", "collections")
