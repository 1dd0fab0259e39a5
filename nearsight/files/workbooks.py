"""The cells of an Excel workbook as text, a row at a time."""

import datetime
import io
import re
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import NamedTuple
from zipfile import ZipFile

from openpyxl.reader.excel import ExcelReader  # type: ignore[import-untyped]
from openpyxl.utils import range_boundaries  # type: ignore[import-untyped]

NumberedRow = tuple[int, list[str]]  # A row's number, from 1, and its cells.
Range = tuple[int, int, int, int]  # Left, top, right and bottom, from 1.

_MERGED = re.compile(rb"""<(?:\w+:)?mergeCell\s+ref=["']([A-Z]+\d+:[A-Z]+\d+)""")


class Worksheet(NamedTuple):
    title: str
    rows: Iterator[list[str]]
    merged: Callable[[], list[Range]]


def visible_sheets(content: bytes) -> Iterator[Worksheet]:
    reader = ExcelReader(io.BytesIO(content), read_only=True, data_only=True)
    reader.read()
    parts = {sheet.name: relation.target for sheet, relation in reader.parser.find_sheets()}
    for sheet in reader.wb.worksheets:
        if sheet.sheet_state == "visible":
            sheet.reset_dimensions()  # Some programs state them wrongly, which would cut rows off.
            rows = (list(map(_shown, values)) for values in sheet.values)
            yield Worksheet(sheet.title, rows, partial(_merged, reader.archive, parts[sheet.title]))


def unmerged(
    records: Iterable[NumberedRow], merged: list[Range], column: int
) -> Iterator[NumberedRow]:
    """Repeat a cell of `column`, counted from 0, in the rows below that it is merged over."""
    bottoms = {top: bottom for left, top, _, bottom in merged if left == column + 1}
    text, bottom = "", 0
    for line, cells in records:
        if line in bottoms:
            text, bottom = "".join(cells[column : column + 1]), bottoms[line]
        elif line <= bottom and any(cells):
            cells += [""] * (column + 1 - len(cells))
            cells[column] = text
        yield line, cells


def _merged(archive: ZipFile, part: str) -> list[Range]:
    # openpyxl tells them only when it holds every cell in memory.
    return [range_boundaries(cells.decode()) for cells in _MERGED.findall(archive.read(part))]


def _shown(value: object) -> str:
    if isinstance(value, datetime.datetime):
        return str(value).removesuffix(" 00:00:00")
    if isinstance(value, bool):
        return str(value).upper()
    return "" if value is None else str(value)
