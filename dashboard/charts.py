"""Putting a figure, a picture or a download on the page."""

from collections.abc import Callable
from typing import Literal

import streamlit as st

from nearsight.dashboard import palette
from nearsight.dashboard.figures.pictures import Pixels
from nearsight.dashboard.figures.style import Figure
from nearsight.files.pictures import encode_jpeg


def chart(figure: Figure, key: str, alt: str, saved: bool = False) -> None:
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
    st.plotly_chart(figure, key=key, config=config, alt=alt)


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
