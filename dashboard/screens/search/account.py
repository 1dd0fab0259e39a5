"""What a search did: in plain words, and then in the measure's."""

from itertools import pairwise

import streamlit as st

import nearsight as ns
from nearsight.dashboard import address, palette, question
from nearsight.dashboard.searches import PageSearch
from nearsight.dashboard.text import counted, duration, literal, way_summary, way_title


def _method(search: PageSearch, settings: ns.ResolvedSettings) -> str:
    if search.like[0].slot == "words":
        return ", ".join(["Words", str(settings.probes), *settings.rerankers])
    if not search.box:
        return settings.label
    probes = address.text("probes") and settings.probes  # A box's own are a long list.
    return ", ".join(filter(None, ["Part of a picture", probes, *settings.rerankers]))


def _facts(search: PageSearch, result: ns.Result) -> list[str]:
    hits = result.hits
    facts = [f"{counted(len(hits), 'result')} in {duration(result.seconds)}"]
    if verdicts := [it for it in map(search.agrees, hits) if it is not None]:
        facts.append(f"{sum(verdicts)} in the same category")
    if any(round(a.distance, 3) > round(b.distance, 3) for a, b in pairwise(hits)):
        facts.append("re-ranked, so the distances are out of order")
    elif result.exact:
        facts.append("no shortcuts taken")
    return facts


def _own_caveats() -> set[str]:
    """The rerankers' are the same for every search, so they go in the small print."""
    return {it.caveat for it in ns.RERANKERS.values()}


def _weakness(result: ns.Result) -> None:
    """Say that nothing is near, and offer what is likelier to work."""
    with st.container(border=True, horizontal=True, vertical_alignment="center", key="weak"):
        st.markdown(f":orange[:material/search_off:] **{literal(result.account)}**")
        if by := result.advice:
            st.button(
                f'Try "{way_title(by)}"',
                help=f"It looks for {way_summary(by)}.",
                type="primary",
                on_click=question.set_way,
                args=[by],
            )


def heading(search: PageSearch, result: ns.Result, row: bool = False) -> None:
    """A `row` is one of several measures, and goes by its measure's name."""
    name, facts = literal(_method(search, result.settings)), _facts(search, result)
    with st.container(gap=None):
        if row:
            st.markdown(f"{palette.mark(palette.of_measure(result.settings))} **{name}**")
        elif result.weak:
            _weakness(result)
        else:
            st.markdown(literal(result.account))
        st.caption(" · ".join(facts if row else [name, *facts]))
        if caveats := [it for it in result.caveats if it not in _own_caveats()]:
            st.caption(literal(" ".join(caveats)))


def further(result: ns.Result) -> None:
    """The heading of the weak hits that follow good ones."""
    if result.by == "object":
        st.markdown("**Not verified** &nbsp;:gray[These come next by their look.]")
    else:
        st.markdown("**Further away** &nbsp;:gray[These are not much like it.]")


def small_print(result: ns.Result) -> None:
    method = result.settings.method
    lines = [] if question.has_one_measure() else [f"{method.title}: {method.summary}"]
    lines += ["The number under each picture is its distance, and lower is nearer."]
    st.caption(literal(" ".join(lines + [it for it in result.caveats if it in _own_caveats()])))
