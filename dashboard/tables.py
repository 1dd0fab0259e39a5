"""Tables of things."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import streamlit as st

PERCENT = "%.1f%%"


class Column(NamedTuple):
    """`value` gives an item's cell. With a `form`, that is a number, and `PERCENT` is of 1."""

    label: str
    value: Callable[[Any], object]
    form: str | None = None
    hint: str | None = None


def _contents(items: Sequence[Any], columns: Sequence[Column]) -> dict[str, Any]:
    cells: dict[str, list[Any]] = {it.label: list(map(it.value, items)) for it in columns}
    cells |= {it.label: [100 * x for x in cells[it.label]] for it in columns if it.form == PERCENT}
    formats = {
        it.label: st.column_config.NumberColumn(help=it.hint, format=it.form)
        for it in columns
        if it.form
    }
    return {"data": cells, "column_config": formats, "hide_index": True}


def table(items: Sequence[Any], columns: Sequence[Column]) -> None:
    st.dataframe(**_contents(items, columns), height="content")
