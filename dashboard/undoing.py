"""The offer to undo what has just gone to the trash."""

from collections.abc import Sequence

import streamlit as st

import nearsight as ns
from nearsight.dashboard import address
from nearsight.dashboard.presses import key_for
from nearsight.dashboard.text import literal, plain_errors


def offer(*items: ns.TrashItem | None) -> None:
    """Offer to undo one action, in place of the last. It may have left several items, or none."""
    st.session_state.undoable = tuple(filter(None, items))


@plain_errors()
def restore(items: Sequence[ns.TrashItem]) -> None:
    offer()
    for item in reversed(items):
        if (name := ns.restore_from_trash(item)) is None:
            raise ns.NearsightError("That has already been restored, or emptied from the trash.")
        if item.kind == "collection":
            address.switch_to(name)
    st.toast("Restored.", icon=":material/undo:")


def bar() -> None:
    """At the foot of the window, where it is in sight however far the page is scrolled."""
    if items := st.session_state.get("undoable"):
        with st.bottom, st.container(horizontal=True, vertical_alignment="center"):
            st.markdown(literal(" ".join(it.summary for it in items)))
            key = key_for("undo", items)
            st.button("Undo", key, on_click=restore, args=[items], icon=":material/undo:")
            st.button("Dismiss", on_click=offer, type="tertiary")
