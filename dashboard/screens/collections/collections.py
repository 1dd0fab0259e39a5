"""Collections: make one, and look after it."""

import streamlit as st

import nearsight as ns
from nearsight.dashboard import address, frame, indexing, waiting
from nearsight.dashboard.screens.collections import adding, trash, upkeep
from nearsight.dashboard.text import Halt, literal, plain_errors, warn


def new_collection() -> None:
    for it in summaries.values():
        if indexing.running(collection := ns.Collection.with_id(it.id)):
            st.markdown(f"**{literal(it.name)}** is being indexed.")
        if not indexing.watch(collection) and it.unfinished and not collection.unfinished:
            st.rerun()  # It has ended since the list was drawn.
    st.subheader("New collection")
    adding.to_new_collection()
    if "demo" not in summaries and st.button(
        "Or try the demo", type="tertiary", icon=":material/science:"
    ):
        waiting.start("demo", ns.demo)
        st.rerun()


summaries, summary = frame.summaries(), frame.chosen()
in_trash = address.flag("trash")
adding_new = not in_trash and (address.flag("new") or summary is None)
summary = None if in_trash or adding_new else summary
listing, main = st.columns([1, 3.4], gap="large")
with listing, st.container(gap="xsmall", key="listing"):
    st.button(
        "New collection",
        icon=":material/add:",
        type="primary",
        width="stretch",
        on_click=lambda: address.replace(new=True),
    )
    for it in summaries.values():
        st.button(
            f"{literal(it.name)} &nbsp;:gray[{it.images:,}{' so far' * it.unfinished}]",
            key=f"open-{it.id}",
            icon=f":material/{'folder_open' if it == summary else 'folder'}:",
            type="secondary" if it == summary else "tertiary",
            width="stretch",
            on_click=address.switch_to,
            args=[it.name],
        )
    st.button(
        "Trash",
        icon=":material/delete:",
        type="secondary" if in_trash else "tertiary",
        width="stretch",
        on_click=lambda: address.replace(trash=True),
    )
with main, plain_errors():
    if (demo := waiting.collect("demo", "Building the demo")) is not None and adding_new:
        address.switch_to(demo.name)
        st.rerun()
    if waiting.running("demo"):
        raise Halt
    if in_trash:
        trash.show()
    elif summary:
        upkeep.show(frame.opened(), summary)
    else:
        new_collection()
with listing, plain_errors():
    device = ns.device()
    st.caption(f"Searches run on the {device.name}.", help=literal(f"Why: {device.reason}."))
    if device.problem:
        warn(device.problem)
