"""The controls that Search and Explain share. Each reads and writes the address."""

from functools import partial

import streamlit as st

import nearsight as ns
from nearsight.dashboard import address, question
from nearsight.dashboard.text import literal, way_title
from nearsight.engine.settings import WAYS

EPSILON_HINT = (
    "How different two parts may be and still count as alike. "
    "Lower is stricter; too high, and everything looks alike."
)
_AMOUNTS = {
    "size_weight": ("Size weight", "How much it counts that two regions differ in size.", 0.5),
    "rounding": ("Rounding", "Tiles' values are rounded to this. Finer is slower.", 0.005),
}


def measure_title(name: str) -> str:
    return ns.MEASURES[name].title


def way(settings: ns.ResolvedSettings) -> None:
    st.segmented_control(
        "Way to search",
        WAYS,
        required=True,
        format_func=way_title,
        label_visibility="collapsed",
        size="large",
        **address.bound("by", settings.way, write=question.set_way),
    )


def _bound(settings: ns.ResolvedSettings, name: str) -> address.Binding:
    def write(value: object) -> None:
        address.change(**question.changes(settings, **{name: value}))

    return address.bound(name, getattr(settings, name), write=write)


def exact(settings: ns.ResolvedSettings) -> None:
    hint = "Use no shortlist and no estimate, however long it takes."
    st.toggle("No shortcuts", help=hint, **_bound(settings, "exact"))


def rerankers(settings: ns.ResolvedSettings) -> None:
    def switch(name: str, on: bool) -> None:
        others = [it for it in settings.rerankers if it != name]
        rerank = ",".join(others + [name] * on)
        address.change(**question.changes(settings, rerank=rerank), diffuse=None)

    for name, reranker in ns.RERANKERS.items():
        binding = address.bound(name, name in settings.rerankers, write=partial(switch, name))
        needed = settings.by == "object" and name == "geometry"
        st.toggle(name.capitalize(), help=reranker.summary, disabled=needed, **binding)


def measure(settings: ns.ResolvedSettings) -> None:
    st.selectbox(
        "Measure",
        list(ns.MEASURES),
        format_func=measure_title,
        icon=":material/straighten:",
        label_visibility="collapsed",
        width=170,
        **_bound(settings, "measure"),
    )


def probes(settings: ns.ResolvedSettings) -> None:
    """How pictures are described: each setting that the measure has, but for ε."""
    if settings.probes is not None:
        usual = ns.Settings(settings.measure).resolved().probes
        named = ns.PROBE_SETS.get(settings.probes)
        st.selectbox(
            "Probes: what is looked at",
            list(dict.fromkeys([usual, *ns.PROBE_SETS, settings.probes])),
            accept_new_options=True,
            filter_mode="prefix",
            help="Choose a set, or type probes joined by commas, such as `l,a,b`.",
            **_bound(settings, "probes"),
        )
        if named:
            st.caption(literal(named.summary))
    if settings.tile is not None:
        st.number_input("Tile size in pixels", 1, **_bound(settings, "tile"))
    if settings.colours is not None:
        st.number_input("Dominant colours", 1, **_bound(settings, "colours"))
    for name, (label, hint, step) in _AMOUNTS.items():
        if getattr(settings, name) is not None:
            binding = _bound(settings, name)
            st.number_input(label, 0.0, step=step, format="%g", help=hint, **binding)


def widest_epsilon(settings: ns.ResolvedSettings) -> float:
    """The end of ε's range: twice the usual value for these probes, or more if that is asked."""
    return max(2 * (settings.usual_epsilon or 0.5), settings.epsilon or 0.0)


def epsilon(settings: ns.ResolvedSettings, tooltip: str | None = None) -> None:
    if settings.epsilon is not None:
        widest = widest_epsilon(settings)
        step = 0.01 if widest > 0.5 else 0.005
        binding = _bound(settings, "epsilon")
        st.slider("Tolerance ε", 0.0, widest, step=step, format="%g", help=tooltip, **binding)
        if not tooltip:
            st.caption(EPSILON_HINT)


def tuning(settings: ns.ResolvedSettings) -> None:
    """ε and the rest, for a row."""
    if settings.epsilon is not None:
        with st.container(width=220):
            epsilon(settings, EPSILON_HINT)
    with st.popover("Advanced", icon=":material/tune:"), st.container(width=320):
        probes(settings)
