"""Taking pictures away, as a list or as files."""

from collections.abc import Callable
from typing import Literal

import streamlit as st

import nearsight as ns
from nearsight.dashboard import dialogs
from nearsight.dashboard.charts import download
from nearsight.dashboard.presses import pressed
from nearsight.dashboard.text import counted, size, warn

Gather = Callable[..., ns.Export]  # It is given `gps=`.


@dialogs.dialog("Export")
def _offer(name: str, gather: Gather) -> None:
    told = st.container()
    gps = st.checkbox("Include GPS positions", help="They say where each picture was taken.")
    export = gather(gps=gps)
    with told:
        st.markdown(f"**{counted(len(export.files), 'picture')}**, {size(export.size)}")
        if missing := export.missing:
            first = f"{missing[0].path}: {missing[0].reason}"
            warn(f"{len(missing):,} more cannot go in the ZIP. {first}")
    files = "unchanged" if gps else "less any GPS position"
    st.caption(f"The ZIP holds the list and the original files, {files}.")
    with st.container(horizontal=True):
        download("List (CSV)", f"{name}.csv", lambda: export.csv)
        export.check_size()
        if export.files:
            download("Pictures (ZIP)", f"{name}.zip", export.to_zip, "primary")


def button(name: str, gather: Gather, kind: Literal["secondary", "tertiary"] = "secondary") -> None:
    """The files are called `name`. Nothing is gathered until the button is pressed."""
    if pressed("Export", name, icon=":material/download:", type=kind):
        _offer(name, gather)
