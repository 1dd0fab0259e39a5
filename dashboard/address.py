"""The page's address holds its state, so that reload, Back and bookmarks work."""

from collections.abc import Callable
from typing import Any, TypedDict, TypeVar

import streamlit as st

import nearsight as ns

Number = TypeVar("Number", int, float)


class Binding(TypedDict):
    key: str
    on_change: Callable[[], None]


def text(name: str) -> str | None:
    return st.query_params.get(name)


def texts(name: str) -> list[str]:
    return list(dict.fromkeys(st.query_params.get_all(name)))


def flag(name: str) -> bool:
    return text(name) == "1"


def number(name: str, kind: type[Number]) -> Number | None:
    try:
        return None if (value := text(name)) is None else kind(value)
    except ValueError as error:
        raise ns.NearsightError(f'"{name}" in the address must be a number.') from error


def _encoded(values: dict[str, Any]) -> dict[str, list[str]]:
    """`None` and `False` leave a name out."""
    values = {"collection": st.session_state.collection} | values
    lists = {
        name: value if isinstance(value, list) else [1 if value is True else value]
        for name, value in values.items()
        if value is not None and value is not False
    }
    return {name: list(map(str, value)) for name, value in lists.items() if value}


def current() -> dict[str, Any]:
    return {name: texts(name) for name in st.query_params}


def replace(**values: Any) -> None:
    """Start from the collection alone. It is one step in the browser's history."""
    st.query_params.from_dict(_encoded(values))


def change(**values: Any) -> None:
    replace(**current() | values)


def visit(page: str, **values: Any) -> None:
    st.switch_page(f"screens/{page}/{page}.py", query_params=_encoded(values))


def bound(
    name: str, value: object, *resets: str, write: Callable[[Any], None] | None = None
) -> Binding:
    """Arguments for a widget that shows `value`, and writes a new one to the address.

    The names in `resets` then leave the address. If there is more to it, `write` does the writing.
    Streamlit's own binding would drop a value that equals the widget's default, and here defaults
    differ between collections and over time.
    """
    key = f"address-{name}"
    st.session_state[key] = value
    write = write or (lambda new: change(**dict.fromkeys(resets), **{name: new}))
    return {"key": key, "on_change": lambda: write(st.session_state[key])}
