"""Read the rows of a labels file: delimited text, or an Excel workbook."""

import importlib.util
import io
import itertools
import re
import zipfile
import zlib
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import chardet

from nearsight.errors import NearsightError
from nearsight.files import names
from nearsight.files.csv_cells import cell_text, is_error
from nearsight.files.quiet import quiet

LABELS_SUFFIXES = frozenset({".csv", ".tsv", ".xlsx"})
LABELS_BYTES_LIMIT = 200 * 10**6
HEADER_ROWS = 100
_QUOTED = 60  # The most of a cell that a message repeats.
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
_NO_BREAK_SPACE = re.compile("[\u00a0\u2007\u202f]")
_EXPORT_START = re.compile(rb"\xef\xbb\xbf(\w+,)*path,(\w+,)*category(,\w+)*\r\n")


def _own_csv() -> Any:
    """A second instance of the parser behind `csv`, with its own limit on a cell's length."""
    spec: Any = importlib.util.find_spec("_csv")
    spec.loader.exec_module(module := importlib.util.module_from_spec(spec))
    module.field_size_limit(LABELS_BYTES_LIMIT)
    return module


_csv = _own_csv()


class Row(NamedTuple):
    """`fault` says why it cannot be used, whatever its path matches. `category` may be empty."""

    line: int
    path: str
    category: str
    fault: str | None = None


class Sheet(NamedTuple):
    """The rows that hold anything. `code_page` is what was assumed, if they are not Unicode.

    In a file of the form that we export, an empty category is no oversight.
    """

    rows: list[Row]
    code_page: str | None = None
    is_export: bool = False


def read_sheet(file: Path | bytes) -> Sheet:
    if not isinstance(file, bytes):
        file = names.on_disk(file)
    try:
        _check_size(len(file) if isinstance(file, bytes) else file.stat().st_size)
        content = file if isinstance(file, bytes) else file.read_bytes()
    except OSError as error:
        raise NearsightError(
            f"The labels file {names.printable(str(file))} cannot be read ({error.strerror})."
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
    if b"path" in content.lower():  # Then it is not UTF-16, and zeros are a database's padding.
        content = content.replace(b"\0", b"")
    found = chardet.detect(content, max_bytes=LABELS_BYTES_LIMIT, include_encodings=_ENCODINGS)
    if not (encoding := found["encoding"]):
        raise NearsightError(_OTHER_FORMAT)
    lines = io.StringIO(content.decode(encoding), newline="")
    for delimiter in _DELIMITERS:
        lines.seek(0)
        top = _csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
        try:
            header = _header(top)
        except _csv.Error:
            continue
        if header:
            rows = _rows(header, _records(lines, delimiter, top.line_num + 1))
            code_page = _CODE_PAGE if encoding == _CODE_PAGE else None
            return Sheet(rows, code_page, is_export=bool(_EXPORT_START.match(content)))
    raise NearsightError(_NO_HEADER)


def _records(lines: Iterable[str], delimiter: str, first: int) -> Iterator[tuple[int, list[str]]]:
    # Unless strict, a quote that is never closed would swallow the rest of the file.
    reader = _csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    line = first
    try:
        for cells in reader:
            yield line, cells
            line = first + reader.line_num
    except _csv.Error as error:
        raise NearsightError(f"Line {line} of the labels file has a misplaced quote.") from error


def _from_workbook(content: bytes) -> Sheet:
    """Read the one visible sheet that has the header."""
    from nearsight.files import workbooks  # openpyxl would slow the start of every command.

    with zipfile.ZipFile(io.BytesIO(content)) as parts:
        _check_size(sum(part.file_size for part in parts.infolist()))
    found = {}
    with quiet():
        for sheet in workbooks.visible_sheets(content):
            records = enumerate(sheet.rows, start=1)
            if header := _header(cells for _, cells in records):
                filled = workbooks.unmerged(records, sheet.merged(), header.index("category"))
                # A cell to the right of the header is a note, since no comma can have put it there.
                found[sheet.title] = _rows(header, filled, may_overflow=False)
    if not found:
        raise NearsightError(_NO_HEADER)
    if len(found) > 1:
        first, second, *_ = found
        raise NearsightError(f'The sheets "{first}" and "{second}" both have labels; keep one.')
    return Sheet(found.popitem()[1])


def _header(records: Iterable[Sequence[str]]) -> list[str] | None:
    """Read up to the header, and no further."""
    for cells in itertools.islice(records, HEADER_ROWS):
        header = [cell_text(cell).lower() for cell in cells]
        if all(column in header for column in _COLUMNS):
            return header
    return None


def _rows(
    header: list[str], records: Iterable[tuple[int, list[str]]], may_overflow: bool = True
) -> list[Row]:
    if any(header.count(column) > 1 for column in _COLUMNS):
        raise NearsightError('The labels file has more than one "path" or "category" column.')
    rows, columns = [], list(map(header.index, _COLUMNS))
    for line, cells in records:
        path, category = (cells[at] if at < len(cells) else "" for at in columns)
        row = Row(line, cell_text(path), _NO_BREAK_SPACE.sub(" ", cell_text(category)))
        if (row.path.lower(), row.category.lower()) == _COLUMNS or not any(map(cell_text, cells)):
            continue
        unnamed = (it for it, name in itertools.zip_longest(cells, header) if it and not name)
        if is_error(category):
            fault = f"has the error {row.category} in place of a category"
        elif not row.path:
            fault = "has no path"
        elif not row.category and (stray := next(filter(None, map(cell_text, unnamed)), None)):
            fault = f'has no category; "{stray[:_QUOTED]}" may be in the wrong column'
        elif may_overflow and any(map(cell_text, cells[len(header) :])):
            fault = "has more cells than the header; put its text in quotes"
        else:
            fault = None
        rows.append(row._replace(fault=fault) if fault else row)
    return rows
