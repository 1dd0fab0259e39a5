"""Choosing what to compare."""

import re
from collections.abc import Callable, Sequence

import streamlit as st

import nearsight as ns
from nearsight.dashboard import controls, waiting
from nearsight.dashboard.text import counted, duration

_SAMPLES = (50, 200, 1000)
_EPSILON_FACTORS = (0.5, 0.75, 1, 1.25, 1.5)  # Suggestions, around the usual value.


def start(collection: ns.Collection, work: Callable[[ns.Reporter], ns.Evaluation]) -> None:
    waiting.start((collection, "comparing"), work)
    st.rerun()


def _epsilons(usual: Sequence[ns.ResolvedSettings]) -> list[float]:
    bases = [it.epsilon for it in usual if it.epsilon is not None]
    hint = f"Try several values, to find the best. {controls.EPSILON_HINT}"
    if not st.toggle("Sweep ε", help=hint, disabled=not bases) or not bases:
        return []
    suggested = sorted({float(f"{base * it:.2g}") for base in bases for it in _EPSILON_FACTORS})
    typed = st.text_input(
        "ε values", " ".join(f"{it:g}" for it in suggested), label_visibility="collapsed"
    )
    try:
        return [float(it) for it in re.split(r"[,;]*\s+|;|,(?=\d*\.)", typed.strip(" ,;")) if it]
    except ValueError as error:
        raise ns.NearsightError("Write the ε values with points and spaces: 0.4 0.6 0.8") from error


def form(collection: ns.Collection, images: int) -> None:
    measures = st.pills(
        "Measures",
        list(ns.MEASURES),
        selection_mode="multi",
        default=[name for name, it in ns.MEASURES.items() if it.parts == "regions"],
        format_func=controls.measure_title,
    )
    left, middle, right = st.columns(3)
    probes = left.multiselect(
        "Probe sets",
        list(ns.PROBE_SETS),
        accept_new_options=True,
        filter_mode="prefix",
        placeholder="The usual one",
    )
    with middle, st.container(gap="xxsmall"):
        epsilons = _epsilons(collection.combinations(measure=measures, probes=probes))
    samples = [*(size for size in _SAMPLES if size < images), 0]
    count = right.segmented_control(
        "Queries",
        samples,
        default=samples[:2][-1],
        required=True,
        format_func=lambda it: f"{it or 'All'}",
    )
    bar = st.container(horizontal=True, vertical_alignment="center", gap="medium")
    run = bar.button("Run the comparison", type="primary", disabled=not measures)
    rerank = ",".join(name for name in ns.RERANKERS if bar.toggle(f"With {name}"))
    settings = collection.combinations(
        measure=measures, probes=probes, epsilon=epsilons, rerank=rerank
    )
    if run:
        start(
            collection, lambda it: collection.evaluate(settings, queries=count or None, progress=it)
        )
    if measures:
        for it in settings:
            waiting.prepare(collection, it)
        seconds = waiting.answer(
            collection,
            (settings, count),
            "Estimating the time",
            lambda _: collection.estimate_seconds(settings, count or None),
        )
        estimate = f"about {duration(int(seconds) + 1)}" + f", and more for {rerank}" * bool(rerank)
        bar.markdown(f":material/timer: {counted(len(settings), 'setting')}: {estimate}")
