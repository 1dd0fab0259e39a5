"""What was removed or overwritten, in every collection."""

from datetime import datetime

import streamlit as st

import nearsight as ns
from nearsight.dashboard import dialogs, undoing
from nearsight.dashboard.components.grid import page_of
from nearsight.dashboard.presses import pressed
from nearsight.dashboard.text import counted, literal, size

_PAGE = 20


@dialogs.dialog("Empty the trash?")
def _empty(items: list[ns.TrashItem]) -> None:
    """What has come in since the dialog opened stays."""
    room = size(sum(it.bytes for it in items))
    st.markdown(
        f"This destroys **{counted(len(items), 'item')}** for good, and frees about {room}. "
        "Files in folders on the server are not touched."
    )
    if pressed("Empty it", *items, type="primary"):
        ns.empty_trash(items)
        undoing.offer()
        dialogs.close()


def show() -> None:
    items = ns.list_trash()
    with st.container(horizontal=True, vertical_alignment="center"):
        st.subheader("Trash", width="stretch")
        if pressed("Empty the trash", icon=":material/delete_forever:", disabled=not items):
            _empty(items)
    st.caption(
        "Removed pictures, replaced labels, and deleted comparisons and collections wait here "
        "until you empty it." + " It is empty." * (not items)
    )
    rows = st.container()
    for item in items[page_of(len(items), _PAGE, "trash")]:
        facts = [item.collection, f"{datetime.fromtimestamp(item.time):%d %b %Y, %H:%M}"]
        facts += [size(item.bytes)] * bool(item.bytes)
        with rows.container(border=True, horizontal=True, vertical_alignment="center"):
            told = f"{literal(item.summary)} &nbsp;:gray[{literal(' · '.join(facts))}]"
            st.markdown(told, width="stretch")
            st.button("Restore", f"restore-{item.id}", on_click=undoing.restore, args=[[item]])
