"""Duplicates: true copies of one picture and, apart from them, related pictures."""

import streamlit as st

from nearsight.dashboard import address, frame
from nearsight.dashboard.components import filtering
from nearsight.dashboard.screens.duplicates import copies, related

KINDS = {"copies": "True copies", "related": "Related pictures"}

collection = frame.collection()
kind = address.choice("kind", KINDS) or "copies"
row = st.container(horizontal=True, vertical_alignment="center")
row.segmented_control(
    "What to look for",
    list(KINDS),
    format_func=KINDS.__getitem__,
    required=True,
    label_visibility="collapsed",
    **address.bound("kind", kind, "page", "relation"),
)
with row:
    where = filtering.control(collection)
filtering.chips(collection)
(related if kind == "related" else copies).show(collection, where)
