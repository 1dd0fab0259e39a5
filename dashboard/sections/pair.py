"""Why two images are as near as they are."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import streamlit as st

import nearsight as ns
from dashboard import asking, controls, palette, waiting
from dashboard.charts import chart, heading, number, picture
from dashboard.figures import explanations as figures
from dashboard.figures.pictures import HOTTEST, Pixels, heated, joined, marked
from dashboard.text import literal, plain_errors

_LISTED, _DRAWN_FLOWS, _CURVE_POINTS = 100, 10, 21
_COLOURS = palette.QUERY, palette.RESULT
SIDES = "Query", "Result"
Pair = tuple[asking.Example, asking.Example]


def pictures(pair: Pair, views: Sequence[Pixels]) -> None:
    """Side by side, at one height."""
    widths = [min(max(view.shape[1] / view.shape[0], 0.5), 2.5) for view in views]
    sides = zip(st.columns(widths), pair, views, _COLOURS, strict=True)
    for column, example, view, colour in sides:
        with column, st.container(gap="xsmall"):
            picture(view, example.name)
            st.caption(f"{palette.mark(colour)} {literal(example.name)}", text_alignment="center")


def heat_legend() -> None:
    keys = zip(
        palette.HEAT, ("nothing", "the average", f"{HOTTEST} times that or more"), strict=True
    )
    told = " &ensp; ".join(f"{palette.mark(colour, '■')} {words}" for colour, words in keys)
    st.caption(f"What each part adds to the distance, for its area: &ensp; {told}", width="content")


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
            "w": number("Weight", "The class's share of all the weight.", "%.4f"),
            "c": number(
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


def _imbalances(pair: Pair, explanation: ns.Explanation, key: str) -> None:
    assert explanation.imbalances is not None
    assert explanation.burdens is not None
    regions = [
        (side, part, *terms)
        for side, imbalances in enumerate(explanation.imbalances)
        for part, terms in enumerate(zip(*imbalances, strict=True))
    ]
    listed = sorted(regions, key=lambda it: -it[-1])[:_LISTED]
    drawing, table = st.columns([2.1, 1], gap="medium")
    with table:
        heading(
            "Imbalances", "How much of each picture looks like a region. Tick some to ring them."
        )
        event = st.dataframe(
            [
                {"Region of": SIDES[side], "o": 100 * own, "t": 100 * other, "c": adds}
                for side, _, own, other, adds in listed
            ],
            column_config={
                "o": number("Own", "How much of its own picture looks like it.", "%.1f%%"),
                "t": number("Other", "How much of the other picture does.", "%.1f%%"),
                "c": number("Adds", "What it adds to the distance. Equal amounts add 0.", "%.4f"),
            },
            hide_index=True,
            height=320,
            key=f"imbalances-{key}",
            on_select="rerun",
        )
    ticked = [listed[row] for row in event.selection.rows]
    lit = [[it[1] for it in ticked if it[0] == side] for side in (0, 1)]
    with drawing:
        pictures(pair, list(map(heated, explanation.sides, explanation.burdens, lit)))
        heat_legend()


def _classes(pair: Pair, explanation: ns.Explanation, key: str) -> Sequence[Any]:
    """Returns the parts of each picture that are lit."""
    assert explanation.classes is not None
    parts = explanation.settings.method.parts
    drawing, table = st.columns([2.1, 1], gap="medium")
    with table:
        chosen = _choose_class(explanation.classes, parts, key)
    lit = (chosen.left, chosen.right) if chosen else explanation.counterparts
    with drawing:
        pictures(pair, list(map(marked, explanation.sides, lit, _COLOURS)))
        meaning = "make up the chosen class" if chosen else "have a look-alike in the other picture"
        st.caption(f"The {parts} in colour {meaning}.")
    return lit


def _tolerance(
    collection: ns.Collection, pair: Pair, explanation: ns.Explanation, lit: Sequence[Any]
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


def _flows(pair: Pair, explanation: ns.Explanation, boxed: bool, key: str) -> None:
    assert explanation.flows is not None
    listed = explanation.flows[:_LISTED]
    drawing, table = st.columns([2.4, 1], gap="medium")
    with table:
        heading("Heaviest flows", "Each joins a region to its match. Tick some to light them.")
        event = st.dataframe(
            [{"a": 100 * it.amount, "d": it.distance, "c": it.contribution} for it in listed],
            column_config={
                "a": number("Area", "The share of the picture that is matched.", "%.1f%%"),
                "d": number("Apart", "How different the two regions look."),
                "c": number("Adds", "What it adds to the distance."),
            },
            hide_index=True,
            height=320,
            key=f"flows-{key}",
            on_select="rerun",
        )
    ticked = [listed[row] for row in event.selection.rows]
    with drawing:
        lit = ticked or (explanation.flows if boxed else [])
        colour = palette.of_measure(explanation.settings)
        names = " and ".join(it.name for it in pair)
        picture(joined(explanation, ticked or listed[:_DRAWN_FLOWS], lit, colour), names)
        st.caption(literal(names), text_alignment="center")


def explained(
    collection: ns.Collection, pair: Pair, settings: ns.Settings, box: tuple[int, ...] | None = None
) -> ns.Explanation:
    options = asking.options(settings)
    if not box and not waiting.is_usual(collection, settings):
        waiting.prepare(collection, options)
    return waiting.answer(
        collection,
        (pair, box, settings),
        f"Comparing the two by {settings.method.title}",
        lambda _: collection.explain(pair[0].query, pair[1].query, box=box, **options),
    )


def show(collection: ns.Collection, pair: Pair) -> None:
    settings, box = asking.settings(collection), asking.box()
    with st.container(horizontal=True, vertical_alignment="center"):
        verdict = st.container(width="stretch", gap="xxsmall")
        if not box:
            controls.measure(settings)
            controls.tuning(settings)
    explanation = explained(collection, pair, settings, box)
    near = {True: ":green-badge[Near sets]", False: ":gray-badge[Not near sets]", None: ""}
    verdict.markdown(f"### Distance {explanation.distance:.3f} &nbsp;{near[explanation.near]}")
    summary = "Your box, and where it fits best." if box else settings.method.summary
    verdict.caption(f"{literal(summary)} 0 means the same.")
    key = f"{hash((pair, box, settings))}"  # Ticks in a table last as long as its rows do.
    if explanation.flows is not None:
        _flows(pair, explanation, bool(box), key)
    elif explanation.classes is not None:
        _tolerance(collection, pair, explanation, _classes(pair, explanation, key))
    elif explanation.imbalances is not None:
        _imbalances(pair, explanation, key)
        _tolerance(collection, pair, explanation, explanation.counterparts)
    else:
        pictures(pair, list(map(marked, explanation.sides)))
        st.caption(f"These are the {settings.method.parts} that were compared.")
