"""Pairs that are related but no true copies. None is ever ticked for the person."""

from collections import Counter
from functools import partial

import streamlit as st

import nearsight as ns
from nearsight.dashboard import address, charts, dialogs, frame, waiting
from nearsight.dashboard.components import paging, selecting
from nearsight.dashboard.components.grid import SEARCH, Card, grid
from nearsight.dashboard.figures.differences import marked
from nearsight.dashboard.presses import pressed
from nearsight.dashboard.text import counted, literal, size

_PAIRS = 12
_MEANINGS = {
    "burst": "Two shots of one scene, or one with a part retouched.",
    "same form": "They may well be different documents.",
    "almost the same": "They differ a little, or an original is away.",
}


@dialogs.dialog("Where they differ", width="medium")
def _show_differences(pair: ns.Related) -> None:
    sides = pair.differences()
    for column, image, side in zip(st.columns(2), pair.images, sides, strict=True):
        with column:
            charts.picture(marked(side), image.path)
            st.caption(literal(image.path))
    ringed = any(it.changed.any() for it in sides)
    st.markdown(
        f"**{pair.relation.capitalize()}.** What only one of them shows is faded. "
        + (
            "What has changed is ringed in red."
            if ringed
            else "No change was seen in the rest, apart from its tones."
        )
    )


def _show_pair(collection: ns.Collection, number: int, pair: ns.Related) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        meaning = f" &nbsp;:gray[{_MEANINGS[pair.relation]}]" if pair.relation in _MEANINGS else ""
        st.markdown(f"**{pair.relation.capitalize()}**{meaning}", width="stretch")
        if pressed("Where they differ", *pair.images, icon=":material/difference:"):
            _show_differences(pair)
    cards = [Card(it, note=f"{it.width}×{it.height}, {size(it.file_size)}") for it in pair.images]
    ticked = selecting.selection(collection)
    grid(collection, cards, f"pair-{number}", SEARCH, (), ticked, 230, whole=True)


def show(collection: ns.Collection, where: tuple[str, ...]) -> None:
    find = partial(collection.related, where=where)
    pairs = waiting.answer(collection, ("related", where), "Looking for edited copies", find)
    if not pairs:
        advice = "No picture here seems to be an edit of another, or from the same burst."
        raise frame.next_step("No related pictures", advice, "Search for look-alikes", "search")
    st.markdown(
        f"**{counted(len(pairs), 'pair')}:** edited copies, bursts, and documents on one form. "
        "Each picture may have something that the other lacks, so look before you remove one."
    )
    counts = Counter(name for it in pairs for name in it.relation.split(", "))
    chosen = address.choice("relation", counts)
    st.pills(
        "Only",
        [name for name, _ in counts.most_common()],
        format_func=lambda it: f"{it.capitalize()} ({counts[it]:,})",
        label_visibility="collapsed",
        **address.bound("relation", chosen, "page"),
    )
    pairs = [it for it in pairs if chosen in (None, *it.relation.split(", "))]
    holder, shown = st.grid(2, min_column_width=440), pairs[paging.current(len(pairs), _PAIRS)]
    for number, pair in enumerate(shown):
        with holder.container(border=True, gap="xsmall"):
            _show_pair(collection, number, pair)
    paging.buttons(len(pairs), _PAIRS)
    selecting.toolbar(collection, [it for pair in shown for it in pair.images])
