"""A collection's map."""

from collections import Counter
from collections.abc import Mapping
from typing import Any

import numpy as np
import plotly.graph_objects as go
from numpy.typing import NDArray
from skimage.measure import points_in_poly

import nearsight as ns
from nearsight.dashboard import palette
from nearsight.dashboard.figures.style import Figure, styled
from nearsight.dashboard.text import NO_CATEGORY, abridged, plotted

_NAMED = 24  # The largest categories, each with its own colour and shape. The rest are grey.
MOST_DOTS = 5000  # More would hide each other, and slow each redraw and selection.


def collection_map(layout: ns.Layout) -> Figure:
    """A dot for each picture, or for an even sample. Its `customdata` is its place."""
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
                customdata=members.tolist(),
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
        legend={"y": 0, "yanchor": "top"},
    )


def selected(layout: ns.Layout, selection: Mapping[str, Any]) -> NDArray[np.int64]:
    """The places that a selection covers, left to right, with those that have no dot."""
    places = np.array([point["customdata"] for point in selection["points"]], np.int64)
    if len(layout.paths) > MOST_DOTS:
        outlines = [np.column_stack([it["x"], it["y"]]) for it in selection["lasso"]]
        outlines += [
            np.column_stack([np.repeat(it["x"], 2), np.take(it["y"], [0, 1, 1, 0])])
            for it in selection["box"]
        ]
        for outline in outlines:
            places = np.union1d(places, np.flatnonzero(points_in_poly(layout.points, outline)))
    return places.take(np.argsort(layout.points[places, 0]))
