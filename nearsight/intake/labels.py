"""Give images their categories from a spreadsheet with `path` and `category` columns."""

import csv
import io
import itertools
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from engine.errors import NearsightError
from nearsight.intake import names
from nearsight.intake.folders import Skipped
from nearsight.intake.spreadsheets import cell_text

LABELS_SUFFIXES = frozenset({".csv", ".tsv"})
LABELS_BYTES_LIMIT = 200 * 10**6
HEADER_ROWS = 100
_DELIMITERS = ",;\t|"


@dataclass(frozen=True)
class Labels:
    """Categories by image path, and the rows that could not be used."""

    categories: dict[str, str]
    problems: list[Skipped]


class _Row(NamedTuple):
    line: int
    path: str
    category: str
    overflows: bool

    def problem(self, reason: str) -> Skipped:
        return Skipped(self.path, f"Line {self.line} {reason}.")


def read_labels(file: Path | bytes, paths: Collection[str]) -> Labels:
    """Match a labels file's rows to a collection's relative `paths`, guessing nothing.

    A row with an empty category says nothing about its image.
    """
    index = _PathIndex(paths)
    claims: dict[str, list[_Row]] = defaultdict(list)
    rejected: list[tuple[_Row, str]] = []
    for row in _rows(_text(file)):
        images = index.matches(row.path)
        if row.overflows:
            rejected.append((row, "has more cells than the header; put its text in quotes"))
        elif not images:
            rejected.append((row, "matches no image"))
        elif len(images) > 1:
            rejected.append((row, f"matches {len(images)} images; give more of the path"))
        else:
            claims[images[0]].append(row)

    categories = {}
    for image, rows in claims.items():
        # A row that gives the very path outranks one that only ends like it.
        best = [row for row in rows if _key(row.path) == _key(image)] or rows
        if len({row.category for row in best}) == 1:
            categories[image] = best[0].category
        reason = f"and another line give {image} different categories"
        rejected += [(row, reason) for row in rows if row.category != categories.get(image)]
    return Labels(categories, [row.problem(reason) for row, reason in sorted(rejected)])


def _text(file: Path | bytes) -> str:
    try:
        if (len(file) if isinstance(file, bytes) else file.stat().st_size) > LABELS_BYTES_LIMIT:
            raise NearsightError(f"The labels file is over {LABELS_BYTES_LIMIT // 10**6} MB.")
        return (file if isinstance(file, bytes) else file.read_bytes()).decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise NearsightError(
            'The labels file is not UTF-8 text; save it as "CSV UTF-8".'
        ) from error
    except OSError as error:
        raise NearsightError(
            f"The labels file {file!s} cannot be read ({error.strerror})."
        ) from error


def _rows(text: str) -> Iterator[_Row]:
    """The rows that give a category, read with whichever delimiter reveals the header."""
    for delimiter in _DELIMITERS:
        reader = csv.reader(
            io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True
        )
        try:
            for cells in itertools.islice(reader, HEADER_ROWS):
                header = [cell.strip().lower() for cell in cells]
                if "path" in header and "category" in header:
                    return _body(text, delimiter, header, reader.line_num)
        except csv.Error:
            continue
    raise NearsightError('The labels file needs a header row with columns "path" and "category".')


def _body(text: str, delimiter: str, header: list[str], header_line: int) -> Iterator[_Row]:
    if header.count("path") > 1 or header.count("category") > 1:
        raise NearsightError('The labels file has more than one "path" or "category" column.')
    columns = header.index("path"), header.index("category")
    lines = itertools.islice(io.StringIO(text, newline=""), header_line, None)
    # Unless strict, a quote that is never closed would swallow the rest of the file.
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    line = header_line + 1
    try:
        for cells in reader:
            path, category = (cell_text(cells[i]) if i < len(cells) else "" for i in columns)
            if category and (path.lower(), category.lower()) != ("path", "category"):
                yield _Row(line, path, category, any(map(str.strip, cells[len(header) :])))
            line = header_line + reader.line_num + 1
    except csv.Error as error:
        raise NearsightError(f"Line {line} of the labels file has a misplaced quote.") from error


class _PathIndex:
    """Finds the images that a typed path may mean, in time that does not grow with their number."""

    def __init__(self, paths: Collection[str]) -> None:
        self.paths = set(paths)
        self.whole: dict[tuple[str, ...], list[str]] = defaultdict(list)
        self.tails: dict[tuple[str, ...], list[str]] = defaultdict(list)
        self.spelt: dict[tuple[str, ...], list[str]] = defaultdict(list)
        for path in self.paths:
            key, parts = _key(path), _parts(path)
            self.whole[key].append(path)
            for start in range(len(key)):
                self.tails[key[start:]].append(path)
                self.spelt[parts[start:]].append(path)

    def matches(self, typed: str) -> list[str]:
        if typed in self.paths:
            return [typed]
        key, parts = _key(typed), _parts(typed)
        if key not in self.whole and key in self.tails:
            return self.spelt.get(parts) or self.tails[key]
        for start in range(max(len(key) - names.DEPTH_LIMIT - 2, 0), len(key)):
            if images := self.whole.get(key[start:]):
                return [image for image in images if _parts(image) == parts[start:]] or images
        return []


def _parts(path: str) -> tuple[str, ...]:
    # macOS stores accents decomposed, and keyboards type them composed.
    return tuple(names.split_path(unicodedata.normalize("NFC", path)))


def _key(path: str) -> tuple[str, ...]:
    return tuple(part.casefold() for part in _parts(path))
