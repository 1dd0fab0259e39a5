"""Search: the gallery, or the results for the examples in the address."""

from dataclasses import replace

import streamlit as st

import nearsight as ns
from nearsight.dashboard import address, controls, frame, question
from nearsight.dashboard.components import gallery, selecting
from nearsight.dashboard.components.box import boxable
from nearsight.dashboard.components.grid import SEARCH
from nearsight.dashboard.screens.search import results
from nearsight.dashboard.searches import PageSearch
from nearsight.dashboard.text import literal, plain_errors
from nearsight.files.pictures import encode_jpeg
from nearsight.search.filters import filters_for

TOP, MOST_SHOWN = 20, 200


def drop(example: question.NamedPicture) -> None:
    others = [it for it in address.texts(example.slot) if it != example.key]
    question.change_examples(**{example.slot: others})


def thumbnail(collection: ns.Collection, example: question.NamedPicture) -> bytes:
    if isinstance(example.query, ns.Image):
        return collection.thumbnail(example.query)
    return encode_jpeg(collection.picture(example.query).rgb, 160)


def list_examples(
    collection: ns.Collection, title: str, examples: list[question.NamedPicture]
) -> None:
    st.markdown(f"**{title}**")
    for example in examples:
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            with plain_errors():
                st.image(thumbnail(collection, example), width=80)
            st.caption(literal(example.name), width="stretch")
            st.button(
                ":material/close:",
                key=f"drop-{example.slot}-{example.key}",
                help="Leave this example out",
                type="tertiary",
                on_click=drop,
                args=[example],
            )


def show_query(
    collection: ns.Collection,
    like: list[question.NamedPicture],
    unlike: list[question.NamedPicture],
) -> None:
    box = question.box()
    if box or not (like[1:] or unlike):
        boxable(collection.picture(like[0].query), box, question.set_box)
        st.text(like[0].name)
        if box:
            st.button(
                "Use the whole picture", on_click=lambda: address.change(box=None, probes=None)
            )
        else:
            st.caption("Drag a box on it to look for one part.")
        like = like[1:]
    for title, examples in ("More like", like), ("Less like", unlike):
        if examples:
            list_examples(collection, title, examples)


def how_many() -> int:
    top = address.number("top", int)
    if top is not None and not 1 <= top <= MOST_SHOWN:
        address.reject("top", f"The number of results must be from 1 to {MOST_SHOWN}.")
    return address.number("top", int) or TOP


def choose_method(settings: ns.ResolvedSettings, top: int, beside: list[str], boxed: bool) -> None:
    """A box has one measure."""
    if not boxed:
        controls.measure(settings)
    with st.popover("Advanced", icon=":material/tune:"), st.container(width=320):
        controls.probes(settings)
        controls.epsilon(settings)
        st.number_input("Results", 1, MOST_SHOWN, step=10, **address.bound("top", top))
        controls.exact(settings)
    controls.rerankers(settings)
    if not boxed:
        usual = [name for name, it in ns.MEASURES.items() if it.parts == settings.method.parts]
        st.toggle(
            "Side by side",
            **address.bound(
                "several", bool(beside), write=lambda on: address.change(beside=on and usual)
            ),
        )


def show_search(collection: ns.Collection, like: list[question.NamedPicture]) -> None:
    side, main = st.columns([1, 3.4], gap="medium")
    with side:
        st.button(
            "All pictures",
            icon=":material/arrow_back:",
            on_click=lambda: address.change(**dict.fromkeys(question.QUERY)),
        )
    with main, plain_errors():
        unlike, top = question.pictures(collection, "unlike"), how_many()
        settings, box = question.settings(collection), question.box()
        beside = [] if box else address.choices("beside", ns.MEASURES)
        with side:
            with plain_errors():
                show_query(collection, like, unlike)
            with st.popover("Add an example", icon=":material/add_photo_alternate:"):
                gallery.uploader("Upload one, or press More on any result.")
        with st.container(horizontal=True, vertical_alignment="center"):
            category = controls.category(collection.categories())
            choose_method(settings, top, beside, bool(box))
        filters = filters_for(category)
        search = PageSearch(tuple(like), settings, top, tuple(unlike), box, filters)
        shown = []
        if beside:
            st.pills(
                "Measures",
                list(ns.MEASURES),
                selection_mode="multi",
                format_func=controls.measure_title,
                label_visibility="collapsed",
                **address.bound("beside", beside),
            )
            for measure in beside:
                with plain_errors():
                    row = replace(search, settings=question.settings(collection, measure))
                    shown += results.show(collection, row, strip=True)
        else:
            shown = results.show(collection, search)
            if not box:
                method = settings.method
                st.caption(literal(f"{method.title}: {method.summary} Lower is nearer."))
        selecting.toolbar(collection, shown)


collection = frame.collection()
if examples := question.examples(collection):
    show_search(collection, examples)
else:
    gallery.gallery(collection, "Click a picture to find others like it.", SEARCH.hint)
