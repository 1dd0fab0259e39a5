"""Driving the dashboard's pages without a browser."""

import base64
import json
import time
from pathlib import Path

import numpy as np
from streamlit.testing.v1 import AppTest

from nearsight.dashboard.text import SPLIT

APP = Path(__file__).parents[2] / "dashboard" / "app.py"


def settle(app):
    """Run the page until it shows no progress bar, as the browser's polling does."""
    deadline = time.monotonic() + 300
    while app.run().progress:
        assert time.monotonic() < deadline
        time.sleep(0.05)
    assert not app.exception
    return app


def visit(page="search", /, server=None, **address):
    app = AppTest.from_file(APP, default_timeout=300)
    app.secrets["nearsight"] = {"collection": "", **(server or {})}
    if page != "search":
        app.run().switch_page(f"screens/{page}/{page}.py")
    app.query_params.update(address)
    return settle(app)


def labelled(widgets, start):
    [widget] = [it for it in widgets if it.label.startswith(start)]
    return widget


def press(app, label):
    labelled(app.button, label).click()
    return settle(app)


def on_tab(app, tabs, name):
    app.session_state[tabs] = name
    return settle(app)


def cards(app):
    """What each grid of pictures shows, end to end."""
    sent = [json.loads(it.proto.json or "{}") for it in app.get("bidi_component")]
    return [card for data in sent if isinstance(data, dict) for card in data.get("cards", [])]


def paths(app):
    return [card["path"] for card in cards(app)]


def figures(app):
    return [json.loads(it.proto.spec) for it in app.get("plotly_chart")]


def numbers(array):
    """An array in a figure, which Plotly sends as bytes."""
    return np.frombuffer(base64.b64decode(array["bdata"]), array["dtype"])


def words(app):
    """The page's text, without Markdown's escapes."""
    kinds = (app.markdown, app.caption, app.subheader, app.warning, app.success, app.info, app.text)
    text = "\n".join(it.value for kind in kinds for it in kind)
    return text.replace("\\", "").replace(SPLIT, "")
