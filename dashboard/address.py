"""The page's address holds its state, so that reload, Back and bookmarks work.

A value that cannot be used is rejected: the page says why and goes on without it, and the next
change of the address leaves it out.
"""

from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypedDict, TypeVar

import streamlit as st

import nearsight as ns

Number = TypeVar("Number", int, float)

FILTER = "where"  # It follows the person from page to page.
_SCRIPT = Path(__file__).with_suffix(".js").read_text(encoding="utf-8")


class Binding(TypedDict):
    key: str
    on_change: Callable[[], None]


def watch_history() -> None:
    """From now on, whatever one action does to the address is one step in the history."""
    st.components.v2.component("history", js=_SCRIPT)(
        key="history", data=st.session_state.collection
    )


def rejected() -> dict[tuple[str, str], str]:
    """The reason for each name and value that this run of the page has rejected."""
    reasons: dict[tuple[str, str], str] = st.session_state.setdefault("rejected", {})
    return reasons


def reject(name: str, reason: str, value: str | None = None) -> None:
    """Reject one value of this name, or else all."""
    for it in texts(name) if value is None else [value]:
        rejected()[name, it] = reason


@contextmanager
def checking(name: str, value: str | None = None) -> Iterator[None]:
    """An error in this block rejects the value."""
    try:
        yield
    except ns.NearsightError as error:
        reject(name, str(error), value)


def texts(name: str) -> list[str]:
    values, reasons = dict.fromkeys(st.query_params.get_all(name)), rejected()
    return [it for it in values if (name, it) not in reasons]


def text(name: str) -> str | None:
    return next(reversed(texts(name)), None)


def choices(name: str, offered: Collection[str]) -> list[str]:
    for value in texts(name):
        if value not in offered:
            reject(name, f'"{value}" is not on offer for "{name}".', value)
    return texts(name)


def choice(name: str, offered: Collection[str]) -> str | None:
    return next(reversed(choices(name, offered)), None)


def flag(name: str) -> bool:
    return choice(name, ("0", "1")) == "1"


def number(name: str, kind: type[Number]) -> Number | None:
    try:
        return None if (value := text(name)) is None else kind(value)
    except ValueError:
        reject(name, f'"{name}" in the address must be a {"whole " * (kind is int)}number.')
        return None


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
    """Start from the collection alone."""
    st.query_params.from_dict(_encoded(values))


def change(**values: Any) -> None:
    replace(**current() | values)


def switch_to(name: str | None, **kept: Any) -> None:
    """Show the collection that has this name now, or else the first."""
    st.session_state.opened = None
    replace(collection=name, **kept)


def visit(page: str, /, **values: Any) -> None:
    """Go to another page. The filter goes along, unless `values` has its own."""
    values = {FILTER: texts(FILTER)} | values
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

    def on_change() -> None:
        if key in st.session_state:  # Not if an earlier click has left this page.
            write(st.session_state[key])

    return {"key": key, "on_change": on_change}
