"""Why two images are as near as they are."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import streamlit as st

import nearsight as ns
from nearsight.dashboard import controls, question, waiting
from nearsight.dashboard.charts import chart, heading
from nearsight.dashboard.figures import explanations as figures
from nearsight.dashboard.screens.explain import items
from nearsight.dashboard.screens.explain.items import ShownPair
from nearsight.dashboard.text import literal, plain_errors

_CURVE_POINTS = 21


def _tolerance(
    collection: ns.Collection, pair: ShownPair, explanation: ns.Explanation, lit: Sequence[Any]
) -> None:
    settings = explanation.settings
    space, curve = st.columns(2, gap="medium")
    with space:
        heading("Feature space", "Each dot is a part, sized by its area. Close dots look alike.")
        chart(figures.feature_space(explanation, lit), "space", "Both pictures' parts")
    with curve, plain_errors():
        heading("Nearness against ε", "Nearness is 1 minus the distance. The dot is the ε in use.")
        epsilons = np.linspace(0, controls.widest_epsilon(settings), _CURVE_POINTS).tolist()
        # The curve keeps rounding in proportion to ε, so moving ε leaves it as it is.
        fineness = (settings.rounding or 0) / (settings.epsilon or 1)
        points = waiting.answer(
            collection,
            (pair, replace(settings, epsilon=epsilons[-1], rounding=None), round(fineness, 9)),
            "Trying each ε",
            lambda _: explanation.curve(epsilons),
        )
        chart(figures.nearness_curve(points, explanation), "curve", "Nearness against ε")


def explained(
    collection: ns.Collection,
    pair: ShownPair,
    settings: ns.ResolvedSettings,
    box: tuple[int, ...] | None = None,
) -> ns.Explanation:
    if not waiting.is_usual(collection, settings):
        waiting.prepare(collection, settings)
    return waiting.answer(
        collection,
        (pair, box, settings),
        f"Comparing the two by {settings.method.title}",
        lambda _: collection.explain(pair[0].query, pair[1].query, box=box, settings=settings),
    )


def show(collection: ns.Collection, pair: ShownPair) -> None:
    settings, box = question.settings(collection), question.box()
    with st.container(horizontal=True, vertical_alignment="center"):
        verdict = st.container(width="stretch", gap="xxsmall")
        if not box:
            controls.measure(settings)
            controls.tuning(settings)
    explanation = explained(collection, pair, settings, box)
    badge = ""
    if isinstance(explanation, ns.ClassExplanation):
        badge = ":green-badge[Near sets]" if explanation.near else ":gray-badge[Not near sets]"
    verdict.markdown(f"### Distance {explanation.distance:.3f} &nbsp;{badge}")
    summary = "Your box, and where it fits best." if box else settings.method.summary
    verdict.caption(f"{literal(summary)} 0 means the same.")
    key = f"{hash((pair, box, settings))}"  # Ticks in a table last as long as its rows do.
    lit = items.show(pair, explanation, key)
    if settings.epsilon is not None:
        _tolerance(collection, pair, explanation, lit)
