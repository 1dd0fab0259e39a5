"""Explain: why a result matched, or what is made of one picture."""

import streamlit as st

from dashboard import address, asking, frame
from dashboard.components.grid import Action
from dashboard.sections import gallery, pair, single

VIEWS = {"pair": "Why they match", "query": "Inside the query", "result": "Inside the result"}

collection = frame.collection()
if not (address.texts("like") or address.texts("upload")):
    invitation = "Press **Why?** on any search result, or click a picture to look inside it."
    gallery.gallery(
        collection,
        Action(invitation, "Look inside this picture", lambda it: address.change(like=it)),
    )
else:
    with st.container(horizontal=True, vertical_alignment="center"):
        paired = address.text("other") is not None
        if st.button("Results" if paired else "Find similar", icon=":material/arrow_back:"):
            address.visit("search", **address.current() | {"other": None, "view": None})
        view = it if (it := address.text("view")) in VIEWS else "pair"
        if paired:
            st.segmented_control(
                "View",
                list(VIEWS),
                required=True,
                format_func=VIEWS.__getitem__,
                label_visibility="collapsed",
                **address.bound("view", view),
            )
        query, *more = examples = asking.examples(collection)
        if more:
            query = st.selectbox(
                "Example",
                examples,
                format_func=lambda it: it.name,
                label_visibility="collapsed",
                width=260,
            )
    results = asking.stored(collection, "other")
    if results and view == "pair":
        pair.show(collection, (query, results[0]))
    else:
        single.show(collection, results[0] if results and view == "result" else query)
