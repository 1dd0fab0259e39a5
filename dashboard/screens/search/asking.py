"""The bar at the top of Search, where words are typed and pictures uploaded."""

from collections.abc import Sequence
from functools import partial

import streamlit as st

from nearsight.dashboard import address, question
from nearsight.dashboard.components import uploading


def _words(slot: str, label: str, placeholder: str, icon: str) -> None:
    st.text_input(
        label,
        placeholder=placeholder,
        icon=f":material/{icon}:",
        label_visibility="collapsed",
        **address.bound(slot, address.text(slot) or "", write=partial(question.set_words, slot)),
    )


def bar(like: Sequence[question.NamedPicture]) -> None:
    """`like` is what is being searched for, if anything."""
    with st.container(horizontal=True, vertical_alignment="center", key="asking", gap="xsmall"):
        if like:
            st.button(
                "All pictures",
                icon=":material/arrow_back:",
                key="all-pictures",
                on_click=lambda: address.change(**dict.fromkeys(question.QUERY)),
            )
        hint = "Add words" if like else "Search in words, such as: horse on a beach"
        _words("words", "Search in words", hint, "search")
        if like:
            _words("unlike_words", "Without", "Without", "block")
        with st.container(width="content", key="adding" if like else None):
            uploading.button(first=not like)
