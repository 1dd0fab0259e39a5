"""Tables of things, some of which can be chosen."""

from collections.abc import Callable, Sequence
from typing import Any, Literal, NamedTuple, TypeVar

import streamlit as st

Item = TypeVar("Item")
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


def choose(
    items: Sequence[Item],
    columns: Sequence[Column],
    key: str,
    mode: Literal["multi-row", "single-row", "single-row-required"] = "multi-row",
) -> list[Item]:
    """The items whose rows are ticked. `key` must change when the items do."""
    event = st.dataframe(
        **_contents(items, columns), height=315, key=key, on_select="rerun", selection_mode=mode
    )
    return [items[row] for row in event.selection.rows]
