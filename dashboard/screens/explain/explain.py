"""Explain: why a result matched, or what is made of one picture."""

from collections.abc import Sequence

import streamlit as st

import nearsight as ns
from nearsight.dashboard import address, frame, question
from nearsight.dashboard.components import gallery, uploading, viewer
from nearsight.dashboard.screens.explain import contrast, pair, single
from nearsight.dashboard.screens.explain.asked import OWN, Asked

VIEWS = {
    "pair": "Why they match",
    "contrast": "Two measures",
    "query": "Inside the query",
    "result": "Inside the result",
}


def choose_view(first: question.NamedPicture) -> str:
    absent = {"contrast": question.has_one_measure(), "query": first.slot == "words"}
    views = [it for it in VIEWS if not absent.get(it)]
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


def show(collection: ns.Collection, like: tuple[question.NamedPicture, ...]) -> None:
    pictures, results = question.examples(collection), question.pictures(collection, "other")
    with st.container(horizontal=True, vertical_alignment="center"):
        if st.button("Results" if results else "Find similar", icon=":material/arrow_back:"):
            address.visit("search", **address.current() | dict.fromkeys(OWN))
        slides = [viewer.Slide(it, box=own.box) for it, own in zip(pictures, like, strict=False)]
        viewer.button(collection, [*map(viewer.Slide, results[:1]), *slides], "explained")
        view, example = choose_view(like[0]) if results else "query", None
        if view == "query":
            example = choose_example(pictures, "The first example")
        elif view != "result":
            example = choose_example(like, "The nearest example")
    if view in ("query", "result"):
        single.show(collection, results[0] if view == "result" else pictures[example or 0])
    else:
        (pair if view == "pair" else contrast).show(collection, Asked(like, results[0], example))


collection = frame.collection()
like = question.queries(collection)
if question.examples(collection) or (like and question.pictures(collection, "other")):
    show(collection, like)
else:
    invitation = "Press **Why?** on any search result, or click a picture to look inside it."
    uploading.button()
    gallery.gallery(collection, invitation, "Look inside this picture")
