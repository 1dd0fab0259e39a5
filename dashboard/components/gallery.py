"""A collection's pictures, a page at a time, from which to choose a query."""

import streamlit as st

import nearsight as ns
from nearsight.dashboard import address, controls, frame, question
from nearsight.dashboard.components import selecting
from nearsight.dashboard.components.grid import Action, Card, grid
from nearsight.dashboard.text import counted, literal, plain_errors

_PAGE = 60  # It fills whole rows of two to six.
_LARGEST_QUERY = 200  # Megabytes.


def uploader(label: str) -> None:
    """Uploaded pictures join the examples in the address."""
    key = f"query-upload-{st.session_state.get('uploads', 0)}"

    @plain_errors()
    def ask() -> None:
        st.session_state.uploads = st.session_state.get("uploads", 0) + 1  # Empties the widget.
        keys = [
            question.keep_upload(it.name, it.getvalue()) for it in st.session_state.get(key, [])
        ]
        question.change_examples(upload=[*address.texts("upload"), *keys])

    st.file_uploader(
        label, accept_multiple_files=True, key=key, on_change=ask, max_upload_size=_LARGEST_QUERY
    )


def _ask_with(path: str) -> None:
    address.change(**dict.fromkeys([*question.QUERY, "category", "named", "page"]) | {"like": path})


def gallery(collection: ns.Collection, invitation: str, hint: str) -> None:
    """A click makes a picture the query. `hint` says what this page then does."""
    named, summary = address.text("named") or "", frame.chosen()
    with st.container(horizontal=True, vertical_alignment="center"):
        words = st.container(width="stretch")
        with st.popover("Use your own picture", icon=":material/upload:", type="primary"):
            uploader("It is compared with the collection, and not added to it.")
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
