"""Colours that read on light and dark. A measure has the same one on every page."""

import nearsight as ns

# None is grey, which stands for no category.
_HUES = (
    "#6366f1", "#f59e0b", "#10b981", "#ec4899", "#0ea5e9", "#a855f7", "#84cc16", "#ef4444",
    "#0f766e", "#b45309", "#5eead4", "#f9a8d4",
)  # fmt: skip
QUERY, RESULT, QUIET = "#0ea5e9", "#f97316", "#8b90a0"
HEAT = ("#2f7fd6", "#c9ccd4", "#f0281e")  # None, average, and much.


def hue(index: int) -> str:
    return _HUES[index % len(_HUES)]


def mark(colour: str, shape: str = "●") -> str:
    """Markdown for a legend's key."""
    return f':color[{shape}]{{foreground="{colour}"}}'


def of_measure(settings: ns.ResolvedSettings) -> str:
    """A stored comparison may have a measure that this process lacks."""
    known = list(ns.MEASURES)
    return hue(known.index(settings.measure)) if settings.measure in known else QUIET
