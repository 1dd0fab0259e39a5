"""The viewer, which shows any picture large. It runs in the browser, so the page stays as it is."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

import streamlit as st

import nearsight as ns
from nearsight.dashboard import thumbnails
from nearsight.dashboard.components import mount, source
from nearsight.dashboard.question import NamedPicture


@dataclass(frozen=True)
class Slide:
    """A picture to show. Its `box` is outlined: X, Y, width and height in the original's pixels."""

    picture: ns.Image | NamedPicture
    note: str = ""
    box: Sequence[float] | None = None

    def sent(self, collection: str) -> Mapping[str, Any]:
        """What the browser needs in order to fetch the rest."""
        picture, told = self.picture, {"note": self.note, "box": self.box and list(self.box)}
        if isinstance(picture, NamedPicture):
            if not isinstance(picture.query, ns.Image):
                return told | {"path": picture.name, "id": urlencode({"upload": picture.key})}
            picture = picture.query
        size, naming = [picture.width, picture.height], thumbnails.naming(collection, picture)
        return told | {"path": picture.path, "id": naming, "size": size}


@dataclass(frozen=True)
class Rest:
    """The slides begin at `start` in a list of `total`. `url` gives others, if told `&start=`."""

    url: str
    start: int
    total: int


def install() -> None:
    """From now on the browser opens the viewer at a `nearsight-view` event."""
    st.html(Path(__file__).with_suffix(".css"))
    st.components.v2.component("viewer", js=source("zooming.js") + source("viewer.js"))(
        key="viewer"
    )


def album(
    collection: ns.Collection,
    slides: Sequence[Slide],
    query: Slide | None = None,
    rest: Rest | None = None,
) -> Mapping[str, Any]:
    """What a component puts in that event: the slides to go through, and a query to show beside."""
    name = collection.name
    return {
        "slides": [it.sent(name) for it in slides],
        "query": query and query.sent(name),
        "rest": rest and vars(rest),
    }


def button(
    collection: ns.Collection,
    slides: Sequence[Slide],
    key: str,
    query: Slide | None = None,
    label: str = "View large",
) -> None:
    """A button that opens the viewer, for pictures that are not in a grid."""
    data = {"album": album(collection, slides, query), "label": label}
    with st.container(width="content"):
        mount("enlarge", f"enlarge-{key}", data, lambda _: None)
