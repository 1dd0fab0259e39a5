"""Two pictures with what matched lit, above cut-outs that light their own parts when pointed at."""

from collections.abc import Sequence
from dataclasses import asdict

import streamlit as st

from nearsight.dashboard import palette
from nearsight.dashboard.components import mount
from nearsight.dashboard.figures.scenes import Scene


def matching(scene: Scene, names: Sequence[str], key: str, tall: int = 40) -> int | None:
    """Say which cut-out is held by a click, counting through all rows.

    `key` names the scene. Its pictures take at most `tall` percent of the window's height.
    """
    held: dict[str, int | None] = st.session_state.setdefault("held", {})
    colours = [palette.QUERY, palette.RESULT][-len(scene.pictures) :]

    def hold(event: dict[str, int | str | None]) -> None:
        st.session_state.held = {event["key"]: event["at"]}

    data = {**asdict(scene), "names": names[-len(colours) :], "colours": colours, "tall": tall}
    mount(
        "matching", f"matching-{bool(scene.rows)}", data | {"key": key, "held": held.get(key)}, hold
    )
    return held.get(key)
