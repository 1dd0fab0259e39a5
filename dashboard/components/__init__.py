"""The parts of the page that Streamlit lacks. Some have a script and a style sheet."""

from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import streamlit as st

from nearsight.dashboard.text import plain_errors


@cache
def source(file: str) -> str:
    return Path(__file__).with_name(file).read_text(encoding="utf-8")


def mount(name: str, key: str, data: dict[str, Any], on_event: Callable[[Any], None]) -> None:
    """Draw a component. `on_event` gets what it sends, before the page runs again."""

    @plain_errors()
    def deliver() -> None:
        # An event can arrive after an earlier one has left this page, and the state with it.
        if (event := st.session_state.get(key, {}).get("event")) is not None:
            on_event(event)

    component = st.components.v2.component(name, js=source(f"{name}.js"), css=source(f"{name}.css"))
    component(key=key, data=data, on_event_change=deliver)
