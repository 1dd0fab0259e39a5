"""Search: the gallery, or the results for the question in the address."""

from dataclasses import replace
from pathlib import Path

import streamlit as st

import nearsight as ns
from nearsight.dashboard import controls, downloading, frame, question
from nearsight.dashboard.components import filtering, gallery, selecting
from nearsight.dashboard.components.grid import SEARCH
from nearsight.dashboard.screens.search import asking, examples, method, results
from nearsight.dashboard.searches import PageSearch
from nearsight.dashboard.text import plain_errors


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
    settings, unlike = question.settings(collection), question.unwanted(collection)
    if method.beside():  # Its rows are plain rankings, and the controls must say so.
        settings = question.settings(collection, settings.measure)
    if all(isinstance(it.query, ns.Words) for it in like + unlike):
        main = st.container()
    else:
        side, main = st.columns([1, 3.4], gap="medium")
        with side, st.container(key="examples"):
            examples.show(collection)
    with main, plain_errors():
        with (tools := st.container(horizontal=True, vertical_alignment="center", gap="xsmall")):
            if not question.has_words():  # They always go by subject.
                controls.way(settings)
            where = filtering.control(collection)
            method.menu(settings)
        filtering.chips(collection)
        filters = tuple(map(ns.Where.parse, where))
        search = PageSearch(like, settings, method.how_many(), unlike, filters)
        if method.beside():
            shown = show_rows(collection, search)
        else:
            shown = results.show(collection, search, tools)
        selecting.toolbar(collection, shown)


st.html(Path(__file__).with_suffix(".css"))
collection = frame.collection()
like = question.queries(collection)
asking.bar(like)
if like:
    show_search(collection, like)
else:
    gallery.gallery(collection, "Click a picture to find others like it.", SEARCH.hint)
