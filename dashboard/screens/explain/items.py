"""A pair's pictures, beside a table of what its distance is made of."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
import streamlit as st

import nearsight as ns
from nearsight.dashboard import palette, question
from nearsight.dashboard.charts import heading, picture
from nearsight.dashboard.figures.pictures import HOTTEST, Pixels, heated, joined, marked
from nearsight.dashboard.tables import PERCENT, Column, choose
from nearsight.dashboard.text import literal

ShownPair = tuple[question.NamedPicture, question.NamedPicture]
SIDES = "Query", "Result"
_COLOURS = palette.QUERY, palette.RESULT
_LISTED, _DRAWN_FLOWS = 100, 10
_ADDS = Column("Adds", lambda it: it.contribution, "%.4f", "What it adds to the distance.")


class _Region(NamedTuple):
    side: int
    part: int
    own: float
    other: float
    contribution: float


def pictures(pair: ShownPair, views: Sequence[Pixels]) -> None:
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
    columns = [
        Column("In query", lambda it: len(it.left)),
        Column("In result", lambda it: len(it.right)),
        Column("Weight", lambda it: it.weight, "%.4f", "The class's share of all the weight."),
        _ADDS,
    ]
    chosen = choose(listed, columns, f"classes-{key}-{kind}", "single-row")
    if len(kinds[kind]) > _LISTED:
        st.caption(f"These are the {_LISTED} that add most.")
    return next(iter(chosen), None)


def _show_imbalances(
    pair: ShownPair, explanation: ns.ImbalanceExplanation, key: str
) -> Sequence[Any]:
    assert explanation.burdens is not None
    regions = [
        _Region(side, part, *terms)
        for side, imbalances in enumerate(explanation.imbalances)
        for part, terms in enumerate(zip(*imbalances, strict=True))
    ]
    listed = sorted(regions, key=lambda it: -it.contribution)[:_LISTED]
    drawing, table = st.columns([2.1, 1], gap="medium")
    with table:
        heading(
            "Imbalances", "How much of each picture looks like a region. Tick some to ring them."
        )
        columns = [
            Column("Region of", lambda it: SIDES[it.side]),
            Column("Own", lambda it: it.own, PERCENT, "How much of its own picture looks like it."),
            Column("Other", lambda it: it.other, PERCENT, "How much of the other picture does."),
            _ADDS,
        ]
        ticked = choose(listed, columns, f"imbalances-{key}")
    lit = [[it.part for it in ticked if it.side == side] for side in (0, 1)]
    with drawing:
        pictures(pair, list(map(heated, explanation.sides, explanation.burdens, lit)))
        heat_legend()
    return explanation.counterparts


def _show_classes(pair: ShownPair, explanation: ns.ClassExplanation, key: str) -> Sequence[Any]:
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


def _show_flows(pair: ShownPair, explanation: ns.FlowExplanation, key: str) -> Sequence[Any]:
    listed = explanation.flows[:_LISTED]
    drawing, table = st.columns([2.4, 1], gap="medium")
    with table:
        heading("Heaviest flows", "Each joins a region to its match. Tick some to light them.")
        columns = [
            Column("Area", lambda it: it.amount, PERCENT, "The share that is matched."),
            Column("Apart", lambda it: it.distance, "%.3f", "How different the two regions look."),
            _ADDS,
        ]
        ticked = choose(listed, columns, f"flows-{key}")
    with drawing:
        lit = ticked or (explanation.flows if question.box() else [])
        colour = palette.of_measure(explanation.settings)
        names = " and ".join(it.name for it in pair)
        picture(joined(explanation, ticked or listed[:_DRAWN_FLOWS], lit, colour), names)
        st.caption(literal(names), text_alignment="center")
    return (), ()


def _show_parts(pair: ShownPair, explanation: ns.Explanation, key: str) -> Sequence[Any]:
    pictures(pair, list(map(marked, explanation.sides)))
    st.caption(f"These are the {explanation.settings.method.parts} that were compared.")
    return (), ()


_SECTIONS: dict[type, Callable[[ShownPair, Any, str], Sequence[Any]]] = {
    ns.Explanation: _show_parts,
    ns.ClassExplanation: _show_classes,
    ns.FlowExplanation: _show_flows,
    ns.ImbalanceExplanation: _show_imbalances,
}


def show(pair: ShownPair, explanation: ns.Explanation, key: str) -> Sequence[Any]:
    """Draw this kind of explanation, and return the parts of each picture that are lit."""
    return _SECTIONS[type(explanation)](pair, explanation, key)
