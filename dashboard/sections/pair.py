"""Why two images are as near as they are."""

from typing import Any

import numpy as np
import streamlit as st

import nearsight as ns
from dashboard import asking, controls, palette, waiting
from dashboard.charts import chart, heading, picture
from dashboard.figures import explanations as figures
from dashboard.figures.pictures import marked
from dashboard.text import literal, plain_errors

_LISTED, _DRAWN_FLOWS, _CURVE_POINTS = 100, 10, 21
Pair = tuple[asking.Example, asking.Example]


def _pictures(pair: Pair, explanation: ns.Explanation, chosen: ns.ToleranceClass | None) -> None:
    sides = zip(
        st.columns(2),
        pair,
        (explanation.left, explanation.right),
        (chosen.left, chosen.right) if chosen else (None, None),
        (palette.QUERY, palette.RESULT),
        strict=True,
    )
    for column, example, side, lit, colour in sides:
        with column, st.container(gap="xsmall"):
            picture(marked(side.picture, side.labels, lit, colour), example.name)
            st.markdown(f"{palette.mark(colour)} {literal(example.name)}")


def _number(label: str, hint: str, form: str = "%.3f") -> Any:
    return st.column_config.NumberColumn(label, help=hint, format=form)


def _choose_class(classes: ns.Classes, parts: str, key: str) -> ns.ToleranceClass:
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
            {"Query": len(it.left), "Result": len(it.right), "w": it.weight, "c": it.contribution}
            for it in listed
        ],
        column_config={
            "w": _number("Weight", "The class's share of all the weight."),
            "c": _number("Adds", "What it adds to the distance. An evenly shared class adds 0."),
        },
        hide_index=True,
        height=250,
        key=f"classes-{key}-{kind}",
        on_select="rerun",
        selection_mode="single-row-required",
    )
    if len(kinds[kind]) > _LISTED:
        st.caption(f"These are the {_LISTED} that add most.")
    return listed[next(iter(event.selection.rows), 0)]


def _classes(collection: ns.Collection, pair: Pair, explanation: ns.Explanation) -> None:
    assert explanation.classes is not None
    settings = explanation.settings
    pictures, table = st.columns([2.1, 1], gap="medium")
    with table:
        chosen = _choose_class(
            explanation.classes, settings.method.parts, f"{hash((pair, settings))}"
        )
    with pictures:
        _pictures(pair, explanation, chosen)
    space, curve = st.columns(2, gap="medium")
    with space:
        heading("Feature space", "Each dot is a part, sized by its area. Close dots look alike.")
        chart(figures.feature_space(explanation, chosen), "space")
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
            [{"a": it.amount, "d": it.distance, "c": it.contribution} for it in listed],
            column_config={
                "a": _number("Area", "The share of the picture that is matched.", "percent"),
                "d": _number("Apart", "How different the two regions look."),
                "c": _number("Adds", "What it adds to the distance."),
            },
            hide_index=True,
            height=360,
            key=f"flows-{hash((pair, explanation.settings, explanation.distance))}",
            on_select="rerun",
        )
    ticked = [listed[row] for row in event.selection.rows]
    with drawing:
        shown = ticked or listed[:_DRAWN_FLOWS]
        chart(figures.flows(explanation, shown, lit=bool(ticked) or boxed), "flows")
        st.caption(" and ".join(literal(it.name) for it in pair), text_alignment="center")


def show(collection: ns.Collection, pair: Pair) -> None:
    settings, box = asking.settings(collection), asking.box()
    with st.container(horizontal=True, vertical_alignment="center", gap="medium"):
        verdict = st.container(width="stretch", gap="xxsmall")
        if not box:
            with st.container(width=260):
                controls.epsilon(settings)
            with st.container(horizontal=True, width="content"):
                controls.measure(settings)
                with st.popover("Advanced", icon=":material/tune:"):
                    controls.probes(settings)
    options = asking.options(settings)
    if settings.method.parts == "regions" and not box:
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
    if explanation.classes is not None:
        _classes(collection, pair, explanation)
    elif explanation.flows is not None:
        _flows(pair, explanation, bool(box))
    else:
        _pictures(pair, explanation, None)
        st.caption(f"These are the {settings.method.parts} that were compared.")
