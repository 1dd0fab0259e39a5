"""Why two images are as near as they are."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import streamlit as st

import nearsight as ns
from dashboard import asking, controls, palette, waiting
from dashboard.charts import chart, heading, picture
from dashboard.figures import explanations as figures
from dashboard.figures.pictures import joined, marked
from dashboard.text import literal, plain_errors

_LISTED, _DRAWN_FLOWS, _CURVE_POINTS = 100, 10, 21
Pair = tuple[asking.Example, asking.Example]


def _pictures(pair: Pair, explanation: ns.Explanation, parts: Sequence[Any]) -> None:
    sides = zip(
        st.columns(2),
        pair,
        (explanation.left, explanation.right),
        parts,
        (palette.QUERY, palette.RESULT),
        strict=True,
    )
    for column, example, side, lit, colour in sides:
        with column, st.container(gap="xsmall"):
            picture(marked(side.picture, side.labels, lit, colour), example.name)
            st.markdown(f"{palette.mark(colour)} {literal(example.name)}")


def _number(label: str, hint: str, form: str = "%.3f") -> Any:
    return st.column_config.NumberColumn(label, help=hint, format=form)


def _choose_class(classes: ns.Classes, parts: str, key: str) -> ns.ToleranceClass | None:
    heading("Tolerance classes", f"Groups of {parts} that all look alike. Choose one to light it.")
    kinds = {
        "Shared": np.flatnonzero(classes.shared),
        "One-sided": np.flatnonzero(~classes.shared),
        "All": np.arange(len(classes)),
    }
    offered = [kind for kind, members in kinds.items() if len(members)]
    kind = st.segmented_control(
        "Classes",
        offered,
        default=offered[0],
        required=True,
        format_func=lambda kind: f"{kind} ({len(kinds[kind]):,})",
        key=f"kind-{offered}",
        label_visibility="collapsed",
    )
    listed = [classes[at] for at in kinds[kind][:_LISTED]]
    event = st.dataframe(
        [
            {
                "In query": len(it.left),
                "In result": len(it.right),
                "w": it.weight,
                "c": it.contribution,
            }
            for it in listed
        ],
        column_config={
            "w": _number("Weight", "The class's share of all the weight.", "%.4f"),
            "c": _number(
                "Adds", "What it adds to the distance. An evenly shared class adds 0.", "%.4f"
            ),
        },
        hide_index=True,
        height=250,
        key=f"classes-{key}-{kind}",
        on_select="rerun",
        selection_mode="single-row",
    )
    if len(kinds[kind]) > _LISTED:
        st.caption(f"These are the {_LISTED} that add most.")
    return next((listed[row] for row in event.selection.rows), None)


def _tolerance(collection: ns.Collection, pair: Pair, explanation: ns.Explanation) -> None:
    settings, chosen = explanation.settings, None
    parts = settings.method.parts
    if explanation.classes is None:
        pictures = st.container()
    else:
        pictures, table = st.columns([2.1, 1], gap="medium")
        with table:
            chosen = _choose_class(explanation.classes, parts, f"{hash((pair, settings))}")
    lit = (chosen.left, chosen.right) if chosen else explanation.counterparts
    with pictures:
        _pictures(pair, explanation, lit)
        meaning = "make up the chosen class" if chosen else "have a look-alike in the other picture"
        st.caption(f"The {parts} in colour {meaning}.")
    space, curve = st.columns(2, gap="medium")
    with space:
        heading("Feature space", "Each dot is a part, sized by its area. Close dots look alike.")
        chart(figures.feature_space(explanation, lit), "space")
    with curve, plain_errors():
        heading("Nearness against ε", "Nearness is 1 minus the distance. The dot is the ε in use.")
        epsilons = np.linspace(0, controls.widest_epsilon(settings), _CURVE_POINTS).tolist()
        points = waiting.answer(
            collection,
            (pair, settings.measure, settings.probes, settings.tile, epsilons[-1]),
            "Trying each ε",
            lambda _: explanation.curve(epsilons),
        )
        chart(figures.nearness_curve(points, explanation), "curve")


def _flows(pair: Pair, explanation: ns.Explanation, boxed: bool) -> None:
    assert explanation.flows is not None
    listed = explanation.flows[:_LISTED]
    drawing, table = st.columns([2.4, 1], gap="medium")
    with table:
        heading("Heaviest flows", "Each joins a region to its match. Tick some to light them.")
        event = st.dataframe(
            [{"a": 100 * it.amount, "d": it.distance, "c": it.contribution} for it in listed],
            column_config={
                "a": _number("Area", "The share of the picture that is matched.", "%.1f%%"),
                "d": _number("Apart", "How different the two regions look."),
                "c": _number("Adds", "What it adds to the distance."),
            },
            hide_index=True,
            height=320,
            key=f"flows-{hash((pair, explanation.settings, explanation.distance))}",
            on_select="rerun",
        )
    ticked = [listed[row] for row in event.selection.rows]
    with drawing:
        lit = ticked or (explanation.flows if boxed else [])
        colour = palette.of_measure(explanation.settings)
        names = " and ".join(it.name for it in pair)
        picture(joined(explanation, ticked or listed[:_DRAWN_FLOWS], lit, colour), names)
        st.caption(literal(names), text_alignment="center")


def show(collection: ns.Collection, pair: Pair) -> None:
    settings, box = asking.settings(collection), asking.box()
    with st.container(horizontal=True, vertical_alignment="center", gap="medium"):
        verdict = st.container(width="stretch", gap="xxsmall")
        if not box:
            with st.container(width=260):
                controls.epsilon(settings, controls.EPSILON_HINT)
            with st.container(horizontal=True, width="content"):
                controls.measure(settings)
                with st.popover("Advanced", icon=":material/tune:"), st.container(width=320):
                    controls.probes(settings)
    options = asking.options(settings)
    if not box and not waiting.is_usual(collection, settings):
        waiting.prepare(collection, options)
    explanation = waiting.answer(
        collection,
        (pair, box, settings),
        "Comparing the two",
        lambda _: collection.explain(pair[0].query, pair[1].query, box=box, **options),
    )
    near = {True: ":green-badge[Near sets]", False: ":gray-badge[Not near sets]", None: ""}
    verdict.markdown(f"### Distance {explanation.distance:.3f} &nbsp;{near[explanation.near]}")
    summary = "Your box, and where it fits best." if box else settings.method.summary
    verdict.caption(f"{literal(summary)} 0 means the same.")
    if explanation.flows is not None:
        _flows(pair, explanation, bool(box))
    elif settings.epsilon is not None:
        _tolerance(collection, pair, explanation)
    else:
        _pictures(pair, explanation, (None, None))
        st.caption(f"These are the {settings.method.parts} that were compared.")
