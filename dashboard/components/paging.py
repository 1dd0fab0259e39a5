"""A long list a page at a time. The page is in the address, so Back returns to it."""

import streamlit as st

from nearsight.dashboard import address


def _position(count: int, size: int) -> tuple[int, int]:
    pages = max(-(-count // size), 1)
    return min(max(address.number("page", int) or 1, 1), pages), pages


def current(count: int, size: int) -> slice:
    """Which of `count` things are on the page."""
    page, _ = _position(count, size)
    return slice((page - 1) * size, page * size)


def buttons(count: int, size: int) -> None:
    page, pages = _position(count, size)
    if pages > 1:
        with st.container(horizontal_alignment="center"):
            st.pagination(pages, **address.bound("page", page))
