"""Read a table's columns as numbers, dates or text.

One cell may not tell whether 03/04/2019 is in March, but its column often does. What stays
ambiguous is kept as it was typed, and reported.
"""

import re
from collections.abc import Callable, Container, Iterable, Mapping
from typing import NamedTuple

from nearsight.files.values import dates, names, numbers
from nearsight.files.values.names import Scalar, Value

Readings = Mapping[str, Scalar]  # What a text means under each convention that it fits.

_PLACEHOLDER = re.compile(r"n/?a|n\.? ?d\.?|nan|none|null|unknown|undated|tb[acd]|\W+", re.I)
_LEADING_ZERO = re.compile(r"0\d+")
_ACCESSION = re.compile(r"(1[89]|20)\d\d\.(?!0+$)\d+")
_LIKE_A_CODE = re.compile(r"\d+|\d{4}/\d+|\d{4}\.\d+\.\d+|\d+\.\d+\.\d\d")


class Doubt(NamedTuple):
    """The first `text` of its sort in a column. `why` goes on from it as a sentence would."""

    text: str
    why: str
    kept_as_text: bool = True


class Column(NamedTuple):
    values: dict[str, Value]  # By the text that was typed.
    doubts: list[Doubt]


def read_columns(
    texts: Mapping[str, Iterable[str]], has_points: bool, fractions: Container[str] = ()
) -> dict[str, Column]:
    """The columns, by name.

    If the file `has_points`, 1.234 is a fraction unless its column says otherwise. Among the
    `fractions`, which a workbook holds as numbers, it is one in any case.
    """
    distinct = {name: list(dict.fromkeys(filter(None, it))) for name, it in texts.items()}
    read = {name: _readings(name, it) for name, it in distinct.items()}
    for kind, found in read.values():
        for text in (it for it in found if kind == "a number" and it in fractions):
            found[text] = {numbers.POINT: found[text][numbers.POINT]}
    shown = {name: _conventions(found.values()) for name, (_, found) in read.items()}
    in_the_file = {it for conventions in shown.values() for it in conventions}
    columns = {}
    for name, (kind, found) in read.items():
        if name in ("keywords", "set"):
            lists = {it: names.split_list(it, commas=name != "set") for it in distinct[name]}
            columns[name] = Column({text: it for text, it in lists.items() if it}, [])
        else:
            conventions = shown[name] or in_the_file
            if has_points and kind == "a number" and not shown[name]:
                conventions = conventions if "," in "".join(found) else {numbers.POINT}
            columns[name] = _column(kind, distinct[name], found, conventions)
    return columns


def _readings(name: str, texts: list[str]) -> tuple[str, dict[str, Readings]]:
    """What most of a column's texts are, and the readings of those. Plain text has none."""
    texts = [it for it in texts if not _PLACEHOLDER.fullmatch(it)]
    if name == "taken":
        return "a date", _each(dates.readings_or_serial, texts, len(texts))
    if name in ("keywords", "set", "split", "camera", "title", "description"):
        return "text", {}
    spare = len(texts) // 2
    as_numbers = _each(numbers.readings, texts, spare)
    if names.suggests_dates(name):
        as_dates = _each(dates.readings_or_serial, texts, len(texts))
    else:
        as_dates = _each(dates.readings, texts, spare)
    is_dated = names.suggests_dates(name) or not all(
        it in as_numbers or _LIKE_A_CODE.fullmatch(it) for it in as_dates
    )
    if as_dates and is_dated and not names.suggests_numbering(name):
        return (
            ("a date", as_dates) if len(as_dates) >= len(as_numbers) else ("a number", as_numbers)
        )
    if as_numbers and not _keeps_spelling(name, texts, list(as_numbers)):
        return "a number", as_numbers
    return "text", {}


def _each(read: Callable[[str], Readings], texts: list[str], spare: int) -> dict[str, Readings]:
    """The readings of the texts that have any, or none at all if more than `spare` have not."""
    found = {}
    for seen, text in enumerate(texts, start=1):
        if readings := read(text):
            found[text] = readings
        elif seen - len(found) > spare:
            return {}
    return found


def _keeps_spelling(name: str, texts: list[str], numeric: list[str]) -> bool:
    """007 is not 7, accession 1999.10 is not 1999.1, and $5 is not €5."""
    return (
        any(map(_LEADING_ZERO.fullmatch, texts))
        or (names.suggests_numbering(name) and not all(map(str.isdigit, texts)))
        or (all(map(_ACCESSION.fullmatch, numeric)) and any(it[-1] == "0" for it in numeric))
        or len({numbers.unit(it) for it in numeric if not it.isdigit()} - {""}) > 1
    )


def _conventions(found: Iterable[Readings]) -> set[str]:
    """Those that some text cannot do without."""
    return {next(iter(it)) for it in found if len(it) == 1}


def meanings(readings: Readings) -> list[Scalar]:
    return list(dict.fromkeys(readings.values()))


def either(readings: Readings) -> str:
    return " or ".join(map(str, meanings(readings)))


def _column(
    kind: str, texts: list[str], found: Mapping[str, Readings], conventions: set[str]
) -> Column:
    values: dict[str, Value] = {it: it for it in texts}
    doubts: dict[str, Doubt] = {}

    for text in texts if kind != "text" else ():
        readings = found.get(text, {})
        chosen = meanings({by: it for by, it in readings.items() if by in conventions} or readings)
        if len(chosen) == 1:
            values[text] = chosen[0]
            if kind == "a date" and (guess := dates.guess_in(text)):
                why = f"{guess}, and is read as {chosen[0]}"
                doubts.setdefault(guess, Doubt(text, why, kept_as_text=False))
        elif chosen:
            why = f"is ambiguous; write {either(readings)}, as you mean"
            doubts.setdefault("ambiguous", Doubt(text, why))
        elif not _PLACEHOLDER.fullmatch(text):
            doubts.setdefault("other", Doubt(text, f"is not {kind}"))
    return Column(values, list(doubts.values()))
