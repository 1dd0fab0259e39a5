"""Search: the gallery, or the results for the question in the address."""

from dataclasses import replace
from pathlib import Path

import streamlit as st

import nearsight as ns
from nearsight.dashboard import address, controls, downloading, frame, question
from nearsight.dashboard.components import gallery, selecting, uploading
from nearsight.dashboard.components.grid import SEARCH
from nearsight.dashboard.screens.search import examples, method, results
from nearsight.dashboard.searches import PageSearch
from nearsight.dashboard.text import plain_errors
from nearsight.search.filters import filters_for


def top_bar(searching: bool) -> None:
    with st.container(horizontal=True, vertical_alignment="center", key="asking"):
        if searching:
            st.button(
                "All pictures",
                icon=":material/arrow_back:",
                key="all-pictures",
                on_click=lambda: address.change(**dict.fromkeys(question.QUERY)),
            )
        with st.container(width="content", key="adding" if searching else None):
            uploading.button(first=not searching)


def show_rows(collection: ns.Collection, search: PageSearch) -> list[ns.Image]:
    method.choose_beside()
    described, shown = downloading.ensure(collection, search.settings), []
    for measure in method.beside():
        with plain_errors():
            settings = question.settings(collection, measure)
            so_far = described if settings.probes == search.settings.probes else None
            row = replace(search, settings=settings, described=so_far)
            shown += results.show_row(collection, row)
    return shown


def show_search(collection: ns.Collection, like: tuple[question.NamedPicture, ...]) -> None:
    settings = question.settings(collection)
    side, main = st.columns([1, 3.4], gap="medium")
    with side, st.container(key="examples"):
        examples.show(collection)
    with main, plain_errors():
        with st.container(horizontal=True, vertical_alignment="center", key="ways", gap="xsmall"):
            controls.way(settings)
            method.menu(settings)
            filters = filters_for(controls.category(collection.categories()))
        unlike = question.unwanted(collection)
        search = PageSearch(like, settings, method.how_many(), unlike, filters)
        show = show_rows if method.beside() else results.show
        selecting.toolbar(collection, show(collection, search))


st.html(Path(__file__).with_suffix(".css"))
collection = frame.collection()
like = question.queries(collection)
top_bar(bool(like))
if like:
    show_search(collection, like)
else:
    gallery.gallery(collection, "Click a picture to find others like it.", SEARCH.hint)
