"""The measures behind the ways to search, for those who want to choose."""

import streamlit as st

import nearsight as ns
from nearsight.dashboard import address, controls, question

_TOP, _MOST_SHOWN = 20, 200


def how_many() -> int:
    top = address.number("top", int)
    if top is not None and not 1 <= top <= _MOST_SHOWN:
        address.reject("top", f"The number of results must be from 1 to {_MOST_SHOWN}.")
    return address.number("top", int) or _TOP


def beside() -> list[str]:
    """The measures to show side by side."""
    return [] if question.has_one_measure() else address.choices("beside", ns.MEASURES)


def menu(settings: ns.ResolvedSettings) -> None:
    with st.popover("Measures", icon=":material/tune:"), st.container(width=320):
        if not question.has_one_measure():
            usual = [name for name, it in ns.MEASURES.items() if it.parts == settings.method.parts]
            binding = address.bound(
                "several", bool(beside()), write=lambda on: address.change(beside=on and usual)
            )
            with st.container(horizontal=True, vertical_alignment="center"):
                controls.measure(settings)
                st.toggle("Side by side", **binding)
        if not question.has_words():
            controls.probes(settings)
            controls.epsilon(settings)
        with st.container(horizontal=True):
            controls.rerankers(settings)
            controls.exact(settings)
        st.number_input("Results", 1, _MOST_SHOWN, step=10, **address.bound("top", how_many()))


def choose_beside() -> None:
    st.pills(
        "Measures",
        list(ns.MEASURES),
        selection_mode="multi",
        format_func=controls.measure_title,
        label_visibility="collapsed",
        **address.bound("beside", beside()),
    )
