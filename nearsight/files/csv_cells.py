"""The one CSV writer for every export, and the way back from its cells."""

import csv
import io
import itertools
import re
from collections.abc import Iterable, Sequence
from numbers import Number

_FORMULA_STARTS = tuple("=+-@\uff1d\uff0b\uff0d\uff20")  # Excel also takes the full-width forms.
# What a failed formula shows, in any of Excel's languages: #N/A, #REF!, #DIV/0!, #NAME?, #NV.
_ERROR = re.compile(r"#(N/[ABD]|NV|\u041d/\u0414|GETTING_DATA|¿?¡?[^\W\da-z]+(/0)?[!?])|Err:\d+")
_INVISIBLE = re.compile("[\0\u200b\u2060\ufeff]")


def to_csv(columns: Sequence[str], rows: Iterable[Sequence[object]]) -> bytes:
    """Write a table in which no text can run as a formula. Numbers stay numbers.

    The file starts with a byte-order mark, without which Excel does not read it as UTF-8.
    """
    text = io.StringIO()
    csv.writer(text).writerows(map(_cell, row) for row in itertools.chain([columns], rows))
    return text.getvalue().encode("utf-8-sig", errors="backslashreplace")


def cell_text(cell: str) -> str:
    """The text that a cell stands for: without the writer's guard, or else without padding."""
    return cell[1:] if cell.startswith("'") and _needs_guard(cell) else _bare(cell)


def is_error(cell: str) -> bool:
    """Whether a cell holds a spreadsheet's error in place of a value."""
    return _ERROR.fullmatch(_bare(cell)) is not None


def _bare(cell: str) -> str:
    return _INVISIBLE.sub("", cell).strip()


def _cell(value: object) -> str:
    text = "" if value is None else str(value)
    return f"'{text}" if not isinstance(value, Number) and _needs_guard(text) else text


def _needs_guard(text: str) -> bool:
    # Looking past apostrophes keeps the guard reversible: '=1 is guarded again, and '90s never is.
    bare = text.lstrip("'")
    return bare.startswith(_FORMULA_STARTS) or bare != bare.strip() or is_error(bare)
