"""Explore: a map of the collection, and the pictures in a part of it."""

import streamlit as st

import nearsight as ns
from nearsight.dashboard import frame, waiting
from nearsight.dashboard.components import filtering, paging, selecting
from nearsight.dashboard.components.grid import SEARCH, Card, grid
from nearsight.dashboard.figures import maps
from nearsight.dashboard.figures.style import Figure
from nearsight.dashboard.presses import pressed
from nearsight.dashboard.screens.explore import areas
from nearsight.dashboard.text import counted

PAGE = 12


def draw(report: ns.Reporter) -> tuple[ns.Layout, Figure]:
    layout = collection.layout(progress=report, where=where)
    return layout, maps.collection_map(layout)


collection = frame.collection()
with st.container(horizontal=True, vertical_alignment="center"):
    where = filtering.control(collection)
    filtering.chips(collection)
question = "map", collection.defaults.probes, where
layout, figure = waiting.answer(collection, question, "Drawing the map", draw)
left, right = st.columns([3, 2], gap="medium")
with left:
    outlines = areas.chart(figure, (collection.revision, question))
    if len(layout.paths) > maps.MOST_DOTS:
        st.caption(
            f"{maps.MOST_DOTS:,} of the {len(layout.paths):,} pictures have a dot. "
            "A box or a lasso takes in the others too."
        )
    if layout.left_out:
        st.caption(f"Left out while their files are away: {counted(layout.left_out, 'picture')}.")
places = maps.inside(layout, outlines)
shown, ticked = [], selecting.selection(collection)
with right:
    if len(places):
        with st.container(horizontal=True, vertical_alignment="center"):
            told = f"**{counted(len(places), 'picture')} here.** Click one to search with it."
            st.markdown(told, width="stretch")
            st.button("Drop the outline", on_click=areas.clear, type="tertiary")
        page = paging.current(len(places), PAGE)
        shown = [collection.image(layout.paths[at]) for at in places[page]]
        grid(collection, list(map(Card, shown)), "mapped", SEARCH, (), ticked, 140)
        paging.buttons(len(places), PAGE)
        subjects = collection.revision, question, str(outlines)
        if pressed("Select them all", subjects, icon=":material/select_all:"):
            selecting.select(collection, collection.images_at(layout.paths[at] for at in places))
            st.rerun()
    elif layout.paths:
        frame.notice(
            "Drag a box on the map", "Each dot is a picture, and look-alikes lie close together."
        )
    else:
        frame.notice("No picture to map", "If there is a filter, take a part of it away.")
selecting.toolbar(collection, shown)
