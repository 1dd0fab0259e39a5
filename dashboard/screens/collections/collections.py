"""Collections: make one, and look after it."""

import streamlit as st

import nearsight as ns
from nearsight.dashboard import address, frame, waiting
from nearsight.dashboard.screens.collections import adding, upkeep
from nearsight.dashboard.text import Halt, literal, plain_errors


def new_collection(offer_demo: bool) -> None:
    st.subheader("New collection")
    source = adding.choose("new")
    name = st.text_input(
        "Name", key="new-name", placeholder=source.name if source else "Holiday photos", width=400
    )
    with st.container(horizontal=True, vertical_alignment="center"):
        creating = st.button("Create and index", type="primary", disabled=source is None)
        if offer_demo and st.button("Or try the demo", type="tertiary", icon=":material/science:"):
            waiting.start("demo", ns.demo)
            st.rerun()
    if creating and source:
        adding.create(name.strip() or source.name, source)


summaries, summary = frame.summaries(), frame.chosen()
adding_new = address.flag("new") or summary is None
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
            f"{literal(it.name)} &nbsp;:gray[{it.images:,}]",
            key=f"open-{it.name}",
            icon=f":material/{'folder_open' if it == summary and not adding_new else 'folder'}:",
            type="secondary" if it == summary and not adding_new else "tertiary",
            width="stretch",
            on_click=address.replace,
            kwargs={"collection": it.name},
        )
with main, plain_errors():
    if (demo := waiting.collect("demo", "Building the demo")) is not None and adding_new:
        address.replace(collection=demo.name)
        st.rerun()
    if waiting.running("demo"):
        raise Halt
    if summary and not adding_new:
        upkeep.show(summary)
    else:
        new_collection("demo" not in summaries)
