"""The map's chart. What is outlined on it is in the address, so Back returns to it."""

from collections.abc import Hashable

import numpy as np
import streamlit as st

from nearsight.dashboard import address
from nearsight.dashboard.figures import maps
from nearsight.dashboard.figures.style import Figure
from nearsight.dashboard.presses import key_for

_CONFIG = {
    "displayModeBar": True,
    "displaylogo": False,
    "modeBarButtons": [["select2d", "lasso2d", "zoom2d", "autoScale2d"]],
}


def _outlines(texts: list[str]) -> list[maps.Outline]:
    outlines = []
    for text in texts:
        try:
            corners = np.array(text.split("_"), np.float64).reshape(-1, 2)
        except ValueError:
            corners = np.empty((0, 2))
        if len(corners) > 2 and np.isfinite(corners).all():
            outlines.append(corners)
        else:
            address.reject("area", "The area in the address is no outline on the map.", text)
    return outlines


def clear() -> None:
    address.change(area=None, page=None)


def chart(figure: Figure, subject: Hashable) -> list[maps.Outline]:
    """Draw the map of `subject`, and return the outlines on it.

    Any change to a chart resets its zoom. So it is made anew, with the outlines drawn in, only if
    they did not come from the chart itself.
    """
    state = st.session_state
    outlines, asked = _outlines(address.texts("area")), address.texts("area")
    if state.get("map-key") not in state or state.get("map-shows") != (subject, asked):
        state["map-made"] = state.get("map-made", 0) + 1
        state["map-figure"] = maps.outlined(figure, outlines)
    key = state["map-key"] = key_for("map", state["map-made"])
    state["map-shows"] = subject, asked

    def write() -> None:
        if key in state:  # Not if an earlier click has left this page.
            drawn = maps.outlines_of(state[key].selection)
            texts = ["_".join(f"{number:.6g}" for number in it.flat) for it in drawn]
            state["map-shows"] = subject, texts
            address.change(area=texts, page=None)

    alt = "A map of the collection"
    st.plotly_chart(state["map-figure"], key=key, on_select=write, config=_CONFIG, alt=alt)
    return outlines
