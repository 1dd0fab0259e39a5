"""Choosing what to compare."""

import re
from collections.abc import Sequence
from contextlib import suppress

import streamlit as st

import nearsight as ns
from nearsight.dashboard import address, controls, waiting
from nearsight.dashboard.jobs import Stopped
from nearsight.dashboard.presses import pressed
from nearsight.dashboard.text import counted, duration

_SAMPLES = (50, 200, 1000)
_EPSILON_FACTORS = (0.5, 0.75, 1, 1.25, 1.5)  # Suggestions, around the usual value.


def start(collection: ns.Collection, settings: Sequence[ns.Settings], count: int | None) -> None:
    def work(report: ns.Reporter) -> str:
        """Give the run's id, also if it was cancelled, so that the page goes on to show it."""
        begun: list[ns.Run] = []
        try:
            collection.evaluate(settings, queries=count, progress=report, on_start=begun.append)
        except Stopped:
            if not begun:
                raise
        return begun[-1].id

    waiting.start((collection, "comparing"), work)
    address.change(run=None)
    st.rerun()


def resume(collection: ns.Collection, run: ns.Run) -> None:
    def work(report: ns.Reporter) -> str:
        with suppress(Stopped):
            collection.resume_run(run, progress=report)
        return run.id

    waiting.start((collection, "comparing"), work)
    address.change(run=run.id)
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
    with bar:
        run = pressed("Run the comparison", type="primary", disabled=not measures)
    rerank = ",".join(name for name in ns.RERANKERS if bar.toggle(f"With {name}"))
    settings = collection.combinations(
        measure=measures, probes=probes, epsilon=epsilons, rerank=rerank
    )
    if run:
        start(collection, settings, count or None)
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
