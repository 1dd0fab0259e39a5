"""A collection's pictures, a page at a time, from which to choose a query."""

import streamlit as st

import nearsight as ns
from nearsight.dashboard import address, controls, frame, question
from nearsight.dashboard.components import selecting
from nearsight.dashboard.components.grid import Action, Card, grid
from nearsight.dashboard.text import counted, literal

_PAGE = 60  # It fills whole rows of two to six.


def _ask_with(path: str) -> None:
    address.change(**dict.fromkeys(question.QUERY) | {"like": path})


def gallery(collection: ns.Collection, invitation: str, hint: str) -> None:
    """A click makes a picture the query. `hint` says what this page then does."""
    named, summary = address.text("named") or "", frame.chosen()
    with st.container(horizontal=True, vertical_alignment="center"):
        words = st.container(width="stretch")
        st.text_input(
            "Name",
            placeholder="Find by name",
            icon=":material/search:",
            label_visibility="collapsed",
            width=180,
            **address.bound("named", named, "page"),
        )
        category = controls.category(collection.categories())
    count = collection.count(category, named)
    words.markdown(f"{invitation} &nbsp; :gray[{counted(count, 'picture')}]")
    pages = max(-(-count // _PAGE), 1)
    page = min(max(address.number("page", int) or 1, 1), pages)
    images = collection.images(category, (page - 1) * _PAGE, page * _PAGE, named)
    cards = list(map(Card, images))
    grid(collection, cards, "gallery", Action(hint, _ask_with), (), selecting.selection(collection))
    if not images:
        frame.notice("No picture has that name", "Any part of a file's or a folder's name will do.")
    if pages > 1:
        with st.container(horizontal_alignment="center"):
            st.pagination(pages, **address.bound("page", page))
    if summary and summary.note:
        st.caption(literal(summary.note))
    selecting.toolbar(collection, images)
