"""A collection's map."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import plotly.graph_objects as go
from numpy.typing import NDArray
from skimage.measure import approximate_polygon, points_in_poly

import nearsight as ns
from nearsight.dashboard import palette
from nearsight.dashboard.figures.style import Figure, styled
from nearsight.dashboard.text import NO_CATEGORY, abridged, plotted

Outline = NDArray[np.float64]  # Its corners, as rows of x and y.

_ROUGHNESS = 0.004  # Of a lasso's size: about a pixel. It leaves few corners for the address.
_SPECK = 2e-5  # It outlasts the rounding of a place to six digits.
_NAMED = 24  # The largest categories, each with its own colour and shape. The rest are grey.
MOST_DOTS = 5000  # More would hide each other, and slow each redraw and selection.


def collection_map(layout: ns.Layout) -> Figure:
    """A dot for each picture, or for an even sample."""
    drawn = np.linspace(0, len(layout.paths) - 1, min(len(layout.paths), MOST_DOTS)).astype(int)
    named = sorted(name for name, _ in Counter(filter(None, layout.categories)).most_common(_NAMED))
    places = {name: place for place, name in enumerate(named)}
    codes = np.array([places.get(name, len(named)) for name in layout.categories])[drawn]
    rest = "Others" if set(layout.categories) - {"", *named} else NO_CATEGORY
    figure = go.Figure()
    for code, name in enumerate([*named, rest]):
        if len(members := drawn[codes == code]):
            marker = {
                "color": palette.hue(code) if code < len(named) else palette.QUIET,
                "symbol": "circle" if code < _NAMED // 2 else "diamond",
                "size": 8 if len(drawn) <= 1000 else 5,
                "opacity": 0.85,
            }
            dots = go.Scatter(
                x=layout.points[members, 0],
                y=layout.points[members, 1],
                text=[plotted(layout.paths[at]) for at in members],
                name=abridged(name),
                mode="markers",
                marker=marker,
                unselected={"marker": {"opacity": 0.35}},
                hovertemplate="%{text}<extra></extra>",
            )
            figure.add_trace(dots)
    hidden = {"visible": False}
    return styled(
        figure,
        640,
        dragmode="select",
        xaxis=hidden,
        yaxis=hidden,
        legend={"y": 0, "yanchor": "top", "itemclick": False, "itemdoubleclick": False},
    )


def outlined(figure: Figure, outlines: Sequence[Outline]) -> Figure:
    """The map as if these had been drawn on it."""
    if not outlines:
        return figure
    paths = ["M" + "L".join(f"{x},{y}" for x, y in it.tolist()) + "Z" for it in outlines]
    drawn = [{"type": "path", "path": it, "xref": "x", "yref": "y"} for it in paths]
    return go.Figure(figure).update_layout(selections=drawn)


def outlines_of(selection: Mapping[str, Any]) -> list[Outline]:
    """Each box and lasso of a chart's selection, or else a speck around each clicked dot."""

    def box(x: Sequence[float], y: Sequence[float]) -> Outline:
        return np.column_stack([np.repeat(x, 2), np.take(y, [0, 1, 1, 0])])

    def lasso(x: Sequence[float], y: Sequence[float]) -> Outline:
        corners = np.column_stack([x, y])
        return np.asarray(approximate_polygon(corners, _ROUGHNESS * np.ptp(corners, axis=0).min()))

    def speck(at: float) -> tuple[float, float]:
        return at - (reach := _SPECK * max(abs(at), 1)), at + reach

    drawn = [box(it["x"], it["y"]) for it in selection["box"]]
    drawn += [lasso(it["x"], it["y"]) for it in selection["lasso"]]
    drawn = drawn or [box(speck(it["x"]), speck(it["y"])) for it in selection["points"]]
    return [it for it in drawn if len(it) > 2]


def inside(layout: ns.Layout, outlines: Sequence[Outline]) -> NDArray[np.int64]:
    """The places within any outline, left to right, with those that have no dot."""
    covered = np.zeros(len(layout.paths), np.bool_)
    for outline in outlines:
        covered |= points_in_poly(layout.points, outline)
    places = np.flatnonzero(covered)
    return places.take(np.argsort(layout.points[places, 0]))
