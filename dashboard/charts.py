"""Putting a figure or a picture on the page."""

import streamlit as st

import nearsight as ns
from dashboard.figures.pictures import Pixels
from dashboard.figures.style import Figure


def chart(figure: Figure, key: str) -> None:
    st.plotly_chart(figure, key=key, config={"displayModeBar": False, "scrollZoom": False})


def picture(pixels: Pixels, alt: str) -> None:
    st.image(ns.encode_jpeg(pixels, 1440), width="stretch", alt=alt)


def heading(title: str, hint: str) -> None:
    with st.container(gap="xxsmall"):
        st.markdown(f"#### {title}")
        st.caption(hint)
