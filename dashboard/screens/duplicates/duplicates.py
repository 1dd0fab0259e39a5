"""Duplicates: groups of copies of one picture."""

import streamlit as st

import nearsight as ns
from nearsight.dashboard import frame, question, waiting
from nearsight.dashboard.components import exporting, selecting
from nearsight.dashboard.components.grid import Card, grid, page_of
from nearsight.dashboard.text import counted, size

GROUPS, COPIES = 12, 24  # The most that one page shows, and that it shows of one group.


def card(image: ns.Image, best: bool) -> Card:
    return Card(image, "Best" * best, f"{image.width}×{image.height}, {size(image.file_size)}")


collection = frame.collection()
groups = waiting.answer(
    collection,
    "duplicates",
    "Looking for copies",
    collection.duplicates,
)
if not groups:
    advice = "No picture here is an identical, resized, recompressed or slightly cropped copy."
    raise frame.next_step("No duplicates", advice, "Search for look-alikes", "search")

with st.container(horizontal=True, vertical_alignment="center"):
    copies = counted(sum(map(len, groups)), "picture")
    st.markdown(
        f"**{copies} in {counted(len(groups), 'group')}:** identical, resized, recompressed or "
        "slightly cropped.",
        width="stretch",
    )
    st.button(
        "Select all but the best",
        icon=":material/select_all:",
        help="The best of a group has the most pixels, and then the largest file.",
        on_click=lambda: selecting.select(it.path for group in groups for it in group[1:]),
    )
    exporting.button("duplicates", lambda: ns.Export.of_duplicates(groups))
holder, shown = st.grid(2, min_column_width=440), []
for at in range(len(groups))[page_of(len(groups), GROUPS, "groups")]:
    with holder.container(border=True, gap="xsmall"):
        st.markdown(f"**Group {at + 1}** &nbsp;:gray[{len(groups[at]):,} copies]")
        cards = [card(image, place == 0) for place, image in enumerate(groups[at][:COPIES])]
        ticked = selecting.selection()
        grid(collection, cards, f"group-{at}", question.SEARCH, (), ticked, 185, strip=True)
        shown += [it.image.path for it in cards]
selecting.toolbar(collection, shown)
