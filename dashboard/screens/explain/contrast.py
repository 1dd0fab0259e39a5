"""Why two measures disagree on a pair."""

from collections.abc import Sequence
from dataclasses import replace

import streamlit as st

import nearsight as ns
from nearsight.dashboard import address, controls, downloading, palette, question, waiting
from nearsight.dashboard.charts import picture
from nearsight.dashboard.components.matching import matching
from nearsight.dashboard.figures import matchings
from nearsight.dashboard.figures.pictures import HOTTEST, heated
from nearsight.dashboard.presses import key_for
from nearsight.dashboard.screens.explain import asked
from nearsight.dashboard.screens.explain.asked import Asked
from nearsight.dashboard.searches import PageSearch
from nearsight.dashboard.text import literal

_RANKED, _DISPUTES = 1000, 8


def _choose_rival(settings: ns.ResolvedSettings) -> str:
    offered = [name for name in ns.MEASURES if name != settings.measure]
    wishes = [*address.choices("against", ns.MEASURES), *address.texts("beside"), *offered]
    rival = next(name for name in wishes if name in offered)
    st.markdown("against")
    st.selectbox(
        "Against",
        offered,
        format_func=controls.measure_title,
        label_visibility="collapsed",
        width=150,
        **address.bound("against", rival),
    )
    return rival


def _standing(
    collection: ns.Collection, pair: Asked, why: ns.Explanation, described: int | None
) -> str:
    """As on the Search page, the query takes no rank."""
    query = pair.like[why.example]
    if query.key == pair.result.key:
        return "finds the query itself"
    found = PageSearch((query,), why.settings, _RANKED, described=described).others(collection)
    paths = [hit.path for hit in found.hits]
    if pair.result.key not in paths:
        return f"does not rank it in the first {len(paths):,}"
    rank, others = paths.index(pair.result.key) + 1, len(collection) - (query.slot == "like")
    return f"ranks it {'' if found.exact else 'about '}{rank:,} of {others:,}"


def _heat_legend() -> None:
    keys = zip(
        palette.HEAT, ("nothing", "the average", f"{HOTTEST} times that or more"), strict=True
    )
    told = " &ensp; ".join(f"{palette.mark(colour, '■')} {words}" for colour, words in keys)
    st.caption(f"What each part adds to the distance, for its area: &ensp; {told}", width="content")


def _heat(why: ns.Explanation, names: Sequence[str]) -> None:
    if why.burdens is None:
        st.markdown(literal(why.summary()))
        return
    views = list(map(heated, why.sides, why.burdens))
    widths = [min(max(view.shape[1] / view.shape[0], 0.5), 2.5) for view in views]
    for column, view, name in zip(st.columns(widths, wrap=False), views, names, strict=True):
        with column:
            picture(view, name)


def _disputes(collection: ns.Collection, pair: Asked, both: Sequence[ns.Explanation]) -> None:
    if listed := ns.disputes(*both)[:_DISPUTES]:
        key = pair, both[0].settings, both[1].settings
        scene = waiting.answer(
            collection, key, "Drawing", lambda _: matchings.of_disputes(both, listed)
        )
        matching(scene, pair.names(both[0]), key_for("scene", key), tall=26)


def show(collection: ns.Collection, pair: Asked) -> None:
    first = replace(asked.settings(collection), by=None, rerank="")
    with st.container(horizontal=True, vertical_alignment="center"):
        asked.choose_measure(first)
        second = replace(question.settings(collection, _choose_rival(first)), by=None, rerank="")
        st.space("stretch")
        alike = first.method.parts == second.method.parts
        asked.tune(collection, second if alike and first.epsilon is None else first)
    both = [pair.explain(collection, first)]
    both.append(replace(pair, example=both[0].example).explain(collection, second))
    described = downloading.ensure(collection, first)
    standings = [_standing(collection, pair, it, described if alike else None) for it in both]
    with st.container(horizontal=True, horizontal_alignment="distribute"):
        st.caption("Each has its own scale, so compare the ranks.", width="content")
        if any(why.costs for why in both):
            _heat_legend()
    for column, why, standing in zip(st.columns(2, border=True), both, standings, strict=True):
        with column:
            st.markdown(
                f"#### {palette.mark(palette.of_measure(why.settings))} "
                f"{literal(why.settings.method.title)} {standing} "
                f"&nbsp;:gray[at distance {why.distance:.3f}]"
            )
            _heat(why, pair.names(why))
            st.caption(literal(why.account()))
    _disputes(collection, pair, both)
