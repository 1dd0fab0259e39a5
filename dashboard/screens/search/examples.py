"""The pictures that a search is for and against, beside its results."""

import streamlit as st

import nearsight as ns
from nearsight.dashboard import address, question
from nearsight.dashboard.components import viewer
from nearsight.dashboard.components.box import boxable
from nearsight.dashboard.question import NamedPicture
from nearsight.dashboard.text import literal, plain_errors
from nearsight.files.pictures import encode_jpeg


def _drop(example: NamedPicture) -> None:
    others = [it for it in address.texts(example.slot) if it != example.key]
    question.change_examples(**{example.slot: others})


def _name(example: NamedPicture, removable: bool = True) -> None:
    st.caption(literal(example.name), width="stretch")
    if removable:
        st.button(
            "Leave out",
            key=f"drop-{example.slot}-{example.key}",
            help="Leave this example out",
            icon=":material/close:",
            type="tertiary",
            on_click=_drop,
            args=[example],
        )


def _thumbnail(collection: ns.Collection, example: NamedPicture) -> bytes:
    if isinstance(example.query, ns.Image):
        return collection.thumbnail(example.query)
    return encode_jpeg(collection.picture(example.query).rgb, 160)


def _list(collection: ns.Collection, title: str, examples: list[NamedPicture]) -> None:
    with st.container(gap="xsmall"):
        st.markdown(f"**{title}**")
        for example in examples:
            with st.container(horizontal=True, vertical_alignment="center", wrap=False):
                with plain_errors():
                    st.image(_thumbnail(collection, example), width=64)
                _name(example)


def _lead(collection: ns.Collection, example: NamedPicture, others: list[NamedPicture]) -> None:
    """The first example is large, and a box can be drawn on it."""
    box, alone = question.box(), len(question.queries(collection)) == 1
    slides = [viewer.Slide(example, box=box), *map(viewer.Slide, others)]
    with st.container(key="lead", gap="xsmall"):
        with plain_errors():
            boxable(collection.picture(example.query), box, question.set_box)
        with st.container(gap="xxsmall"):
            with st.container(horizontal=True, vertical_alignment="center", wrap=False):
                _name(example, not alone)
            if box:
                st.button("Use the whole picture", on_click=question.set_box, args=[None])
            else:
                st.caption("Drag a box on it to look for one part.")
            viewer.button(collection, slides, "examples")


def show(collection: ns.Collection) -> None:
    like, unlike = question.examples(collection), question.pictures(collection, "unlike")
    if like:
        _lead(collection, like[0], [*like[1:], *unlike])
    for title, examples in ("More like", like[1:]), ("Less like", unlike):
        if examples:
            _list(collection, title, examples)
