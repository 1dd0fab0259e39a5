"""Figures of an evaluation."""

from collections.abc import Sequence
from dataclasses import replace

import plotly.graph_objects as go

import nearsight as ns
from dashboard import palette
from dashboard.figures.style import Figure, lines, styled
from dashboard.text import NO_CATEGORY, plotted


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
        70 + 36 * len(results),
        margin_t=0,
        barcornerradius=5,
        xaxis={"title": "Mean average precision, with its 95% interval", "range": [0, 1.01]},
        yaxis={"visible": False, "autorange": "reversed"},
    )


def precision_recall(results: Sequence[ns.Scores], category: str, best: bool) -> Figure:
    """One category's curves: the mean over its queries, or those of each setting's `best` one."""
    figure = go.Figure()
    for scores, line in zip(results, lines([it.settings for it in results]), strict=True):
        part = scores.categories[category]
        figure.add_scatter(
            x=ns.RECALL_LEVELS,
            y=part.best.curve if best else part.curve,
            name=plotted(scores.settings.label),
            mode="lines",
            line=line,
            hovertemplate="%{y:.2f} at recall %{x:.2f}",
        )
    axis = {"range": [0, 1.03], "tickvals": [0, 0.5, 1]}
    title = {"text": plotted(category), "font": {"size": 14}}
    return styled(figure, 190, title=title, showlegend=False, xaxis=axis, yaxis=axis)


def confusion(scores: ns.Scores) -> Figure:
    table = scores.confusion
    found = list(dict.fromkeys([*table, *(name for row in table.values() for name in row)]))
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
        margin_t=0,
        xaxis={"title": "Category of the first results", "type": "category", "showgrid": False},
        yaxis={"title": "Query", "type": "category", "autorange": "reversed", "showgrid": False},
    )


def sweeps(families: Sequence[ns.Sweep]) -> Figure:
    figure = go.Figure()
    for sweep, line in zip(families, lines([it.chosen for it in families]), strict=True):
        figure.add_scatter(
            x=[it.settings.epsilon for it in sweep.results],
            y=[it.map for it in sweep.results],
            error_y={**_interval(sweep.results), "thickness": 1},
            name=plotted(replace(sweep.chosen, epsilon=None).label),
            line=line,
        )
    return styled(figure, 320, showlegend=True, xaxis_title="ε", yaxis_title="mAP")
