"""The one filter: a button that adds tests to the address, and chips that take them away."""

from collections.abc import Sequence
from functools import partial

import streamlit as st

import nearsight as ns
from nearsight.dashboard import address
from nearsight.dashboard.components import fields
from nearsight.dashboard.presses import key_for
from nearsight.dashboard.text import literal, plain_errors

_OPEN = "filter-open"
_MOST_VALUES = 1000
_SEVERAL = ("keywords", "set")  # A picture may have two of these, so a second narrows the first.
_RELATIONS = {"=": "is", "!=": "is not", "~": "contains"}
_BOUNDS = {">=": "from", "<=": "up to", ">": "above", "<": "below"}
_WITHIN = {"=": "In", "!=": "Not in"}


def parsed(collection: ns.Collection) -> list[ns.Where]:
    """The tests in the address that this collection can answer. `category` is short for one."""
    categories = address.texts("category") and address.choices("category", collection.categories())
    found = [ns.Where("category", "=", it) for it in categories]
    for text in address.texts(address.FILTER):
        with address.checking(address.FILTER, text):
            fields.read(collection, [(test := ns.Where.parse(text)).field])
            collection.count(where=test)
            found.append(test)
    return list(dict.fromkeys(found))


def tests(collection: ns.Collection) -> tuple[str, ...]:
    """Those tests as text, for `where=`."""
    return tuple(map(str, parsed(collection)))


def _write(where: Sequence[ns.Where]) -> None:
    st.session_state[_OPEN] = False
    address.change(where=list(map(str, where)), category=None, page=None)


def words(test: ns.Where) -> str:
    """A test as its chip says it."""
    name, relation, value = test.field, test.operator, fields.shown(test.value)
    if not value:
        return f"No {name}" if relation == "=" else f"Any {name}"
    if name in ("folder", "set") and relation in _WITHIN:
        return f"{_WITHIN[relation]} the {name} {value}"
    return f"{fields.title(name)} {(_RELATIONS | _BOUNDS)[relation]} {value}"


def _pick_value(
    collection: ns.Collection, field: ns.Field, relation: str, where: list[ns.Where]
) -> None:
    counts = collection.field_values(field.name, _MOST_VALUES)
    if cut := len(counts) == _MOST_VALUES:
        st.caption(f"These are the {_MOST_VALUES:,} commonest. Type any other in full.")
    if lacking := len(collection) - field.count:
        counts[""] = lacking
    labels = {f"{it or f'No {field.name}'} ({count:,})": str(it) for it, count in counts.items()}
    key = key_for("filter-value", field.name, relation, *where)

    def add() -> None:
        if (label := st.session_state.get(key)) is not None:
            rival = (field.name, "=") if relation == "=" and field.name not in _SEVERAL else None
            kept = [it for it in where if (it.field, it.operator) != rival]
            _write([*kept, ns.Where(field.name, relation, labels.get(label, label))])

    st.selectbox(
        "Value",
        labels,
        index=None,
        key=key,
        on_change=add,
        placeholder="Choose one",
        accept_new_options=cut,
        filter_mode="contains",
        label_visibility="collapsed",
    )


def _type_values(
    collection: ns.Collection, name: str, hints: dict[str, str], where: list[ns.Where]
) -> None:
    """A box for each operator in `hints`, which shows its present test and replaces it."""
    present = {it.operator: it.value for it in where if it.field == name}
    kept = [it for it in where if it.field != name or it.operator not in hints]
    keys = {it: key_for("filter-typed", name, it, *where) for it in hints}
    refusal = key_for("filter-refusal", name, *where)

    def add() -> None:
        typed = {it: st.session_state.get(key, "").strip() for it, key in keys.items()}
        try:
            added = [ns.Where(name, relation, text) for relation, text in typed.items() if text]
            collection.count(where=added)
            _write([*kept, *added])
        except ns.NearsightError as error:
            st.session_state[refusal] = error

    with st.form(key_for("filter-form", name), border=False):
        with st.container(horizontal=True, wrap=False):
            for relation, hint in hints.items():
                label = fields.title((_RELATIONS | _BOUNDS)[relation])
                st.text_input(
                    label, present.get(relation, ""), key=keys[relation], placeholder=hint
                )
        with plain_errors():
            if error := st.session_state.pop(refusal, None):
                raise error
        st.form_submit_button("Apply", type="primary", on_click=add)


@plain_errors()
def _pickers(collection: ns.Collection, where: list[ns.Where]) -> None:
    offered = fields.offered(collection)
    name = st.pills(
        "Narrow by",
        offered,
        default=next(iter(offered)),
        required=True,
        format_func=lambda it: literal(fields.title(it)),
        key=key_for("filter-field"),
    )
    field = offered[name]
    if field.kind != "text":
        ends = {">=": field.low, "<=": field.high}
        longest = len("2019-06-30") if field.kind == "date" else None
        hints = {relation: fields.shown(end)[:longest] for relation, end in ends.items()}
        _type_values(collection, name, hints, where)
        st.caption("A year or a month will do. " * bool(longest) + "Either may be left empty.")
        return
    relation = st.segmented_control(
        "Test",
        _RELATIONS,
        default="~" if name in ("path", "title", "description") else "=",
        required=True,
        format_func=_RELATIONS.__getitem__,
        key=key_for("filter-relation", name),
        label_visibility="collapsed",
    )
    if relation == "~":
        _type_values(collection, name, {"~": "Any part of it"}, where)
    else:
        _pick_value(collection, field, relation, where)


def control(collection: ns.Collection) -> tuple[str, ...]:
    """Draw the button, and return `tests`."""
    where = parsed(collection)
    popover = st.popover("Filter", icon=":material/filter_list:", key=_OPEN, on_change="rerun")
    if popover.open:
        with popover, st.container(width=340):
            _pickers(collection, where)
    return tuple(map(str, where))


def chips(collection: ns.Collection) -> None:
    """A click on one removes its test."""
    if not (where := parsed(collection)):
        return
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", key="chips"):
        for test in where:
            st.button(
                literal(words(test)),
                key_for("chip", test),
                on_click=partial(_write, [it for it in where if it != test]),
                icon=":material/close:",
                icon_position="right",
            )
        if where[1:]:
            st.button("Clear the filter", on_click=_write, args=[[]], type="tertiary")
