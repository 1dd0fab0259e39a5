"""A collection's map."""

from collections import Counter

import numpy as np
import plotly.graph_objects as go

import nearsight as ns
from dashboard import palette
from dashboard.figures.style import Figure, styled
from dashboard.text import NO_CATEGORY, plotted

_NAMED = 24  # The largest categories, each with its own colour and shape. The rest are grey.
_MOST_WITHOUT_WEBGL = 5000


def collection_map(layout: ns.Layout) -> Figure:
    """Each point's `customdata` is its place in the layout."""
    named = sorted(name for name, _ in Counter(filter(None, layout.categories)).most_common(_NAMED))
    places = {name: place for place, name in enumerate(named)}
    codes = np.array([places.get(name, len(named)) for name in layout.categories])
    rest = "Others" if set(layout.categories) - {"", *named} else NO_CATEGORY
    many = len(codes) > _MOST_WITHOUT_WEBGL
    figure = go.Figure()
    for code, name in enumerate([*named, rest]):
        if len(members := np.flatnonzero(codes == code)):
            marker = {
                "color": palette.hue(code) if code < len(named) else palette.QUIET,
                "symbol": "circle" if code < _NAMED // 2 else "diamond",
                "size": 4 if many else 8,
                "opacity": 0.85,
            }
            dots = (go.Scattergl if many else go.Scatter)(
                x=layout.points[members, 0],
                y=layout.points[members, 1],
                customdata=members.tolist(),
                text=[plotted(layout.paths[at]) for at in members],
                name=plotted(name),
                mode="markers",
                marker=marker,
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
