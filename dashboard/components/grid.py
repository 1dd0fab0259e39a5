"""The clickable grid of pictures that every page uses."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import streamlit as st

import nearsight as ns
from nearsight.dashboard import address, thumbnails
from nearsight.dashboard.components import mount, viewer


@dataclass(frozen=True)
class Card:
    """`agrees` says whether its category is the query's, if both have one.

    A `box` is outlined on it: X, Y, width and height in pixels of the original.
    """

    image: ns.Image
    badge: str = ""
    note: str = ""
    agrees: bool | None = None
    box: Sequence[float] | None = None
    verified: bool = False


@dataclass(frozen=True)
class Action:
    """A click on a card, or on its button with this `label`. `run` is given the card's path."""

    hint: str
    run: Callable[[str], None]
    label: str = ""


SEARCH = Action("Search with this picture", lambda path: address.visit("search", like=path))
# The ticked images by path, in the order of ticking.
Selection = dict[str, ns.Image]


def _card(collection: str, card: Card) -> Mapping[str, Any]:
    image = card.image
    facts = {"path": image.path, "category": image.category, "size": (image.width, image.height)}
    return {**vars(card), **facts, "image": thumbnails.url(collection, image)}


def _slide(card: Card) -> viewer.Slide:
    note = " · ".join(filter(None, [card.badge, card.note, "Verified" * card.verified]))
    return viewer.Slide(card.image, note, card.box)


def grid(
    collection: ns.Collection,
    cards: Sequence[Card],
    key: str,
    click: Action | None,
    actions: Sequence[Action] = (),
    selection: Selection | None = None,
    width: int = 190,
    strip: bool = False,
    whole: bool = False,
    query: viewer.Slide | None = None,
    rest: viewer.Rest | None = None,
) -> None:
    """Draw cards at least `width` pixels wide. With a `selection`, each has a tick box.

    A `strip` is one row that scrolls sideways. `whole` pictures have nothing drawn over them,
    and go by their full paths. The viewer shows the `query` beside them, and goes on to the `rest`.
    """
    every, images = [click, *actions], {it.image.path: it.image for it in cards}

    def handle(event: dict[str, Any]) -> None:
        if "action" in event and (action := every[event["action"]]):
            action.run(event["path"])
        elif selection is not None:
            for path, ticked in event["ticks"]:
                if not ticked:
                    selection.pop(path, None)
                elif path in images:
                    selection[path] = images[path]

    name = collection.name
    data = {
        "cards": [_card(name, card) for card in cards],
        "actions": [it and {"label": it.label, "hint": it.hint} for it in every],
        "ticked": None if selection is None else [it.image.path in selection for it in cards],
        "album": viewer.album(collection, list(map(_slide, cards)), query, rest),
        "width": width,
        "strip": strip,
        "whole": whole,
    }
    mount("grid", f"grid-{key}", data, handle)


def page_of(count: int, size: int, key: str) -> slice:
    """Draw the buttons that page through `count` things, and say which are on this page."""
    pages = -(-count // size)
    page = st.pagination(pages, key=f"pages-{key}-{pages}") if pages > 1 else 1
    return slice((page - 1) * size, page * size)
