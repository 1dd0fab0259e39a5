"""Explore: a map of the collection, and the pictures in a part of it."""

import streamlit as st

from dashboard import asking, frame, waiting
from dashboard.components.grid import Card, grid, page_of
from dashboard.figures.maps import collection_map
from dashboard.sections import selecting
from dashboard.text import counted

PAGE = 12

collection = frame.collection()
layout = waiting.answer(
    collection,
    ("map", collection.defaults.probes),
    "Drawing the map",
    lambda report: collection.layout(progress=report),
)
left, right = st.columns([3, 2], gap="medium")
event = left.plotly_chart(
    collection_map(layout),
    key=f"map-{st.session_state.collection}-{collection.revision}",
    on_select="rerun",
    config={
        "displaylogo": False,
        "modeBarButtons": [["select2d", "lasso2d", "zoom2d", "autoScale2d"]],
    },
)
points = sorted(event.selection.points, key=lambda point: point["x"])
paths = [layout.paths[point["customdata"]] for point in points]
with right:
    if paths:
        st.markdown(f"**{counted(len(paths), 'picture')} here.** Click one to search with it.")
        holder = st.container()
        cards = [Card(collection.image(path)) for path in paths[page_of(len(paths), PAGE, "map")]]
        with holder:
            grid(
                collection,
                cards,
                "mapped",
                asking.SEARCH,
                selection=selecting.selection(),
                width=150,
            )
        st.button(
            "Select them all", icon=":material/select_all:", on_click=selecting.select, args=[paths]
        )
    else:
        frame.notice(
            "Drag a box on the map", "Each dot is a picture, and look-alikes lie close together."
        )
selecting.toolbar(collection, paths)
