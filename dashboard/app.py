"""The entry file: the frame around every page."""

from pathlib import Path

import streamlit as st

from nearsight.dashboard import frame

HERE = Path(__file__).parent
# Without an item of ours there would be no menu, and so no choice of light or dark.
ABOUT = "**Nearsight** searches image collections by example, and shows why the results match."
ICONS = {
    "search": "image_search",
    "explain": "join_inner",
    "compare": "leaderboard",
    "explore": "scatter_plot",
    "duplicates": "content_copy",
    "collections": "photo_library",
}

st.set_page_config("Nearsight", str(HERE / "logo.svg"), layout="wide", menu_items={"About": ABOUT})
st.logo(str(HERE / "logo.svg"))
st.html(HERE / "app.css")
pages = [
    st.Page(f"screens/{name}/{name}.py", title=name.title(), icon=f":material/{icon}:")
    for name, icon in ICONS.items()
]
page = st.navigation(pages, position="top")
frame.draw(page.title, page.run)
