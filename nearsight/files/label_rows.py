"""Read the rows of a labels file: delimited text, or an Excel workbook."""

import importlib.util
import io
import itertools
import re
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import chardet

from nearsight.errors import NearsightError
from nearsight.files import names
from nearsight.files.csv_cells import cell_text, is_error
from nearsight.files.label_header import HEADER_ROWS, Header, find_header
from nearsight.files.quiet import quiet

LABELS_SUFFIXES = frozenset({".csv", ".tsv", ".xlsx"})
LABELS_BYTES_LIMIT = 200 * 10**6
QUOTED = 60  # The most of a cell that a message repeats.
_DELIMITERS = ",;\t|"
# With more code pages to choose from, a few short words are often taken for the wrong one.
_CODE_PAGE = "Windows-1252"
_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", _CODE_PAGE)
_NO_HEADER = (
    'The labels file needs a header row, with a column "path", "filename", "file" or "image" '
    'and another, such as "category".'
)
_OTHER_FORMAT = 'The labels file is not text or a whole .xlsx workbook; save it as "CSV UTF-8".'
# openpyxl has no exception type of its own for a damaged workbook.
_DAMAGE = (
    *(zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError),
    *(SyntaxError, LookupError, TypeError, ValueError),
)
_NO_BREAK_SPACE = re.compile("[\u00a0\u2007\u202f]")
_EXPORT_START = re.compile(rb"\xef\xbb\xbf(rank,|group,)?path,category[,\r]")


def _own_csv() -> Any:
    """A second instance of the parser behind `csv`, with its own limit on a cell's length."""
    spec: Any = importlib.util.find_spec("_csv")
    spec.loader.exec_module(module := importlib.util.module_from_spec(spec))
    module.field_size_limit(LABELS_BYTES_LIMIT)
    return module


_csv = _own_csv()


class Row(NamedTuple):
    """`fault` says why it cannot be used, whatever its path matches. `category` may be empty.

    `cells` has a text for each of its sheet's fields.
    """

    line: int
    path: str
    category: str
    fault: str | None = None
    cells: tuple[str, ...] = ()

    @property
    def is_blank(self) -> bool:
        return not self.category and not any(self.cells)


class Sheet(NamedTuple):
    """The rows that hold anything. `code_page` is what was assumed, if they are not Unicode.

    In a file of the form that we export, an empty category is no oversight. In one that
    `has_points`, a point is taken for a decimal one unless something says otherwise. In its
    `fractions`, it is one for certain.
    """

    rows: list[Row]
    code_page: str | None = None
    is_export: bool = False
    fields: tuple[str, ...] = ()
    has_category: bool = True
    has_points: bool = False
    fractions: frozenset[str] = frozenset()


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
    if re.search(b"(?i)path|file|image", content):  # So not UTF-16: zeros are a database's padding.
        content = content.replace(b"\0", b"")
    found = chardet.detect(content, max_bytes=LABELS_BYTES_LIMIT, include_encodings=_ENCODINGS)
    if not (encoding := found["encoding"]):
        raise NearsightError(_OTHER_FORMAT)
    lines = io.StringIO(content.decode(encoding), newline="")
    is_export = bool(_EXPORT_START.match(content))
    headers = {it: at for it in _DELIMITERS if (at := _header_by(it, lines, is_export))}
    if not headers:
        raise NearsightError(_NO_HEADER)
    delimiter, header = min(headers.items(), key=lambda it: it[1].rank)
    lines.seek(0)
    top = _csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    list(itertools.islice(top, header.row + 1))
    sheet = _sheet(header, _records(lines, delimiter, top.line_num + 1))
    code_page = _CODE_PAGE if encoding == _CODE_PAGE else None
    return sheet._replace(code_page=code_page, is_export=is_export, has_points=delimiter == ",")


def _header_by(delimiter: str, lines: io.StringIO, is_export: bool) -> Header | None:
    lines.seek(0)
    top: list[list[str]] = []
    with suppress(_csv.Error):
        reader = _csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
        top.extend(itertools.islice(reader, HEADER_ROWS))
    return find_header(top, is_export)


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
            top = list(itertools.islice(sheet.rows, HEADER_ROWS))
            if header := find_header(top):
                below = itertools.chain(top[header.row + 1 :], sheet.rows)
                records = enumerate(below, start=header.row + 2)
                columns = [header.category, *header.fields.values()]
                filled = workbooks.unmerged(records, sheet.merged(), columns)
                # A cell to the right of the header is a note, since no comma can have put it there.
                read = _sheet(header, filled, may_overflow=False)
                found[sheet.title] = read._replace(fractions=frozenset(sheet.fractions))
    if not found:
        raise NearsightError(_NO_HEADER)
    found = {title: it for title, it in found.items() if it.has_category} or found
    if len(found) > 1:
        first, second, *_ = found
        raise NearsightError(f'The sheets "{first}" and "{second}" both have labels; keep one.')
    return found.popitem()[1]


def _sheet(
    header: Header, records: Iterable[tuple[int, list[str]]], may_overflow: bool = True
) -> Sheet:
    header.check()
    rows, titles = [], header.titles
    for line, cells in records:
        texts = [*map(cell_text, cells), *[""] * (len(titles) - len(cells))]
        if not any(texts) or header.is_repeated_in(texts):
            continue
        category = "" if header.category is None else texts[header.category]
        others = tuple(_spaced(texts[at]) for at in header.fields.values())
        row = Row(line, texts[header.path], _spaced(category), cells=others)
        unnamed = (it for it, name in itertools.zip_longest(texts, titles) if it and not name)
        if category and header.category is not None and is_error(cells[header.category]):
            fault = f"has the error {row.category} in place of a category"
        elif not row.path:
            fault = "has no path"
        elif row.is_blank and header.category is not None and (stray := next(unnamed, None)):
            fault = f'has no category; "{stray[:QUOTED]}" may be in the wrong column'
        elif may_overflow and any(texts[len(titles) :]):
            fault = "has more cells than the header; put its text in quotes"
        else:
            fault = None
        rows.append(row._replace(fault=fault) if fault else row)
    return Sheet(rows, fields=tuple(header.fields), has_category=header.category is not None)


def _spaced(text: str) -> str:
    return text if text.isascii() else _NO_BREAK_SPACE.sub(" ", text)
