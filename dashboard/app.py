"""The entry file: the frame around every page."""

from pathlib import Path

import streamlit as st

from nearsight import models
from nearsight.dashboard import frame
from nearsight.dashboard.components import viewer

HERE = Path(__file__).parent
# Without an item of ours there would be no menu, and so no choice of light or dark.
ABOUT = "**Nearsight** searches image collections by example, and shows why the results match."
PAGES = {
    "search": ("Search", "image_search"),
    "explain": ("Explain", "join_inner"),
    "explore": ("Explore", "scatter_plot"),
    "duplicates": ("Duplicates", "content_copy"),
    "compare": ("Evaluate", "leaderboard"),
    "collections": ("Collections", "photo_library"),
}

models.never_download_on_first_use()
st.set_page_config("Nearsight", str(HERE / "logo.svg"), layout="wide", menu_items={"About": ABOUT})
st.logo(str(HERE / "logo.svg"))
st.html(HERE / "app.css")
pages = [
    st.Page(f"screens/{name}/{name}.py", title=title, icon=f":material/{icon}:")
    for name, (title, icon) in PAGES.items()
]
page = st.navigation(pages, position="top")
viewer.install()
frame.draw(page.title, page.run)
