"""Taking pictures away, as a list or as files."""

from collections.abc import Callable
from typing import Literal

import streamlit as st

import nearsight as ns
from nearsight.dashboard import dialogs
from nearsight.dashboard.charts import download
from nearsight.dashboard.presses import pressed
from nearsight.dashboard.text import counted, size


@dialogs.dialog("Export")
def _offer(name: str, gather: Callable[[], ns.Export]) -> None:
    export = gather()
    st.markdown(f"**{counted(len(export.files), 'picture')}**, {size(export.size)}")
    st.caption("The ZIP holds the original files, unchanged, and the list.")
    with st.container(horizontal=True):
        download("List (CSV)", f"{name}.csv", lambda: export.csv)
        export.check_size()
        download("Pictures (ZIP)", f"{name}.zip", export.to_zip, "primary")


def button(
    name: str, gather: Callable[[], ns.Export], kind: Literal["secondary", "tertiary"] = "secondary"
) -> None:
    """The files are called `name`. Nothing is gathered until the button is pressed."""
    if pressed("Export", name, icon=":material/download:", type=kind):
        _offer(name, gather)
