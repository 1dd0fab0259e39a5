"""Figures of an evaluation."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import plotly.graph_objects as go
from numpy.typing import NDArray

import nearsight as ns
from nearsight.dashboard import palette
from nearsight.dashboard.figures.labels import full, shortened
from nearsight.dashboard.figures.style import Figure, lines, styled
from nearsight.dashboard.text import NO_CATEGORY, plotted

MOST_CONFUSED = 40
_MOST_OTHERS = 8  # Further columns, for categories that have no row.
_UPRIGHT = 16  # From this many columns on, slanting labels would touch.
_NAME, _CELL = 26, 15  # The characters of a label, and the least pixels of a cell.


def _interval(results: Sequence[ns.Scores]) -> dict[str, list[float]]:
    return {
        "array": [it.interval[1] - it.map for it in results],
        "arrayminus": [it.map - it.interval[0] for it in results],
    }


def leaderboard(results: Sequence[ns.Scores]) -> Figure:
    """Each name is above its bar, where it has room however short the bar is."""
    names = [plotted(full(it.settings)) for it in results]
    bars = go.Bar(
        x=[it.map for it in results],
        orientation="h",
        width=0.4,
        marker_color=[palette.of_measure(it.settings) for it in results],
        error_x={**_interval(results), "color": palette.QUIET},
        hovertext=names,
        hovertemplate="%{hovertext}: %{x:.3f}<extra></extra>",
    )
    above = {"x": 0, "xanchor": "left", "yanchor": "bottom", "showarrow": False, "borderpad": 0}
    return styled(
        go.Figure(bars),
        90 + 42 * len(results),
        barcornerradius=4,
        annotations=[{"y": at - 0.2, "text": it, **above} for at, it in enumerate(names)],
        xaxis={"title": "Score (mean average precision)", "range": [0, 1.01]},
        yaxis={"visible": False, "range": [len(results) - 0.6, -0.7]},
    )


def _curves(results: Sequence[ns.Scores], curves: Sequence[NDArray[Any]]) -> Figure:
    figure = go.Figure()
    for scores, curve, line in zip(
        results, curves, lines([it.settings for it in results]), strict=True
    ):
        figure.add_scatter(
            x=ns.RECALL_LEVELS,
            y=curve,
            name=plotted(full(scores.settings)),
            mode="lines",
            line=line,
            hovertemplate="%{y:.2f} at recall %{x:.2f}",
        )
    return figure


def overall_curves(results: Sequence[ns.Scores]) -> Figure:
    """It has its own legend and titles, so that it can be saved."""
    return styled(
        _curves(results, [it.curve for it in results]),
        420,
        showlegend=True,
        xaxis={"title": "Recall", "range": [0, 1.01]},
        yaxis={"title": "Precision", "range": [0, 1.03]},
    )


def category_curves(results: Sequence[ns.Scores], category: str, best: bool) -> Figure:
    """The mean over its queries, or each setting's `best` one."""
    parts = [it.categories[category] for it in results]
    figure = _curves(results, [it.best.curve if best else it.curve for it in parts])
    axis = {"range": [0, 1.03], "tickvals": [0, 0.5, 1]}
    margin = {"l": 10, "r": 10, "t": 5, "b": 10}
    return styled(figure, 165, margin=margin, showlegend=False, xaxis=axis, yaxis=axis)


def _category_axis(names: Sequence[str]) -> dict[str, Any]:
    """Every name is written, however many there are."""
    short = shortened(names, _NAME)
    return {
        "tickvals": list(range(len(names))),
        "ticktext": [plotted(short[it] or NO_CATEGORY) for it in names],
        "tickfont": {"size": 11},
        "showgrid": False,
        "zeroline": False,
        "fixedrange": True,
    }


def confused(scores: ns.Scores) -> tuple[list[str], list[str]]:
    """The matrix's rows and columns. Of many categories: the weakest, and their usual mistakes."""
    weakest = sorted(scores.categories, key=lambda it: scores.categories[it].map)[:MOST_CONFUSED]
    others: Counter[str] = Counter()
    for row in weakest:
        others.update({it: share for it, share in scores.mixups[row].items() if it not in weakest})
    rows = sorted(weakest)
    return rows, [*rows, *(name for name, _ in others.most_common(_MOST_OTHERS))]


def confusion_width(scores: ns.Scores) -> int:
    """The pixels that the matrix needs, if its labels are not to overlap."""
    rows, columns = confused(scores)
    return 110 + 6 * min(max(map(len, rows)), _NAME) + _CELL * len(columns)


def confusion(scores: ns.Scores, category: str | None = None, taken: str | None = None) -> Figure:
    """A click gives a cell's column and row as x and y. The chosen row or cell is ringed."""
    rows, columns = confused(scores)
    shares = np.array([[scores.mixups[row].get(it, 0) for it in columns] for row in rows])
    cells = go.Heatmap(
        z=shares.tolist(),
        zmin=0,
        zmax=1,
        xgap=1,
        ygap=1,
        colorscale=[[0, "rgba(128,128,128,0.08)"], [1, palette.of_measure(scores.settings)]],
        colorbar={"thickness": 10, "tickformat": ".0%"},
        hoverinfo="skip",
    )
    y, x = np.indices(shares.shape).reshape(2, -1).tolist()
    short = {name: plotted(it or NO_CATEGORY) for name, it in shortened(columns, 2 * _NAME).items()}
    told = [
        f"{shares[row, column]:.0%} of the first results for {short[rows[row]]}<br>"
        f"are {short[columns[column]]}"
        for row, column in zip(y, x, strict=True)
    ]
    # A heat map cannot be selected, so each cell has a clear dot that can.
    dots = go.Scatter(
        x=x, y=y, mode="markers", marker_color="rgba(0,0,0,0)", hovertext=told, hoverinfo="text"
    )
    longest = min(max(map(len, columns)), _NAME)
    figure = styled(
        go.Figure([cells, dots]),
        100 + 6 * longest + max(_CELL, min(320 // len(rows), 60)) * len(rows),
        hovermode="closest",
        hoverdistance=-1,
        showlegend=False,
        xaxis={
            "title": "Category of the first results",
            "range": [-0.5, len(columns) - 0.5],
            "tickangle": -45 if len(columns) < _UPRIGHT else -90,
            **_category_axis(columns),
        },
        yaxis={"title": "Query", "range": [len(rows) - 0.5, -0.5], **_category_axis(rows)},
    )
    if category in rows:
        left, right = (columns.index(taken),) * 2 if taken in columns else (0, len(columns) - 1)
        top = rows.index(category) - 0.5
        ring = {"color": palette.QUIET, "width": 3}
        figure.add_shape(type="rect", x0=left - 0.5, x1=right + 0.5, y0=top, y1=top + 1, line=ring)
    return figure


def sweeps(families: Sequence[ns.Sweep], others: Sequence[ns.Scores]) -> Figure:
    """The `others`, which were not swept, are level lines to compare with."""
    figure = go.Figure()
    for sweep, line in zip(families, lines([it.chosen for it in families]), strict=True):
        figure.add_scatter(
            x=[it.settings.epsilon for it in sweep.results],
            y=[it.map for it in sweep.results],
            error_y={**_interval(sweep.results), "thickness": 1},
            name=plotted(replace(sweep.chosen, epsilon=None).label),
            line=line,
        )
        figure.add_scatter(
            x=[sweep.chosen.epsilon],
            y=[max(it.map for it in sweep.results)],
            marker={"color": line["color"], "size": 16, "symbol": "star"},
            showlegend=False,
            hoverinfo="skip",
        )
    epsilons = sorted(it.settings.epsilon or 0.0 for sweep in families for it in sweep.results)
    for scores in others:
        figure.add_scatter(
            x=[epsilons[0], epsilons[-1]],
            y=[scores.map] * 2,
            name=plotted(full(scores.settings)),
            mode="lines",
            line={"color": palette.of_measure(scores.settings), "dash": "dot"},
        )
    return styled(
        figure,
        420,
        showlegend=True,
        xaxis_title="Tolerance ε",
        yaxis_title="Mean average precision",
    )
