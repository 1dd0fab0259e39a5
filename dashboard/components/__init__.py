"""The parts of the page that Streamlit lacks. Each is a module, a script and a style sheet."""

from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import streamlit as st
from streamlit import runtime


@cache
def _source(file: str) -> str:
    return Path(__file__).with_name(file).read_text(encoding="utf-8")


def mount(name: str, key: str, data: dict[str, Any], on_event: Callable[[Any], None]) -> None:
    """Draw a component. `on_event` gets what it sends, before the page runs again."""

    def deliver() -> None:
        if (event := st.session_state[key].event) is not None:
            on_event(event)

    component = st.components.v2.component(
        name, js=_source(f"{name}.js"), css=_source(f"{name}.css")
    )
    component(key=key, data=data, on_event_change=deliver)


def served(jpeg: bytes, place: str) -> str:
    """A picture's URL, for as long as this place on the page shows it."""
    return runtime.get_instance().media_file_mgr.add(jpeg, "image/jpeg", place)
