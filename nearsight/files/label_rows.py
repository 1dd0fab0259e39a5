"""Read the rows of a labels file: delimited text, or an Excel workbook."""

import csv
import datetime
import io
import itertools
import warnings
import zipfile
import zlib
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import chardet

from nearsight.errors import NearsightError
from nearsight.files.csv_cells import cell_text

LABELS_SUFFIXES = frozenset({".csv", ".tsv", ".xlsx"})
LABELS_BYTES_LIMIT = 200 * 10**6
HEADER_ROWS = 100
_COLUMNS = ("path", "category")
_DELIMITERS = ",;\t|"
# With more code pages to choose from, a few short words are often taken for the wrong one.
_CODE_PAGE = "Windows-1252"
_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", _CODE_PAGE)
_NO_HEADER = 'The labels file needs a header row with columns "path" and "category".'
_OTHER_FORMAT = 'The labels file is not text or a whole .xlsx workbook; save it as "CSV UTF-8".'
# openpyxl has no exception type of its own for a damaged workbook.
_DAMAGE = (
    *(zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError),
    *(SyntaxError, LookupError, TypeError, ValueError),
)


class Row(NamedTuple):
    """It `overflows` if it has more cells than the header, as an unquoted comma causes."""

    line: int
    path: str
    category: str
    overflows: bool


class Sheet(NamedTuple):
    """The rows that give a category. `code_page` is what was assumed, if they are not Unicode."""

    rows: list[Row]
    code_page: str | None = None


def read_sheet(file: Path | bytes) -> Sheet:
    try:
        _check_size(len(file) if isinstance(file, bytes) else file.stat().st_size)
        content = file if isinstance(file, bytes) else file.read_bytes()
    except OSError as error:
        raise NearsightError(
            f"The labels file {file!s} cannot be read ({error.strerror})."
        ) from error
    try:
        return _from_workbook(content) if content.startswith(b"PK\3\4") else _from_text(content)
    except NearsightError:
        raise
    except _DAMAGE as error:
        raise NearsightError(_OTHER_FORMAT) from error


def _check_size(size: int) -> None:
    if size > LABELS_BYTES_LIMIT:
        raise NearsightError(f"The labels file holds over {LABELS_BYTES_LIMIT // 10**6} MB.")


def _from_text(content: bytes) -> Sheet:
    """Read with whichever delimiter reveals the header."""
    found = chardet.detect(content, max_bytes=LABELS_BYTES_LIMIT, include_encodings=_ENCODINGS)
    if not (encoding := found["encoding"]):
        raise NearsightError(_OTHER_FORMAT)
    lines = io.StringIO(content.decode(encoding), newline="")
    for delimiter in _DELIMITERS:
        lines.seek(0)
        top = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
        try:
            header = _header(top)
        except csv.Error:
            continue
        if header:
            rows = _rows(header, _records(lines, delimiter, top.line_num + 1))
            return Sheet(rows, _CODE_PAGE if encoding == _CODE_PAGE else None)
    raise NearsightError(_NO_HEADER)


def _records(lines: Iterable[str], delimiter: str, first: int) -> Iterator[tuple[int, list[str]]]:
    # Unless strict, a quote that is never closed would swallow the rest of the file.
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    line = first
    try:
        for cells in reader:
            yield line, cells
            line = first + reader.line_num
    except csv.Error as error:
        raise NearsightError(f"Line {line} of the labels file has a misplaced quote.") from error


def _from_workbook(content: bytes) -> Sheet:
    """Read the one visible sheet that has the header."""
    import openpyxl  # type: ignore[import-untyped]  # It would slow the start of every command.

    warnings.filterwarnings("ignore", module="openpyxl")  # Of features that it could not save.
    with zipfile.ZipFile(io.BytesIO(content)) as parts:
        _check_size(sum(part.file_size for part in parts.infolist()))
    book = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True)
    found = {}
    for sheet in book.worksheets:
        sheet.reset_dimensions()  # Some programs state them wrongly, which would cut rows off.
        records = enumerate((list(map(_shown, values)) for values in sheet.values), start=1)
        if sheet.sheet_state == "visible" and (header := _header(cells for _, cells in records)):
            # A cell to the right of the header is a note, since no comma can have put it there.
            cut = ((line, cells[: len(header)]) for line, cells in records)
            found[sheet.title] = _rows(header, cut)
    if not found:
        raise NearsightError(_NO_HEADER)
    if len(found) > 1:
        first, second, *_ = found
        raise NearsightError(f'The sheets "{first}" and "{second}" both have labels; keep one.')
    return Sheet(found.popitem()[1])


def _shown(value: object) -> str:
    if isinstance(value, datetime.datetime):
        return str(value).removesuffix(" 00:00:00")
    if isinstance(value, bool):
        return str(value).upper()
    return "" if value is None else str(value)


def _header(records: Iterable[Sequence[str]]) -> list[str] | None:
    """Read up to the header, and no further."""
    for cells in itertools.islice(records, HEADER_ROWS):
        header = [cell.strip().lower() for cell in cells]
        if all(column in header for column in _COLUMNS):
            return header
    return None


def _rows(header: list[str], records: Iterable[tuple[int, list[str]]]) -> list[Row]:
    if any(header.count(column) > 1 for column in _COLUMNS):
        raise NearsightError('The labels file has more than one "path" or "category" column.')
    rows, columns = [], list(map(header.index, _COLUMNS))
    for line, cells in records:
        path, category = (cell_text(cells[at]) if at < len(cells) else "" for at in columns)
        if category and (path.lower(), category.lower()) != _COLUMNS:
            rows.append(Row(line, path, category, any(map(str.strip, cells[len(header) :]))))
    return rows
