"""The one filter: a button that adds tests to the address, and chips that take them away."""

import streamlit as st

import nearsight as ns
from nearsight.dashboard import address
from nearsight.dashboard.presses import key_for
from nearsight.dashboard.text import literal


def tests(collection: ns.Collection) -> tuple[str, ...]:
    """The tests in the address, for `where=`."""
    named = [f"category={it}" for it in address.choices("category", collection.categories())]
    return (*address.texts(address.FILTER), *named)


def _write(where: list[str]) -> None:
    address.change(where=where, category=None, page=None)


def control(collection: ns.Collection) -> tuple[str, ...]:
    """Draw the button, and return `tests`."""
    where = tests(collection)
    with st.popover("Filter", icon=":material/filter_list:"):
        for name in collection.categories():
            added = [*where, f"category={name}"]
            st.button(literal(name or "None"), key_for("add", name), on_click=_write, args=[added])
    return where


def chips(collection: ns.Collection) -> None:
    """A click on one removes its test."""
    if where := tests(collection):
        with st.container(horizontal=True, gap="xsmall", key="chips"):
            for test in where:
                others = [it for it in where if it != test]
                st.button(literal(test), key_for("chip", test), on_click=_write, args=[others])
