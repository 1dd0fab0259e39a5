"""What all figures share. Streamlit's theme gives them their fonts and backgrounds."""

from collections import Counter
from collections.abc import Sequence
from typing import Any, TypeAlias

import plotly.graph_objects as go

import nearsight as ns
from nearsight.dashboard import palette

Figure: TypeAlias = go.Figure
_DASHES = ("solid", "dash", "dot", "dashdot", "longdash")


def styled(figure: Figure, height: int, **layout: Any) -> Figure:
    figure.update_layout(
        height=height,
        margin={"l": 10, "r": 10, "t": 30, "b": 10},
        legend={"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom", "yref": "paper"},
        dragmode=False,
    )
    return figure.update_layout(**layout)


def lines(settings: Sequence[ns.ResolvedSettings]) -> list[dict[str, str]]:
    """Each one's line: its measure's colour, dashed where a measure comes again."""
    seen: Counter[str | None] = Counter()
    styles = []
    for it in settings:
        dash = _DASHES[seen[it.measure] % len(_DASHES)]
        styles.append({"color": palette.of_measure(it), "dash": dash})
        seen[it.measure] += 1
    return styles
