"""Which images' values of a field pass a test."""

import operator
import re
from collections.abc import Callable
from typing import Any

import numpy as np

from nearsight.engine.arrays import Mask
from nearsight.errors import NearsightError
from nearsight.fields.column import Column, natural, spans
from nearsight.files.names import folded
from nearsight.files.values import dates, numbers
from nearsight.files.values.columns import Readings, either, meanings

_ORDERS: dict[str, Callable[[Any, Any], Any]] = {
    "=": operator.eq,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
_THOUSAND = 1000


def matching(column: Column, relation: str, asked: str) -> Mask:
    """An image passes if any of its values does, and passes `!=` if it fails `=`."""
    if relation == "!=":
        return ~matching(column, "=", asked)
    if not asked:
        return ~column.having() if relation == "=" else column.having()
    text = folded(asked)
    if column.name in ("path", "folder") and not any("\\" in it for it in column.texts):
        text = text.replace("\\", "/")
    if relation == "~":
        return column.having([text in it for it in column.texts])
    if relation == "=" and column.name == "folder":
        return _within(column, text.removeprefix("./").strip("/"))
    if relation == "=":
        return column.having(_equal(column, asked, text))
    return column.having(_ordered(column, relation, asked))


def _within(column: Column, folder: str) -> Mask:
    if folder in ("", "."):
        return np.ones(column.size, np.bool_)
    return column.having([f"{it}/".startswith(f"{folder}/") for it in column.texts])


def _equal(column: Column, asked: str, text: str) -> Mask:
    """A field of numbers or dates may hold some text too, such as "unknown"."""
    if column.kind == "text":
        return np.array([it == text for it in column.texts], np.bool_)
    same = np.zeros(len(column.values), np.bool_)
    for at in np.flatnonzero(np.isnan(column.magnitudes)).tolist():
        same[at] = folded(str(column.values[at])) == text
    return same if same.any() else _ordered(column, "=", asked)


def _ordered(column: Column, relation: str, asked: str) -> Mask:
    if column.ambiguous:
        raise NearsightError(
            f'The field {column.name} cannot be compared, since its value "{column.ambiguous}" is '
            "ambiguous. Import it again, with dates like 2019-04-03 and numbers like 1234.5."
        )
    if column.kind == "number":
        return np.asarray(_ORDERS[relation](column.numbers, _number(column, asked)))
    if column.kind == "date":
        return _dated(column, relation, asked)
    key, compare = natural(folded(asked)), _ORDERS[relation]
    found = (it[0].isdigit() == key[0].isdigit() and compare(it, key) for it in column.natural_keys)
    return np.fromiter(found, np.bool_, len(column.values))


def _only(readings: Readings, column: Column, asked: str, wanted: str) -> Any:
    if not readings:
        raise NearsightError(f'The field {column.name} holds {wanted}, and "{asked}" is not one.')
    if meanings(readings)[1:]:
        raise NearsightError(f'"{asked}" is ambiguous: write {either(readings)}, as you mean.')
    return meanings(readings)[0]


def _number(column: Column, asked: str) -> float:
    """A point is a decimal one, unless 1.500 is asked of a field that reaches the thousands."""
    readings = numbers.readings(re.sub(r"^0+(?=\d+$)", "", asked))
    may_group = asked.endswith("0") and np.nanmax(np.abs(column.numbers)) >= _THOUSAND
    if numbers.POINT in readings and "," not in asked and not may_group:
        return readings[numbers.POINT]
    return float(_only(readings, column, asked, "numbers"))


def _dated(column: Column, relation: str, asked: str) -> Mask:
    """A date is a span of time. All of an image's must lie within, before or after the other."""
    meant = _only(dates.readings(asked), column, asked, "dates, such as 2019 or 2019-06-30")
    ([first], [end]), (start, stop) = spans([meant]), column.spans
    earliest = {"=": first, ">=": first, ">": end}.get(relation, -np.inf)
    latest = {"=": end, "<=": end, "<": first}.get(relation, np.inf)
    return np.asarray((start >= earliest) & (stop <= latest))
