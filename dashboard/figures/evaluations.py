"""Figures of an evaluation."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import plotly.graph_objects as go
from numpy.typing import NDArray

import nearsight as ns
from nearsight.dashboard import palette
from nearsight.dashboard.figures.style import Figure, lines, styled
from nearsight.dashboard.text import NO_CATEGORY, abridged, plotted

MOST_CONFUSED = 40


def _interval(results: Sequence[ns.Scores]) -> dict[str, list[float]]:
    return {
        "array": [it.interval[1] - it.map for it in results],
        "arrayminus": [it.map - it.interval[0] for it in results],
    }


def leaderboard(results: Sequence[ns.Scores]) -> Figure:
    bars = go.Bar(
        x=[it.map for it in results],
        orientation="h",
        marker_color=[palette.of_measure(it.settings) for it in results],
        error_x={**_interval(results), "color": palette.QUIET},
        text=[f" {plotted(it.settings.label)}" for it in results],
        insidetextanchor="start",
        insidetextfont={"color": "white", "size": 13, "weight": 600, "shadow": "0 0 3px black"},
        hovertemplate="%{text}: %{x:.3f}<extra></extra>",
    )
    return styled(
        go.Figure(bars),
        100 + 35 * len(results),
        barcornerradius=5,
        xaxis={"title": "Mean average precision, with its 95% interval", "range": [0, 1.01]},
        yaxis={"visible": False, "autorange": "reversed"},
    )


def _curves(results: Sequence[ns.Scores], curves: Sequence[NDArray[Any]]) -> Figure:
    figure = go.Figure()
    for scores, curve, line in zip(
        results, curves, lines([it.settings for it in results]), strict=True
    ):
        figure.add_scatter(
            x=ns.RECALL_LEVELS,
            y=curve,
            name=plotted(scores.settings.label),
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
    title = {"text": abridged(category), "font": {"size": 14}}
    return styled(figure, 190, title=title, showlegend=False, xaxis=axis, yaxis=axis)


def _category_axis(names: Sequence[str]) -> dict[str, Any]:
    return {
        "type": "category",
        "showgrid": False,
        "labelalias": {plotted(it): abridged(it) for it in names if abridged(it) != plotted(it)},
    }


def confusion(scores: ns.Scores) -> Figure:
    """With many categories: the weakest, and those that they are most often taken for."""
    weakest = sorted(scores.categories, key=lambda it: scores.categories[it].map)[:MOST_CONFUSED]
    table = {name: row for name, row in scores.confusion.items() if name in weakest}
    others: Counter[str] = Counter()
    for row in table.values():
        others.update({name: share for name, share in row.items() if name not in table})
    found = [*table, *(name for name, _ in others.most_common(MOST_CONFUSED))]
    cells = go.Heatmap(
        z=[[row.get(name, 0) for name in found] for row in table.values()],
        x=[plotted(name or NO_CATEGORY) for name in found],
        y=list(map(plotted, table)),
        zmin=0,
        zmax=1,
        xgap=1,
        ygap=1,
        colorscale=[[0, "rgba(128,128,128,0.08)"], [1, palette.of_measure(scores.settings)]],
        colorbar={"thickness": 10, "tickformat": ".0%"},
        hovertemplate="%{z:.0%} of the results for %{y} are %{x}<extra></extra>",
    )
    return styled(
        go.Figure(cells),
        min(200 + 24 * len(table), 900),
        xaxis={"title": "Category of the first results", **_category_axis(found)},
        yaxis={"title": "Query", "autorange": "reversed", **_category_axis(list(table))},
    )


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
    epsilons = sorted(it.settings.epsilon or 0.0 for sweep in families for it in sweep.results)
    for scores in others:
        figure.add_scatter(
            x=[epsilons[0], epsilons[-1]],
            y=[scores.map] * 2,
            name=plotted(scores.settings.label),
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
