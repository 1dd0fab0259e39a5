"""Explore: a map of the collection, and the pictures in a part of it."""

import streamlit as st

import nearsight as ns
from nearsight.dashboard import frame, waiting
from nearsight.dashboard.components import selecting
from nearsight.dashboard.components.grid import SEARCH, Card, grid, page_of
from nearsight.dashboard.figures import maps
from nearsight.dashboard.figures.style import Figure
from nearsight.dashboard.presses import key_for, pressed
from nearsight.dashboard.text import counted

PAGE = 12


def draw(report: ns.Reporter) -> tuple[ns.Layout, Figure]:
    layout = collection.layout(progress=report)
    return layout, maps.collection_map(layout)


collection = frame.collection()
probes = collection.defaults.probes
layout, figure = waiting.answer(collection, ("map", probes), "Drawing the map", draw)
left, right = st.columns([3, 2], gap="medium")
event = left.plotly_chart(
    figure,
    key=key_for("map", collection.revision, probes),
    on_select="rerun",
    config={
        "displayModeBar": True,
        "displaylogo": False,
        "modeBarButtons": [["select2d", "lasso2d", "zoom2d", "autoScale2d"]],
    },
    alt="A map of the collection",
)
if len(layout.paths) > maps.MOST_DOTS:
    left.caption(
        f"{maps.MOST_DOTS:,} of the {len(layout.paths):,} pictures have a dot. "
        "A box or a lasso takes in the others too."
    )
places = maps.selected(layout, event.selection)
shown, ticked = [], selecting.selection(collection)
with right:
    if len(places):
        st.markdown(f"**{counted(len(places), 'picture')} here.** Click one to search with it.")
        holder, page = st.container(), page_of(len(places), PAGE, "map")
        shown = [collection.image(layout.paths[at]) for at in places[page]]
        with holder:
            grid(collection, list(map(Card, shown)), "mapped", SEARCH, (), ticked, 140)
        if pressed("Select them all", collection.revision, icon=":material/select_all:"):
            selecting.select(collection, collection.images_at(layout.paths[at] for at in places))
            st.rerun()
    else:
        frame.notice(
            "Drag a box on the map", "Each dot is a picture, and look-alikes lie close together."
        )
selecting.toolbar(collection, shown)
