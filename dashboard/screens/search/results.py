"""A search and its results."""

from dataclasses import replace

import streamlit as st

import nearsight as ns
from nearsight.dashboard import address, palette, question, waiting
from nearsight.dashboard.components import exporting, selecting
from nearsight.dashboard.components.grid import SEARCH, Action, Card, grid
from nearsight.dashboard.searches import PageSearch
from nearsight.dashboard.text import counted, duration, literal


def _cards(search: PageSearch, result: ns.Result) -> list[Card]:
    wanted = {example.category for example in search.like} - {None}
    return [
        Card(
            hit.image,
            str(rank),
            f"{hit.distance:.3f}" + (f" ± {hit.error:.3f}" if hit.error else ""),
            hit.category in wanted if wanted and hit.category else None,
        )
        for rank, hit in enumerate(result.hits, start=1)
    ]


def _search_anew(path: str) -> None:
    address.change(**dict.fromkeys(question.QUERY) | {"like": path})


def _judge(path: str, slot: str, opposite: str) -> None:
    others = [it for it in address.texts(opposite) if it != path]
    question.change_examples(**{slot: [*address.texts(slot), path], opposite: others})


def _status(search: PageSearch, result: ns.Result, cards: list[Card]) -> None:
    facts = [f"{counted(len(cards), 'result')} in {duration(result.seconds)}"]
    if any(card.agrees is not None for card in cards):
        facts.append(f"{sum(bool(card.agrees) for card in cards)} in the same category")
    name = result.settings.label
    if search.box:
        probes = address.text("probes") and result.settings.probes  # Its own are a long list.
        name = ", ".join(filter(None, ["Part of a picture", probes, *result.settings.rerankers]))
    colour = palette.QUIET if search.box else palette.of_measure(result.settings)
    badge = ":green-badge[Exact]" if result.exact else ":orange-badge[Not exact]"
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(
            f"{palette.mark(colour)} **{literal(name)}** &nbsp;{badge}&nbsp; "
            f":gray[{' · '.join(facts)}]",
            width="stretch",
        )
        file = f"results-{search.settings.measure}"
        exporting.button(file, lambda: ns.Export.of_result(result), "tertiary")
    if result.caveats:
        st.caption(literal(" ".join(result.caveats)))


def _offer_recall(collection: ns.Collection, settings: ns.ResolvedSettings) -> None:
    if st.toggle("Measure what the shortlist misses"):
        recall = waiting.answer(
            collection,
            ("recall", settings),
            "Searching in full for a sample of pictures",
            lambda report: collection.shortlist_recall(progress=report, settings=settings),
        )
        st.caption(f"On 20 of its own pictures, it finds {recall:.1%} of the exact top 20.")


def show(collection: ns.Collection, search: PageSearch, strip: bool = False) -> list[ns.Image]:
    """Draw the results, and return them."""
    result = search.run(collection)
    cards = _cards(search, result)
    _status(search, result, cards)

    def explain(path: str) -> None:
        own = question.changes(question.asked(collection), measure=search.settings.measure)
        state = address.current() | ({} if search.box else own)
        address.visit("explain", **state | {"other": path})

    actions = [
        Action("Explain this match", explain, "Why?"),
        Action("More like this", lambda path: _judge(path, "like", "unlike"), "More"),
        Action("Less like this", lambda path: _judge(path, "unlike", "like"), "Less"),
    ]
    click, key = replace(SEARCH, run=_search_anew), f"results-{search.settings.measure}"
    grid(collection, cards, key, click, actions, selecting.selection(collection), 175, strip)
    if result.shortlisted and not (strip or search.box):
        _offer_recall(collection, search.settings)
    return [hit.image for hit in result.hits]
