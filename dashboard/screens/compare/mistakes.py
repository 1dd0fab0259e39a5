"""Which categories get mixed up, and the pictures that it happens to."""

from collections.abc import Collection
from contextlib import suppress

import streamlit as st

import nearsight as ns
from nearsight.dashboard import address
from nearsight.dashboard.charts import clickable, heading, scrolling
from nearsight.dashboard.components.grid import SEARCH, Action, Card, grid
from nearsight.dashboard.figures import evaluations as figures
from nearsight.dashboard.screens.compare.place import page_of
from nearsight.dashboard.text import NO_CATEGORY, counted

_WORST = 12
_SHARED, _LEAST = 1300, 400  # Pixels of a wide page, and of these the least for the pictures.


def _choose(label: str, name: str, offered: Collection[str], unchosen: str) -> str | None:
    chosen = address.choice(name, offered)
    st.selectbox(
        label,
        list(offered),
        index=None,
        format_func=lambda it: it or NO_CATEGORY,
        placeholder=unchosen,
        **address.bound(name, chosen, "page"),
    )
    return chosen


def _card(collection: ns.Collection, query: ns.QueryScore, taken: str | None) -> Card:
    note = f"score {query.average_precision:.2f}"
    if taken not in (None, query.category):
        note = f"{query.leading.count(taken or '')} of the first {len(query.leading)}"
    return Card(collection.image(query.path), note=note)


def _worst(
    collection: ns.Collection, run: ns.Run, scores: ns.Scores
) -> tuple[str | None, str | None]:
    """Draw them, and give the categories that were chosen: theirs, and what they are taken for."""
    heading("The pictures that do worst", "Click one to see what it finds.")
    with st.container(horizontal=True):
        category = _choose("Pictures of", "of", scores.categories, "Any category")
        found = sorted({*scores.categories, *(it for row in scores.mixups.values() for it in row)})
        taken = _choose("Taken for", "taken", found, "Anything")
    queries, pictures, cards = scores.worst(category, taken), st.container(), []
    with st.container(horizontal=True, vertical_alignment="center"):
        shown = queries[page_of(len(queries), _WORST)]
        st.caption(counted(len(queries), "picture") if queries else "That mistake was never made.")
    for query in shown:
        with suppress(ns.NearsightError):  # It has left the collection since.
            cards.append(_card(collection, query, taken))

    def search(path: str) -> None:
        bounds = dict(run.plan.boxes).get(path, ())
        box = ",".join(f"{max(round(it), 0)}" for it in bounds) or None
        address.visit(
            "search", like=path, box=box, where=list(run.plan.where), **vars(scores.settings)
        )

    with pictures:
        grid(collection, cards, "worst", Action(SEARCH.hint, search), width=120)
    return category, taken


def show(collection: ns.Collection, run: ns.Run, scores: ns.Scores) -> None:
    width, (rows, columns) = figures.confusion_width(scores), figures.confused(scores)
    spare = min(max(_SHARED - width, _LEAST), _SHARED // 2)
    left, right = st.columns([_SHARED - spare, spare], gap="medium")
    with right:
        chosen = _worst(collection, run, scores)

    def choose(column: int, row: int) -> None:
        address.change(of=rows[row], taken=None if column == row else columns[column], page=None)

    with left:
        hint = "Colour off the diagonal marks a mix-up. Click a cell to see its pictures."
        if len(rows) < len(scores.categories):
            hint += f" These are the {len(rows)} categories that score lowest."
        heading("What gets confused", hint)
        with scrolling("matrix", width):
            state = run.id, scores.settings, chosen
            matrix = figures.confusion(scores, *chosen)
            clickable(matrix, "confusion", "The confusion matrix", state, choose)
