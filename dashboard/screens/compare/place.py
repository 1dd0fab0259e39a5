"""Where the person is in a comparison. The address holds it, so that Back returns there."""

import streamlit as st

from nearsight.dashboard import address

_WITHIN_A_RUN = ("tab", "setting", "of", "taken", "curves", "page")


def open_run(run: str | None) -> None:
    address.change(**dict.fromkeys(_WITHIN_A_RUN), run=run)


def page_of(count: int, size: int) -> slice:
    """Draw the buttons that page through `count` things, and say which are on this page."""
    pages = max(-(-count // size), 1)
    page = min(max(address.number("page", int) or 1, 1), pages)
    if pages > 1:
        st.pagination(pages, **address.bound("page", page))
    return slice((page - 1) * size, page * size)
