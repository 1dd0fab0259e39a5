"""Pictures of one's own as examples. They are compared with the collection, and not added to it."""

import streamlit as st

from nearsight.dashboard import question
from nearsight.dashboard.text import plain_errors

_LARGEST_QUERY = 200  # Megabytes.


def button(first: bool = True) -> None:
    """A button for the `first` example of a search, or for a further one."""
    turn = st.session_state.get("uploads", 0)
    key = f"example-upload-{turn}"

    @plain_errors()
    def ask() -> None:
        st.session_state.uploads = turn + 1  # New keys empty the widget and close its panel.
        question.add_uploads((it.name, it.getvalue()) for it in st.session_state.get(key, []))

    with st.popover(
        "Use your own picture" if first else "Add an example",
        icon=":material/upload:" if first else ":material/add_photo_alternate:",
        type="primary" if first else "secondary",
        key=f"{key}-panel",
    ):
        st.file_uploader(
            "It is compared with the collection, and not added to it.",
            accept_multiple_files=True,
            key=key,
            on_change=ask,
            max_upload_size=_LARGEST_QUERY,
        )
