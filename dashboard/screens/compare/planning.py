"""Choosing what to compare."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

import streamlit as st

import nearsight as ns
from nearsight.dashboard import controls, waiting
from nearsight.dashboard.components import filtering
from nearsight.dashboard.jobs import Stopped
from nearsight.dashboard.presses import pressed
from nearsight.dashboard.screens.compare.place import open_run
from nearsight.dashboard.text import counted, duration, way_title
from nearsight.engine.settings import WAYS

_SAMPLES = (50, 200, 1000)
_EPSILON_FACTORS = (0.5, 0.75, 1, 1.25, 1.5)  # Suggestions, around the usual value.


def start(
    collection: ns.Collection,
    settings: Sequence[ns.Settings],
    count: int | None,
    where: Sequence[str],
) -> None:
    def work(report: ns.Reporter) -> str:
        """Give the run's id, also if it was cancelled, so that the page goes on to show it."""
        begun: list[ns.Run] = []
        try:
            collection.evaluate(
                settings, queries=count, where=where, progress=report, on_start=begun.append
            )
        except Stopped:
            if not begun:
                raise
        return begun[-1].id

    waiting.start((collection, "comparing"), work)
    open_run(None)
    st.rerun()


def resume(collection: ns.Collection, run: ns.Run) -> None:
    def work(report: ns.Reporter) -> str:
        with suppress(Stopped):
            collection.resume_run(run, progress=report)
        return run.id

    waiting.start((collection, "comparing"), work)
    open_run(run.id)
    st.rerun()


def _epsilons(usual: Sequence[ns.ResolvedSettings]) -> list[float]:
    """What was typed stays, whatever else changes. The suggestions stand in for an empty box."""
    bases = [it.epsilon for it in usual if it.epsilon is not None]
    hint = f"Try several values, to find the best. {controls.EPSILON_HINT}"
    if not st.toggle("Sweep ε", key="sweep", help=hint, disabled=not bases) or not bases:
        return []
    suggested = sorted({float(f"{base * it:.2g}") for base in bases for it in _EPSILON_FACTORS})
    typed = st.text_input(
        "ε values",
        key="epsilons",
        placeholder=" ".join(f"{it:g}" for it in suggested),
        label_visibility="collapsed",
        persist_state="session",
    )
    try:
        values = re.split(r"[,;]*\s+|;|,(?=\d*\.)", typed.strip(" ,;"))
        return [float(it) for it in values if it] or suggested
    except ValueError as error:
        raise ns.NearsightError("Write the ε values with points and spaces: 0.4 0.6 0.8") from error


def _ways(collection: ns.Collection) -> list[ns.ResolvedSettings]:
    """A way that needs a model is chosen at first only if the collection has it."""
    usual = ["auto", "look", *["subject"] * collection.is_prepared(by="subject")]
    chosen = st.pills(
        "Ways to search",
        WAYS,
        selection_mode="multi",
        default=usual,
        format_func=way_title,
        key="ways",
    )
    return list(collection.combinations(by=chosen)) if chosen else []


def _measures(collection: ns.Collection) -> list[ns.ResolvedSettings]:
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
    rerank = [
        it.name for it in ns.RERANKERS.values() if right.toggle(f"With {it.name}", help=it.summary)
    ]
    choices = {"measure": measures, "probes": probes, "epsilon": epsilons}
    return list(collection.combinations(**choices, rerank=",".join(rerank))) if measures else []


def form(collection: ns.Collection, images: int) -> None:
    ways = _ways(collection)
    covered = {replace(it, by=None) for it in ways}
    settings = (*ways, *(it for it in _measures(collection) if it not in covered))
    with st.container(horizontal=True, vertical_alignment="bottom"):
        sampling, where = st.container(width="content"), filtering.control(collection)
    filtering.chips(collection)
    samples = [*(size for size in _SAMPLES if size < min(images, collection.count(where=where))), 0]
    count = sampling.segmented_control(
        "Pictures to search with",
        samples,
        default=samples[:2][-1],
        required=True,
        format_func=lambda it: f"{it or 'All'}",
    )
    for it in settings:  # This comes first, since running would fetch a model without asking.
        waiting.prepare(collection, it)
    with st.container(horizontal=True, vertical_alignment="center", gap="medium"):
        if pressed("Run the comparison", type="primary", disabled=not settings):
            start(collection, settings, count or None, where)
        if settings:
            seconds = waiting.answer(
                collection,
                (settings, count, where),
                "Estimating the time",
                lambda _: collection.estimate_seconds(settings, count or None, where=where),
            )
            estimate = f"{counted(len(settings), 'setting')}: about {duration(int(seconds) + 1)}"
            rerankers = dict.fromkeys(name for it in settings for name in it.rerankers)
            more = f", and more for {', '.join(rerankers)}" * bool(rerankers)
            st.markdown(f":material/timer: {estimate}{more}")
