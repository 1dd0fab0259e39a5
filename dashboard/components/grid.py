"""The clickable grid of pictures that every page uses."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import streamlit as st

import nearsight as ns
from nearsight.dashboard.components import mount, served


@dataclass(frozen=True)
class Card:
    """`agrees` says whether its category is the query's, if both have one."""

    image: ns.Image
    badge: str = ""
    note: str = ""
    agrees: bool | None = None


@dataclass(frozen=True)
class Action:
    """A click on a card, or on its button with this `label`. `run` is given the card's path."""

    hint: str
    run: Callable[[str], None]
    label: str = ""


# The ticked paths, in the order of ticking.
Selection = dict[str, None]


def _card(collection: ns.Collection, card: Card, place: str) -> Mapping[str, Any]:
    image, source = card.image, None
    with suppress(ns.NearsightError):  # With its thumbnail and its file gone, it shows as a name.
        source = served(collection.thumbnail(image), place)
    return {**vars(card), "image": source, "path": image.path, "category": image.category}


def grid(
    collection: ns.Collection,
    cards: Sequence[Card],
    key: str,
    click: Action,
    actions: Sequence[Action] = (),
    selection: Selection | None = None,
    width: int = 190,
    strip: bool = False,
) -> None:
    """Draw cards at least `width` pixels wide. With a `selection`, each has a tick box.

    A `strip` is one row that scrolls sideways.
    """
    every = [click, *actions]

    def handle(event: dict[str, Any]) -> None:
        if "action" in event:
            every[event["action"]].run(event["path"])
        elif selection is not None:
            for path, ticked in event["ticks"]:
                if ticked:
                    selection[path] = None
                else:
                    selection.pop(path, None)

    data = {
        "cards": [_card(collection, card, f"{key}-{at}") for at, card in enumerate(cards)],
        "actions": [{"label": action.label, "hint": action.hint} for action in every],
        "ticked": None if selection is None else [it.image.path in selection for it in cards],
        "width": width,
        "strip": strip,
    }
    mount("grid", key, data, handle)


def page_of(count: int, size: int, key: str) -> slice:
    """Draw the buttons that page through `count` things, and say which are on this page."""
    pages = -(-count // size)
    page = st.pagination(pages, key=f"{key}-{pages}") if pages > 1 else 1
    return slice((page - 1) * size, page * size)
