"""Putting a figure, a picture or a download on the page."""

from collections.abc import Callable, Hashable
from typing import Any, Literal

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from nearsight.dashboard import palette
from nearsight.dashboard.figures.pictures import Pixels
from nearsight.dashboard.figures.style import Figure
from nearsight.dashboard.presses import key_for
from nearsight.files.pictures import encode_jpeg


def chart(figure: Figure, key: str, alt: str, /, saved: bool = False, **choosing: Any) -> None:
    """A `saved` one has a button that downloads it as `key`.svg."""
    if saved:  # The page's own font would not go with the file.
        figure.update_layout(
            font_family="Arial, Helvetica, sans-serif", modebar_color=palette.QUIET
        )
    config = {
        "displayModeBar": saved,
        "displaylogo": False,
        "scrollZoom": False,
        "modeBarButtons": [["toImage"]],
        "toImageButtonOptions": {"format": "svg", "filename": key},
    }
    st.plotly_chart(figure, config=config, alt=alt, **{"key": key, **choosing})


def clickable(
    figure: Figure, key: str, alt: str, state: Hashable, on_click: Callable[[int, int], None]
) -> None:
    """A saved chart that gives a clicked dot's x and y. A new `state` makes it forget the last."""
    widget = key_for(key, state)

    def deliver() -> None:
        for point in st.session_state.get(widget, {}).get("selection", {}).get("points", [])[:1]:
            on_click(point["x"], point["y"])

    chart(figure, key, alt, True, key=widget, on_select=deliver, selection_mode="points")


def scrolling(key: str, width: int) -> DeltaGenerator:
    """A place that is at least `width` pixels wide, and scrolls sideways in a narrower window."""
    st.html(
        f"<style>.st-key-{key} {{ overflow: auto hidden; }} "
        f".st-key-{key} > * {{ min-width: {width}px; }}</style>"
    )
    return st.container(key=key)


def picture(pixels: Pixels, alt: str) -> None:
    st.image(encode_jpeg(pixels, 1440), width="stretch", alt=alt)


def heading(title: str, hint: str) -> None:
    with st.container(gap="xxsmall"):
        st.markdown(f"#### {title}")
        st.caption(hint)


def download(
    label: str,
    file: str,
    content: Callable[[], bytes],
    kind: Literal["primary", "secondary", "tertiary"] = "secondary",
) -> None:
    """`content` is called only if the button is pressed."""
    st.download_button(
        label, content, file, on_click="ignore", icon=":material/download:", type=kind
    )
