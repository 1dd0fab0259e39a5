"""Why two images are as near as they are."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import streamlit as st

import nearsight as ns
from nearsight.dashboard import address, controls, question, waiting
from nearsight.dashboard.charts import chart, heading
from nearsight.dashboard.components.matching import matching
from nearsight.dashboard.figures import explanations as figures
from nearsight.dashboard.figures import matchings
from nearsight.dashboard.presses import key_for
from nearsight.dashboard.screens.explain import asked
from nearsight.dashboard.screens.explain.asked import Asked
from nearsight.dashboard.text import literal, plain_errors, way_title

_CURVE_POINTS = 21
_TERMS = ("7", "23", "47")  # With the remainder, they fill rows of four.


def _same_thing(
    collection: ns.Collection, pair: Asked, why: ns.ObjectExplanation
) -> ns.Explanation:
    """Draw the check of geometry, and give the explanation of the card's distance."""
    st.markdown(f"### {literal(why.summary())}")
    key = pair, why.settings, "object"
    scene = waiting.answer(collection, key, "Drawing", lambda _: matchings.of_object(why))
    matching(scene, pair.names(why), key_for("scene", key), tall=50)
    st.caption(literal(why.account()))
    st.divider()
    st.markdown("**The distance on its card measures something else:**")
    if pair.like[1:]:  # The example that was verified need not be the nearest.
        return pair.explain(collection, replace(why.settings, by=None, rerank=""))
    return replace(why.measured, settings=replace(why.settings, by=None))


def _opening(pair: Asked, why: ns.Explanation) -> None:
    distance = f"Distance {why.distance:.3f}"
    if pair.like[1:] or why.left.picture is None:
        nearest = ", the nearest example" * bool(pair.example is None and pair.like[1:])
        distance += f" from {pair.like[why.example].name}{nearest}"
    measure = f": {replace(why.settings, rerank='').label}" * _has_measure(why)
    with st.container(gap="xxsmall"):
        st.markdown(f"### {literal(why.summary())}")
        st.caption(
            literal(f"{distance} (lower is nearer) · {way_title(why.settings.way)}{measure}")
        )


def _has_measure(why: ns.Explanation) -> bool:
    return not isinstance(why, ns.BoxExplanation | ns.MatchExplanation)


def _pictures(collection: ns.Collection, pair: Asked, why: ns.Explanation, most: int) -> Any:
    """Draw them, and give the parts of each that are lit."""
    draw: Any = matchings.of_match if isinstance(why, ns.MatchExplanation) else matchings.of_terms
    key = pair, why.settings, most
    terms, scene = waiting.answer(
        collection, key, "Drawing", lambda _: (it := why.terms(most), draw(why, it))
    )
    held = matching(scene, pair.names(why), key_for("scene", key))
    return why.matched if held is None else terms[held].members


def _workings(why: ns.Explanation) -> None:
    told = [
        f"**{literal(why.settings.method.title)}.**" * _has_measure(why),
        literal(why.account()),
    ]
    if isinstance(why, ns.ClassExplanation):
        told.append(
            "They are *near sets*, which only means that they share at least one class."
            if why.near
            else "They share no class, so they are not *near sets*."
        )
    if why.settings.rerankers:
        told.append("The results were then re-ordered, so their order need not follow distance.")
    st.markdown(" ".join(told))


def _tolerance(
    collection: ns.Collection, pair: Asked, why: ns.Explanation, lit: Sequence[Any]
) -> None:
    settings = why.settings
    space, curve = st.columns(2, gap="medium")
    with space:
        heading("Feature space", "Each dot is a part, sized by its area. Close dots look alike.")
        chart(figures.feature_space(why, lit), "space", "Both pictures' parts")
    with curve, plain_errors():
        heading("Nearness against ε", "Nearness is 1 minus the distance. The dot is the ε in use.")
        epsilons = np.linspace(0, controls.widest_epsilon(settings), _CURVE_POINTS).tolist()
        # The curve keeps rounding in proportion to ε, so moving ε leaves it as it is.
        fineness = round((settings.rounding or 0) / (settings.epsilon or 1), 9)
        widest = replace(settings, epsilon=epsilons[-1], rounding=None)
        points = waiting.answer(
            collection,
            (replace(pair, example=why.example), widest, fineness),
            "Trying each ε",
            lambda _: why.curve(epsilons),
        )
        chart(figures.nearness_curve(points, why), "curve", "Nearness against ε")


def show(collection: ns.Collection, pair: Asked) -> None:
    settings, most = asked.settings(collection), address.choice("terms", _TERMS) or _TERMS[0]
    top = st.container()  # The controls are drawn first, since the explanation may halt the page.
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown("#### How the distance is worked out", width="stretch")
        if not question.has_one_measure():
            asked.choose_measure(settings)
            asked.tune(collection, settings)
        st.selectbox(
            "Cut-outs",
            _TERMS,
            format_func="{} cut-outs each".format,
            label_visibility="collapsed",
            width=170,
            **address.bound("terms", most),
        )
    with top:
        why = pair.explain(collection, settings)
        if isinstance(why, ns.ObjectExplanation):
            why = _same_thing(collection, pair, why)
        _opening(pair, why)
        lit = _pictures(collection, pair, why, int(most))
    _workings(why)
    if why.settings.epsilon is not None and _has_measure(why):
        _tolerance(collection, pair, why, lit)
