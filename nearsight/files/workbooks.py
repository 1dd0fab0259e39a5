"""The cells of an Excel workbook as text, a row at a time."""

import datetime
import io
import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from functools import partial
from typing import Any, NamedTuple
from zipfile import ZipFile

from openpyxl.reader.excel import ExcelReader  # type: ignore[import-untyped]
from openpyxl.utils import range_boundaries  # type: ignore[import-untyped]

NumberedRow = tuple[int, list[str]]  # A row's number, from 1, and its cells.
Range = tuple[int, int, int, int]  # Left, top, right and bottom, from 1.

_ZEROS = re.compile(r"0+(?:\.(0+))?")
_MERGED = re.compile(rb"""<(?:\w+:)?mergeCell\s+ref=["']([A-Z]+\d+:[A-Z]+\d+)""")


class Worksheet(NamedTuple):
    title: str
    rows: Iterator[list[str]]
    merged: Callable[[], list[Range]]
    fractions: set[str]  # The texts, among the rows read so far, of numbers that are not whole.


def visible_sheets(content: bytes) -> Iterator[Worksheet]:
    reader = ExcelReader(io.BytesIO(content), read_only=True, data_only=True)
    reader.read()
    parts = {sheet.name: relation.target for sheet, relation in reader.parser.find_sheets()}
    for sheet in reader.wb.worksheets:
        if sheet.sheet_state == "visible":
            sheet.reset_dimensions()  # Some programs state them wrongly, which would cut rows off.
            fractions: set[str] = set()
            merged = partial(_merged, reader.archive, parts[sheet.title])
            yield Worksheet(sheet.title, _rows(sheet, fractions), merged, fractions)


def _rows(sheet: Any, fractions: set[str]) -> Iterator[list[str]]:
    for cells in sheet.rows:
        texts = list(map(_shown, cells))
        numeric = (it for it, cell in zip(texts, cells, strict=True) if cell.data_type == "n")
        fractions.update(it for it in numeric if "." in it)
        yield texts


def unmerged(
    records: Iterable[NumberedRow], merged: list[Range], columns: Collection[int | None]
) -> Iterator[NumberedRow]:
    """Repeat a cell of these `columns`, counted from 0, in the rows that it is merged over."""
    bottoms: dict[int, dict[int, int]] = defaultdict(dict)
    for left, top, _, bottom in merged:
        if left - 1 in columns:
            bottoms[top][left - 1] = bottom
    spread: dict[int, tuple[str, int]] = {}
    for line, cells in records:
        for column, (text, bottom) in spread.items() if any(cells) else ():
            if line <= bottom:
                cells += [""] * (column + 1 - len(cells))
                cells[column] = text
        for column, bottom in bottoms.get(line, {}).items():
            spread[column] = "".join(cells[column : column + 1]), bottom
        yield line, cells


def _merged(archive: ZipFile, part: str) -> list[Range]:
    # openpyxl tells them only when it holds every cell in memory.
    return [range_boundaries(cells.decode()) for cells in _MERGED.findall(archive.read(part))]


def _shown(cell: Any) -> str:
    """A number keeps the zeros that its format shows, as in 007 or 1999.10."""
    if type(value := cell.value) in (int, float) and (
        zeros := _ZEROS.fullmatch(cell.number_format)
    ):
        text = f"{value:0{len(zeros[0])}.{len(zeros[1] or '')}f}"
        return text if float(text) == value else str(value)
    if isinstance(value, datetime.datetime):
        return str(value).removesuffix(" 00:00:00")
    if isinstance(value, bool):
        return str(value).upper()
    return "" if value is None else str(value)
