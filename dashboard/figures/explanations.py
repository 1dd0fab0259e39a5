"""Figures that explain a pair of images, or one."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import plotly.graph_objects as go
from numpy.typing import NDArray

import nearsight as ns
from nearsight.dashboard import palette
from nearsight.dashboard.figures.style import Figure, styled

_HIDDEN = {"visible": False, "fixedrange": True}


def feature_space(explanation: ns.Explanation, parts: Sequence[NDArray[Any]]) -> Figure:
    figure = go.Figure()
    sides = zip(
        ("Query", "Result"),
        (palette.QUERY, palette.RESULT),
        explanation.sides,
        explanation.plane,
        parts,
        strict=True,
    )
    for name, colour, side, points, members in sides:
        weights = side.signature.weights
        lit = np.isin(np.arange(len(points)), members)
        marker = {
            "color": colour,
            "size": 6 + 50 * np.sqrt(weights),
            "opacity": np.where(lit, 0.9, 0.18),
            "line": {"width": 0},
        }
        figure.add_scatter(
            x=points[:, 0],
            y=points[:, 1],
            name=name,
            mode="markers",
            marker=marker,
            customdata=weights,
            hovertemplate="%{customdata:.1%} of the picture",
        )
    axis = {"showticklabels": False, "zeroline": False, "showgrid": False}
    return styled(figure, 320, xaxis=axis, yaxis=axis | {"scaleanchor": "x"})


def nearness_curve(curve: NDArray[Any], explanation: ns.Explanation) -> Figure:
    settings, (epsilons, nearness, errors) = explanation.settings, curve.T
    colour = palette.of_measure(settings)
    figure = go.Figure()
    figure.add_scatter(
        x=epsilons,
        y=nearness,
        error_y={"array": errors, "width": 0, "visible": bool(errors.any())},
        mode="lines",
        line={"color": colour},
    )
    figure.add_scatter(
        x=[settings.epsilon], y=[1 - explanation.distance], marker={"color": colour, "size": 13}
    )
    figure.update_traces(hovertemplate="ε %{x:.3g}: %{y:.3f}<extra></extra>")
    yaxis = {"title": "Nearness", "range": [-0.03, 1.03]}
    return styled(figure, 320, showlegend=False, xaxis_title="ε", yaxis=yaxis)


def tile_map(values: NDArray[Any], meaning: str, scale: str) -> Figure:
    cells = go.Heatmap(
        z=values,
        colorscale=scale,
        colorbar={"thickness": 10, "len": 0.7},
        hovertemplate=f"{meaning}: %{{z}}<extra></extra>",
    )
    yaxis = _HIDDEN | {"autorange": "reversed", "scaleanchor": "x"}
    return styled(go.Figure(cells), 320, xaxis=_HIDDEN, yaxis=yaxis)


def surface(memberships: NDArray[Any]) -> Figure:
    rows, columns = memberships.shape
    scene = {
        "xaxis": {"visible": False},
        "yaxis": {"visible": False},
        "zaxis": {"title": "", "nticks": 4},
        "aspectratio": {
            "x": columns / max(rows, columns),
            "y": rows / max(rows, columns),
            "z": 0.3,
        },
        "camera": {"eye": {"x": 0.35, "y": -1.1, "z": 0.85}},
        "dragmode": "turntable",
    }
    relief = go.Surface(z=memberships[::-1], colorscale="Viridis", showscale=False)
    return styled(go.Figure(relief), 320, scene=scene)
