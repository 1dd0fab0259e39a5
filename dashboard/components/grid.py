"""The clickable grid of pictures that every page uses."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any
from uuid import uuid4

import streamlit as st

import nearsight as ns
from dashboard.components import mount, served


@dataclass(frozen=True)
class Card:
    """`agrees` says whether its category is the query's, if both have one."""

    image: ns.Image
    rank: int | None = None
    note: str = ""
    agrees: bool | None = None


@dataclass(frozen=True)
class Action:
    """A button on each card. `run` is given the card's path."""

    label: str
    hint: str
    run: Callable[[str], None]


@dataclass
class Selection:
    """The browser keeps its own copy while `id` stays the same, so that quick ticks all count."""

    paths: list[str] = field(default_factory=list)
    id: str = field(default_factory=lambda: uuid4().hex)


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
        elif selection:
            selection.paths = event["selected"]

    data = {
        "cards": [_card(collection, card, f"{key}-{at}") for at, card in enumerate(cards)],
        "actions": [{"label": action.label, "hint": action.hint} for action in every],
        "selection": selection and vars(selection),
        "width": width,
        "strip": strip,
    }
    mount("grid", key, data, handle)


def page_of(count: int, size: int, key: str) -> slice:
    """Draw the buttons that page through `count` things, and say which are on this page."""
    pages = -(-count // size)
    page = st.pagination(pages, key=f"{key}-{pages}") if pages > 1 else 1
    return slice((page - 1) * size, page * size)
