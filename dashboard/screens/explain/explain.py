"""Explain: why a result matched, or what is made of one picture."""

from collections.abc import Sequence

import streamlit as st

from nearsight.dashboard import address, frame, question
from nearsight.dashboard.components import gallery
from nearsight.dashboard.screens.explain import contrast, pair, single
from nearsight.dashboard.screens.explain.asked import OWN, Asked

VIEWS = {
    "pair": "Why they match",
    "contrast": "Two measures",
    "query": "Inside the query",
    "result": "Inside the result",
}


def choose_view(boxed: bool) -> str:
    views = [it for it in VIEWS if it != "contrast" or not boxed]  # A box has one measure.
    view = address.choice("view", views) or "pair"
    st.segmented_control(
        "View",
        views,
        required=True,
        format_func=VIEWS.__getitem__,
        label_visibility="collapsed",
        **address.bound("view", view),
    )
    return view


def choose_example(examples: Sequence[question.NamedPicture], unchosen: str) -> int | None:
    names = {it.key: it.name for it in examples}
    chosen = address.choice("example", names)
    if examples[1:]:
        st.selectbox(
            "Example",
            list(names),
            index=None,
            format_func=names.__getitem__,
            placeholder=unchosen,
            label_visibility="collapsed",
            width=260,
            **address.bound("example", chosen),
        )
    return None if chosen is None else list(names).index(chosen)


collection = frame.collection()
if not (examples := question.examples(collection)):
    invitation = "Press **Why?** on any search result, or click a picture to look inside it."
    gallery.gallery(collection, invitation, "Look inside this picture")
else:
    results, box = question.pictures(collection, "other"), question.box()
    with st.container(horizontal=True, vertical_alignment="center"):
        if st.button("Results" if results else "Find similar", icon=":material/arrow_back:"):
            address.visit("search", **address.current() | dict.fromkeys(OWN))
        view = choose_view(bool(box)) if results else "query"
        unchosen = "The first example" if view == "query" else "The nearest example"
        example = None if view == "result" else choose_example(examples, unchosen)
    if view in ("query", "result"):
        single.show(collection, results[0] if view == "result" else examples[example or 0])
    else:
        show = pair.show if view == "pair" else contrast.show
        show(collection, Asked(tuple(examples), results[0], box, example))
