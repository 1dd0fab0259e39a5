"""Duplicates: groups of copies of one picture."""

import streamlit as st

import nearsight as ns
from dashboard import asking, frame, waiting
from dashboard.components.grid import Card, grid, page_of
from dashboard.sections import selecting
from dashboard.text import counted

GROUPS, COPIES = 12, 24  # The most that one page shows, and that it shows of one group.

collection = frame.collection()
groups = waiting.answer(collection, "duplicates", "Looking for copies", collection.duplicates)
if not groups:
    advice = "No picture here is an identical, resized, recompressed or slightly cropped copy."
    raise frame.next_step("No duplicates", advice, "Search for look-alikes", "search")

rows = (
    [number, image.path, image.width, image.height]
    for number, group in enumerate(groups, start=1)
    for image in group
)
with st.container(horizontal=True, vertical_alignment="center"):
    copies = counted(sum(map(len, groups)), "picture")
    st.markdown(
        f"**{copies} in {counted(len(groups), 'group')}:** identical, resized, recompressed or "
        "slightly cropped. Tick any to take them out of the collection.",
        width="stretch",
    )
    table = ns.to_csv(["group", "path", "width", "height"], rows)
    st.download_button(
        "CSV", table, "duplicates.csv", on_click="ignore", icon=":material/download:"
    )
holder, shown = st.grid(3, min_column_width=340), []
for number, group in list(enumerate(groups, start=1))[page_of(len(groups), GROUPS, "groups")]:
    with holder.container(border=True):
        st.markdown(f"**Group {number}** &nbsp;:gray[{len(group):,} copies]")
        cards = [Card(image, note=f"{image.width} × {image.height}") for image in group[:COPIES]]
        grid(collection, cards, f"group-{number}", asking.SEARCH, (), selecting.selection(), 150)
        shown += [card.image.path for card in cards]
selecting.toolbar(collection, shown)
