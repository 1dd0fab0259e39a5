"""A collection's pictures, a page at a time, from which to choose a query."""

from functools import partial
from typing import Any
from urllib.parse import urlencode

import streamlit as st

import nearsight as ns
from nearsight.dashboard import address, frame, question
from nearsight.dashboard.components import exporting, fields, filtering, paging, selecting, viewer
from nearsight.dashboard.components.grid import Action, Card, grid
from nearsight.dashboard.components.originals import SLIDES
from nearsight.dashboard.text import counted, literal, plain_errors

_PAGE = 60  # It fills whole rows of two to six.
_DIRECTIONS = {
    "text": ("A to Z", "Z to A"),
    "number": ("Lowest first", "Highest first"),
    "date": ("Oldest first", "Newest first"),
}


def _ask_with(path: str) -> None:
    """The gallery's page, order and filter stay in the address, for the way back."""
    address.change(**dict.fromkeys(question.QUERY) | {"like": path})


def _find(text: str) -> None:
    address.change(named=text.strip() or None, page=None)


def _sort(collection: ns.Collection) -> str:
    """The order in the address, if the collection has that field."""
    if sort := address.text("sort"):
        with address.checking("sort"):
            fields.read(collection, [sort.removeprefix("-")])
            collection.images(stop=0, sort=sort)
    return address.text("sort") or "path"


def _choose_order(collection: ns.Collection, sort: str) -> None:
    def write(name: str, downwards: bool) -> None:
        chosen = "-" * downwards + name
        address.change(sort=None if chosen == "path" else chosen, page=None)

    name, downwards = sort.removeprefix("-"), sort.startswith("-")
    popover = st.popover("Sort", icon=":material/sort:", key="sort-open", on_change="rerun")
    if not popover.open:
        return
    with popover, st.container(width=340), plain_errors():
        offered = fields.offered(collection)
        kind = offered[name].kind if name in offered else "text"
        st.pills(
            "Sort by",
            list(dict.fromkeys(["path", *offered, name])),
            required=True,
            format_func=lambda it: literal(fields.title(it)),
            **address.bound("sort", name, write=partial(write, downwards=downwards)),
        )
        st.segmented_control(
            "Direction",
            [False, True],
            required=True,
            format_func=_DIRECTIONS[kind].__getitem__,
            label_visibility="collapsed",
            **address.bound("downwards", downwards, write=partial(write, name)),
        )


def _card(image: ns.Image, sort: str) -> Card:
    """It shows the value that it is sorted by, unless its name or its category does."""
    name = sort.removeprefix("-")
    if name in ("path", "category"):
        return Card(image)
    return Card(image, note=fields.shown((image.fields | image.gps).get(name, f"No {name}")))


def gallery(collection: ns.Collection, invitation: str, hint: str) -> None:
    """A click makes a picture the query. `hint` says what this page then does."""
    text, sort = address.text("named") or "", _sort(collection)
    if text:
        fields.read(collection)
    with st.container(horizontal=True, vertical_alignment="center", key="gallery-bar"):
        words = st.container(width="stretch")
        st.text_input(
            "Find by name or field",
            placeholder="Find by name or field",
            type="search",
            label_visibility="collapsed",
            width=220,
            **address.bound("named", text, write=_find),
        )
        asked: dict[str, Any] = {"where": filtering.control(collection), "text": text}
        _choose_order(collection, sort)
        listed = partial(collection.images, sort=sort, **asked)
        exporting.button("pictures", lambda **how: ns.Export.of_images(listed(), **how), "tertiary")
    filtering.chips(collection)
    count, total = collection.count(**asked), len(collection)
    share = f"{count:,} of " * (count != total) + counted(total, "picture")
    order = "" if sort == "path" else f", by {sort.removeprefix('-')}{' ↓' * sort.startswith('-')}"
    words.markdown(f"{invitation} &nbsp; :gray[{literal(share + order)}]")
    page = paging.current(count, _PAGE)
    images = listed(start=page.start, stop=page.stop)
    listing = urlencode({"collection": collection.name, "sort": sort, **asked}, doseq=True)
    grid(
        collection,
        [_card(it, sort) for it in images],
        "gallery",
        Action(hint, _ask_with),
        selection=selecting.selection(collection),
        rest=viewer.Rest(f"{SLIDES}?{listing}", page.start, count),
    )
    if not images:
        advice = "Each word must be in a picture's path or fields." if text else ""
        frame.notice("No picture matches", advice or "Take a part of the filter away.")
    paging.buttons(count, _PAGE)
    if (summary := frame.chosen()) and summary.note:
        st.caption(literal(summary.note))
    selecting.toolbar(collection, images)
