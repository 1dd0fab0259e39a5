"""Change fields and sets. The values that they had go to the trash."""

import datetime
import json
import math
from collections.abc import Sequence
from numbers import Real

from nearsight.errors import NearsightError
from nearsight.files.values import names
from nearsight.files.values.columns import read_columns
from nearsight.files.values.names import Value
from nearsight.index.choices import ImageNames, choose
from nearsight.index.labelling import MEMBER, listed_in_trash, spelt_as_stored, store_values
from nearsight.index_store import fields, trash
from nearsight.index_store.collections import CollectionStore
from nearsight.index_store.trash import TrashItem
from nearsight.loading.snapshot import Snapshot


def _set_field(name: object) -> str:
    if ";" in (checked := names.checked(name, "A set")):
        raise NearsightError("A set's name cannot have a semicolon, which divides them in tables.")
    return names.IN_SET + checked


def _own_field(name: object) -> str:
    field = names.tidy(names.checked(name, "A field"))
    others = {"category": "; use `set_category`", "set": "; use `add_to_set` or `delete_set`"}
    if field == "set" or names.of_column(field) != field:
        raise NearsightError(f'The field "{field}" cannot be changed so{others.get(field, "")}.')
    return field


def _value(field: str, given: object) -> Value | None:
    """Text is read as a cell of a labels file is."""
    if isinstance(given, Sequence) and not isinstance(given, str) and field == "keywords":
        given = "".join(f"{it};" for it in given)
    is_number = isinstance(given, Real) and math.isfinite(given)
    if given is not None and not is_number and not isinstance(given, str | datetime.date):
        raise NearsightError(f"A value must be text, a number or a date, not {given!r:.60}.")
    text = "" if given is None else str(given).strip().encode(errors="replace").decode()
    values, doubts = read_columns({field: [text]}, has_points=True)[field]
    if doubts and doubts[0].kept_as_text:
        raise NearsightError(f'"{text[:60]}" {doubts[0].why}.')
    return values.get(text)


def _change(
    store: CollectionStore, images: ImageNames, field: str, value: Value | None, wording: str
) -> TrashItem | None:
    chosen = choose(Snapshot.of(store), images)
    text = None if value is None else json.dumps(value)
    with store.session(write=True) as session:
        item, [field] = trash.new_id(), spelt_as_stored(session, [field]).values()
        store_values(session, fields.given([(*it, field, text) for it in chosen]), item)
        name = field.removeprefix(names.IN_SET)
        return listed_in_trash(session, item, lambda them: wording.format(them=them, name=name))


def set_field(
    store: CollectionStore, images: ImageNames, name: str, value: object
) -> TrashItem | None:
    field = _own_field(name)
    return _change(store, images, field, _value(field, value), 'Changed "{name}" for {them}.')


def add_to_set(store: CollectionStore, images: ImageNames, name: str) -> TrashItem | None:
    return _change(store, images, _set_field(name), MEMBER, 'Added {them} to the set "{name}".')


def remove_from_set(store: CollectionStore, images: ImageNames, name: str) -> TrashItem | None:
    return _change(store, images, _set_field(name), None, 'Took {them} out of the set "{name}".')


def _rename(store: CollectionStore, field: str, to: str | None, wording: str) -> TrashItem | None:
    with store.session(write=True) as session:
        item, spelt = trash.new_id(), spelt_as_stored(session, [field, to or field])
        if to and spelt[to] != spelt[field]:  # Or else only its letter case changes.
            to = spelt[to]
        if to != spelt[field]:
            fields.rename(session, spelt[field], to, item)
        name, new = (it.removeprefix(names.IN_SET) for it in (spelt[field], to or ""))
        return listed_in_trash(session, item, lambda it: wording.format(them=it, name=name, to=new))


def rename_set(store: CollectionStore, name: str, to: str) -> TrashItem | None:
    return _rename(store, _set_field(name), _set_field(to), 'Renamed the set "{name}" to "{to}".')


def delete_set(store: CollectionStore, name: str) -> TrashItem | None:
    return _rename(store, _set_field(name), None, 'Deleted the set "{name}", of {them}.')


def delete_field(store: CollectionStore, name: str) -> TrashItem | None:
    return _rename(store, _own_field(name), None, 'Deleted the field "{name}" of {them}.')
