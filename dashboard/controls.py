"""The controls that Search and Explain share. Each reads and writes the address."""

import streamlit as st

import nearsight as ns
from dashboard import address
from dashboard.text import NO_CATEGORY, literal

EPSILON_HINT = (
    "How different two parts may be and still count as alike. "
    "Lower is stricter; too high, and everything looks alike."
)


def measure_title(name: str) -> str:
    return ns.MEASURES[name].title


def measure(settings: ns.Settings) -> None:
    def choose() -> None:
        chosen = ns.MEASURES[st.session_state[binding["key"]]]
        unfit = () if chosen.parts == settings.method.parts else ("probes", "epsilon")
        address.change(measure=chosen.name, **dict.fromkeys(unfit))

    binding = address.bound("measure", settings.measure)
    st.selectbox(
        "Measure",
        list(ns.MEASURES),
        format_func=measure_title,
        key=binding["key"],
        on_change=choose,
        icon=":material/straighten:",
        label_visibility="collapsed",
        width=160,
    )


def category(counts: dict[str, int]) -> str | None:
    """`None` stands for all, and "" for the images that have none."""
    chosen = address.text("category")
    if chosen not in counts:
        chosen = None
    if any(counts):
        st.selectbox(
            "Category",
            list(counts),
            index=None,
            format_func=lambda name: f"{name or NO_CATEGORY} ({counts[name]:,})",
            placeholder="All categories",
            icon=":material/filter_list:",
            label_visibility="collapsed",
            width=190,
            **address.bound("category", chosen, "page"),
        )
    return chosen


def probes(settings: ns.Settings) -> None:
    """The probes, and the tile size or number of colours, as far as the measure has them."""
    if settings.probes is not None:
        usual = ns.Settings(settings.measure).resolved().probes
        named = ns.PROBE_SETS.get(settings.probes)
        st.selectbox(
            "Probes: what is looked at",
            list(dict.fromkeys([usual, *ns.PROBE_SETS, settings.probes])),
            accept_new_options=True,
            help="Choose a set, or type probes joined by commas, such as `l,a,b`.",
            **address.bound("probes", settings.probes, "epsilon"),
        )
        if named:
            st.caption(literal(named.summary))
    if settings.tile is not None:
        st.number_input("Tile size in pixels", 1, **address.bound("tile", settings.tile))
    if settings.colours is not None:
        st.number_input("Dominant colours", 1, **address.bound("colours", settings.colours))


def widest_epsilon(settings: ns.Settings) -> float:
    """The end of ε's range: twice the usual value for these probes, or more if that is asked."""
    usual = ns.Settings(settings.measure, settings.probes).resolved().epsilon or 0.5
    return max(2 * usual, settings.epsilon or 0.0)


def epsilon(settings: ns.Settings, tooltip: str | None = None) -> None:
    if settings.epsilon is not None:
        widest = widest_epsilon(settings)
        step = 0.01 if widest > 0.5 else 0.005
        binding = address.bound("epsilon", settings.epsilon)
        st.slider("Tolerance ε", 0.0, widest, step=step, format="%g", help=tooltip, **binding)
        if not tooltip:
            st.caption(EPSILON_HINT)
