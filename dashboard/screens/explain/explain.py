"""Explain: why a result matched, or what is made of one picture."""

import streamlit as st

from nearsight.dashboard import address, frame, question
from nearsight.dashboard.components import gallery
from nearsight.dashboard.screens.explain import contrast, pair, single

VIEWS = {
    "pair": "Why they match",
    "contrast": "Two measures",
    "query": "Inside the query",
    "result": "Inside the result",
}

collection = frame.collection()
if not (examples := question.examples(collection)):
    invitation = "Press **Why?** on any search result, or click a picture to look inside it."
    gallery.gallery(collection, invitation, "Look inside this picture")
else:
    results, boxed = question.pictures(collection, "other"), bool(question.box())
    with st.container(horizontal=True, vertical_alignment="center"):
        if st.button("Results" if results else "Find similar", icon=":material/arrow_back:"):
            address.visit(
                "search", **address.current() | dict.fromkeys(["other", "view", "against"])
            )
        views = [it for it in VIEWS if it != "contrast" or not boxed]  # A box has one measure.
        view = address.choice("view", views) or "pair"
        if results:
            st.segmented_control(
                "View",
                views,
                required=True,
                format_func=VIEWS.__getitem__,
                label_visibility="collapsed",
                **address.bound("view", view),
            )
        query, *more = examples
        if more and not boxed:  # The box is on the first.
            query = st.selectbox(
                "Example",
                examples,
                format_func=lambda it: it.name,
                label_visibility="collapsed",
                width=260,
            )
    if results and view == "pair":
        pair.show(collection, (query, results[0]))
    elif results and view == "contrast":
        contrast.show(collection, (query, results[0]))
    else:
        single.show(collection, results[0] if results and view == "result" else query)
