"""A search's results, as cards."""

from dataclasses import replace
from functools import partial

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

import nearsight as ns
from nearsight.dashboard import address, frame, question, waiting
from nearsight.dashboard.components import exporting, selecting, viewer
from nearsight.dashboard.components.grid import SEARCH, Action, Card, grid
from nearsight.dashboard.screens.search import account
from nearsight.dashboard.searches import PageSearch


def _card(search: PageSearch, rank: int, hit: ns.Hit) -> Card:
    distance = f"{hit.distance:.3f}" + (f" ± {hit.error:.3f}" if hit.error else "")
    return Card(hit.image, str(rank), distance, search.agrees(hit), hit.box, hit.verified)


def _search_anew(path: str) -> None:
    address.change(**dict.fromkeys(question.QUERY) | {"like": path})


def _grid(
    collection: ns.Collection,
    search: PageSearch,
    hits: list[tuple[int, ns.Hit]],
    key: str,
    row: str | None = None,
) -> None:
    """`row` is the measure, if this is one of several side by side."""

    def explain(path: str) -> None:
        address.visit("explain", **address.current() | {"other": path, "under": row})

    actions = [
        Action("Explain this match", explain, "Why?"),
        Action("More like this", partial(question.judge, wanted=True), "More"),
        Action("Less like this", partial(question.judge, wanted=False), "Less"),
    ]
    cards, click = [_card(search, *it) for it in hits], replace(SEARCH, run=_search_anew)
    query = next((viewer.Slide(it, box=search.box) for it in question.examples(collection)), None)
    ticked = selecting.selection(collection)
    grid(collection, cards, key, click, actions, ticked, 175, bool(row), query=query)


def _export(result: ns.Result) -> None:
    exporting.button(f"results-{result.settings.measure}", partial(ns.Export.of_result, result))


def _offer_recall(collection: ns.Collection, settings: ns.ResolvedSettings) -> None:
    if st.toggle("Measure what the shortlist misses"):
        recall = waiting.answer(
            collection,
            ("recall", settings),
            "Searching in full for a sample of pictures",
            lambda report: collection.shortlist_recall(progress=report, settings=settings),
        )
        st.caption(f"On 20 of its own pictures, it finds {recall:.1%} of the exact top 20.")


def show(collection: ns.Collection, search: PageSearch, tools: DeltaGenerator) -> list[ns.Image]:
    """Draw the results, the weak ones apart, and return them. Export joins the row of `tools`."""
    result = search.others(collection)
    if not result.hits:
        advice = "The examples themselves are not listed, nor is what a filter leaves out."
        frame.notice("No other picture to show", advice)
        return []
    with tools:
        _export(result)
    account.heading(search, result)
    # Only the last hits go apart. Taking weak ones from among the rest would undo the re-ranking.
    ranked = list(enumerate(result.hits, start=1))
    near = max((rank for rank, hit in ranked if not hit.weak), default=len(ranked))
    _grid(collection, search, ranked[:near], "results")
    if ranked[near:]:
        account.further(result)
        _grid(collection, search, ranked[near:], "weak-results")
    account.small_print(result)
    if result.shortlisted and not question.has_one_measure():
        _offer_recall(collection, search.settings)
    return [hit.image for hit in result.hits]


def show_row(collection: ns.Collection, search: PageSearch) -> list[ns.Image]:
    """Draw one measure's results in a row, and return them."""
    result, measure = search.others(collection), search.settings.measure
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        account.heading(search, result, row=True)
        _export(result)
    _grid(collection, search, list(enumerate(result.hits, start=1)), f"results-{measure}", measure)
    return [hit.image for hit in result.hits]
