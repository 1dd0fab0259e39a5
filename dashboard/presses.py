"""A press counts once, and only for what was on the page when it was made."""

from collections.abc import Hashable
from pathlib import Path
from typing import Any

import streamlit as st

_SCRIPT = Path(__file__).with_suffix(".js").read_text(encoding="utf-8")


def watch_presses() -> None:
    """From now on the browser takes a double click for one, and no form outruns its uploads."""
    st.components.v2.component("presses", js=_SCRIPT)(key="presses")


def key_for(name: str, *subjects: Hashable) -> str:
    """The key of a widget that belongs to these things, in the collection that is shown."""
    return f"{name}-{hash((st.session_state.get('opened'), subjects)):x}"


def pressed(label: str, *subjects: Hashable, **look: Any) -> bool:
    """A button that acts on `subjects`.

    A press arrives with the next run of the page, which may show something else by then. It is
    then another button that is drawn, so the press does nothing.
    """
    return st.button(label, key_for("press", label, *subjects), **look)
