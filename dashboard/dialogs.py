"""Dialogs that stay open until they are answered or dismissed.

Streamlit's own close at the next run of the page, as when indexing ends, with whatever was typed.
"""

from collections.abc import Callable, Hashable
from functools import partial
from typing import Literal, NoReturn, ParamSpec

import streamlit as st

from nearsight.dashboard import address
from nearsight.dashboard.text import plain_errors

Arguments = ParamSpec("Arguments")


def _place() -> tuple[Hashable, Hashable, object]:
    asked = address.current() | {"collection": None}
    return st.session_state.get("opened"), st.session_state.title, asked


def dialog(
    title: str, width: Literal["small", "medium"] = "small"
) -> Callable[[Callable[Arguments, None]], Callable[Arguments, None]]:
    """Calling the decorated function opens a dialog with what it draws. It ends with `close`."""

    def decorate(body: Callable[Arguments, None]) -> Callable[Arguments, None]:
        shown = st.dialog(title, width=width, on_dismiss=_forget)(plain_errors()(body))

        def open_it(*arguments: Arguments.args, **keywords: Arguments.kwargs) -> None:
            st.session_state.dialog = _place(), partial(shown, *arguments, **keywords)

        return open_it

    return decorate


def _forget() -> None:
    st.session_state.dialog = None


def close() -> NoReturn:
    _forget()
    st.rerun()


def draw() -> None:
    """Draw the open dialog, unless the tab has left the page or the collection that it was for."""
    place, shown = st.session_state.get("dialog") or (None, None)
    if shown and place == _place():
        shown()
    else:
        _forget()
