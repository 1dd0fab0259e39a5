"""The removed pictures that can be brought back."""

import streamlit as st

import nearsight as ns
from nearsight.dashboard import undoing
from nearsight.dashboard.components import paging
from nearsight.dashboard.components.grid import Action, Card, grid
from nearsight.dashboard.presses import pressed
from nearsight.dashboard.text import counted

_PAGE = 24


def _bring_back(collection: ns.Collection, images: list[ns.Image]) -> None:
    collection.restore_images(images)
    undoing.offer()  # It may have been for these.
    st.toast(f"Brought back {counted(len(images), 'picture')}.", icon=":material/undo:")


def show(collection: ns.Collection, removed: list[ns.Image]) -> None:
    if not removed:
        st.caption("Pictures that you remove wait here. There are none.")
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        advice = "Rescans pass over these. Uploaded ones last until the trash is emptied."
        st.caption(advice, width="stretch")
        if pressed(f"Bring back {counted(len(removed), 'removed picture')}", *removed):
            _bring_back(collection, removed)
            st.rerun()
    shown = removed[paging.current(len(removed), _PAGE)]

    def one(path: str) -> None:
        _bring_back(collection, [it for it in shown if it.path == path][:1])

    actions = [Action("Bring back", one, "Bring back")]
    grid(collection, list(map(Card, shown)), f"removed-{collection.id}", None, actions, width=150)
    paging.buttons(len(removed), _PAGE)
