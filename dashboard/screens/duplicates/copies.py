"""Groups of true copies, with the one to keep first."""

from functools import partial

import streamlit as st

import nearsight as ns
from nearsight.dashboard import frame, waiting
from nearsight.dashboard.components import exporting, selecting
from nearsight.dashboard.components.grid import SEARCH, Card, grid, page_of
from nearsight.dashboard.presses import pressed
from nearsight.dashboard.text import counted, size

GROUPS, COPIES = 12, 23  # The most that one page shows, and that it shows beside a group's best.


def _find(collection: ns.Collection, where: tuple[str, ...], afresh: bool) -> list[list[ns.Image]]:
    find = partial(collection.duplicates, where=where)
    return waiting.answer(collection, ("duplicates", where), "Looking for copies", find, afresh)


def _card(group: list[ns.Image], place: int) -> Card:
    image = group[place]
    twin = next(at for at, it in enumerate(group) if it.digest == image.digest)
    mark = f" · Identical to {twin + 1}" if twin < place else " · Best, to keep" * (place == 0)
    facts = f"{image.width}×{image.height}, {size(image.file_size)}"
    return Card(image, f"{place + 1}{mark}", facts)


def _show_group(collection: ns.Collection, number: int, group: list[ns.Image]) -> list[ns.Image]:
    st.markdown(f"**Group {number}** &nbsp;:gray[{len(group):,} copies]")
    holder = st.container()
    places = range(1, len(group))[page_of(len(group) - 1, COPIES, f"copies-{number}")]
    cards = [_card(group, place) for place in (0, *places)]
    ticked = selecting.selection(collection)
    with holder:
        width = 170 if group[2:] else 250
        grid(collection, cards, f"group-{number}", SEARCH, (), ticked, width, whole=True)
    return [it.image for it in cards]


def show(collection: ns.Collection, where: tuple[str, ...]) -> None:
    ticked = selecting.selection(collection)
    # Files come and go without a new revision, and that changes which one is to be kept.
    groups = _find(collection, where, afresh=frame.just_arrived())
    if any(not it.file_size for it in st.session_state.get("copies_shown", [])):
        st.session_state.copies_shown = []
        groups = _find(collection, where, afresh=True)
    selecting.note_copies(collection, groups)
    if not groups:
        advice = "No picture here is an identical, resized, recompressed or slightly cropped copy."
        raise frame.next_step(
            "No duplicates",
            advice,
            "Look for edited copies",
            "duplicates",
            kind="related",
            where=list(where),
        )

    with st.container(horizontal=True, vertical_alignment="center"):
        copies = counted(sum(map(len, groups)), "picture")
        st.markdown(
            f"**{copies} in {counted(len(groups), 'group')}:** identical, resized, recompressed or "
            "slightly cropped.",
            width="stretch",
        )
        hint = "The best of a group is its original. It takes the labels of the copies you remove."
        if pressed("Select all but the best", icon=":material/select_all:", help=hint):
            for best, *others in groups:
                ticked.pop(best.path, None)
                ticked.update((it.path, it) for it in others)
        exporting.button("duplicates", partial(ns.Export.of_duplicates, groups))
    holder, shown = st.grid(2, min_column_width=440), []
    for at in range(len(groups))[page_of(len(groups), GROUPS, "groups")]:
        with holder.container(border=True, gap="xsmall"):
            shown += _show_group(collection, at + 1, groups[at])
    st.session_state.copies_shown = [it for it in shown if it.file_size]
    selecting.toolbar(collection, shown)
