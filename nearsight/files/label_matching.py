"""Match the rows of a labels file to images. A doubtful match is refused, or else reported."""

import math
import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, NamedTuple

from nearsight.errors import NearsightError
from nearsight.files import formats, names
from nearsight.files.csv_cells import is_error
from nearsight.files.folders import Skipped
from nearsight.files.label_rows import QUOTED, Row, Sheet
from nearsight.files.path_index import PathIndex, PathParts, key_of
from nearsight.files.values.columns import read_columns
from nearsight.files.values.names import Value

RowProblem = tuple[Row, str]

_ABSOLUTE = re.compile(r"[/\\~]|[A-Za-z]:[/\\]|\w+://")
# Data sets repeat their file names in each of these, and no folder is renamed from one to another.
_SPLIT = re.compile(r"(?<![a-z])(train(ing)?|val(id|idation)?|test(ing)?)(?![a-z])")
_USED = "it and those like it were used all the same"


@dataclass(frozen=True)
class Labels:
    """Categories by image path, and the rows that could not be used or are in doubt.

    `uncategorised` counts the rows of an exported list whose pictures had no category. `values`
    has, by field, each image's value.
    """

    categories: dict[str, str]
    problems: list[Skipped]
    uncategorised: int = 0
    values: dict[str, dict[str, Value]] = field(default_factory=dict, repr=False)

    @property
    def paths(self) -> set[str]:
        """The images that get anything."""
        return set(self.categories).union(*self.values.values())

    @property
    def fields(self) -> dict[str, int]:
        """How many images get each field."""
        return {name: len(it) for name, it in self.values.items()}

    def renamed(self, paths: Mapping[str, str]) -> "Labels":
        """With other names for its images."""

        def moved(found: Mapping[str, Any]) -> dict[str, Any]:
            return {paths[name]: it for name, it in found.items()}

        values = {name: moved(it) for name, it in self.values.items()}
        return replace(self, categories=moved(self.categories), values=values)


def match_labels(
    sheet: Sheet, paths: Collection[str], place: Callable[[str], str] | None = None
) -> Labels:
    """Give categories and fields to those of a collection's relative `paths` that the rows name.

    `place` gives the longest path that is known for an image, such as its file's absolute one. The
    folders with which a row starts are checked against it.
    """
    index = PathIndex(paths, place)
    matches, problems, uncategorised = [], [], 0
    for row in sheet.rows:
        if not row.category and not row.fault and sheet.is_export:
            uncategorised += 1
            if row.is_blank:
                continue
        if row.fault or row.is_blank:
            problems.append(
                (row, row.fault or ("has no category" if sheet.has_category else "has no values"))
            )
        elif len(images := index.matches(row.path) or index.matches_stem(row.path)) == 1:
            matches.append(_Match.of(row, images[0], index))
        elif images:
            problems.append((row, f"matches {len(images)} images; give more of the path"))
        else:
            swapped = names.suffix(row.category) in formats.PICTURE_SUFFIXES
            problems.append((row, "matches no image" + "; its cells may be swapped" * swapped))
    claims: dict[str, list[Row]] = defaultdict(list)
    for match in _in_their_places(matches, problems):
        claims[match.image].append(match.row)
    categories = _settle(claims, lambda row: row.category, "categories", problems)
    values = _values(sheet, claims, problems)
    problems += _code_page_doubt(sheet)
    problems.sort(key=lambda it: it[0].line)
    reported = [Skipped(row.path, f"Line {row.line} {why}.") for row, why in problems]
    return Labels(categories, reported, uncategorised, values)


def check_names_any(sheet: Sheet, paths: Iterable[str]) -> None:
    """Refuse a file that is plainly about other pictures: no row even has the name of one.

    A single row may just be mistyped, and is reported like any other.
    """
    rows = [row for row in sheet.rows if not row.is_blank and not row.fault]
    named = {key_of(row.path)[-1:] for row in rows}
    spellings = (it for path in paths for it in (path, path.rpartition(".")[0]))
    if len(rows) > 1 and not any(key_of(it)[-1:] in named for it in spellings):
        raise NearsightError(
            f"No row of the labels file names one of these pictures (line {rows[0].line} has "
            f'"{rows[0].path}" as its path), so nothing was indexed.'
        )


class _Match(NamedTuple):
    """A row and its image. The row's `lead` is its folders above the image's path.

    `root` is the real ones. Counting upwards, `agreed` folders are the same in both,
    and then comes the `clash`, unless one of the paths has ended.
    """

    row: Row
    image: str
    lead: PathParts
    root: PathParts
    agreed: int
    clash: tuple[str, str] | None

    @classmethod
    def of(cls, row: Row, image: str, index: PathIndex) -> "_Match":
        typed, depth = () if row.path == image else key_of(row.path), len(index.keys[image])
        if len(typed) <= depth:
            return cls(row, image, (), (), 0, None)
        place = index.place(image)
        pairs = list(zip(reversed(typed), reversed(place), strict=False))
        # The image's own path has matched, though it may hold a name that the collection gave it.
        agreed = next((n for n, (a, b) in enumerate(pairs) if n >= depth and a != b), len(pairs))
        clash = pairs[agreed] if agreed < len(pairs) else None
        return cls(row, image, typed[:-depth], place[:-depth], agreed - depth, clash)


def _in_their_places(matches: list[_Match], problems: list[RowProblem]) -> list[_Match]:
    """Drop the rows that are about a namesake in another folder.

    Folders are also moved, renamed and copied to other machines, so not every clash is one.
    """
    best: dict[PathParts, float] = defaultdict(float)
    for match in (it for it in matches if it.lead):
        best[match.root] = max(best[match.root], match.agreed if match.clash else math.inf)
    kept, noted = [], set[tuple[PathParts, PathParts]]()
    for match in matches:
        if not match.clash:
            kept.append(match)
            unknown = not match.root and _SPLIT.search(lead := "/".join(match.lead))
            if unknown and (match.lead, ()) not in noted:
                noted.add((match.lead, ()))
                doubt = f"it is not known where the image {match.image} came from"
                problems.append((match.row, f'is in "{lead}", but {doubt}; {_USED}'))
            continue
        theirs, ours = match.clash
        absolute = bool(_ABSOLUTE.match(match.row.path))
        splits = [found[0] for it in match.clash if (found := _SPLIT.search(it))]
        where = f'is in a folder "{theirs}", but the image {match.image} is in "{ours}"'
        if (
            len(set(splits)) == 2
            or match.agreed < best[match.root]  # Other rows are about this folder.
            or not (absolute or match.agreed)
        ):
            problems.append(
                (match.row, f"{where}; if it is that image, drop the folder from the row")
            )
            continue
        kept.append(match)
        # On another machine, the folders above those that agree are expected to differ.
        if (
            not (absolute and (match.agreed or "/" in match.image))
            and (match.lead, match.root) not in noted
        ):
            noted.add((match.lead, match.root))
            problems.append((match.row, f"{where}; {_USED}"))
    return kept


def _settle(
    claims: Mapping[str, list[Row]],
    cell: Callable[[Row], str],
    what: str,
    problems: list[RowProblem],
) -> dict[str, str]:
    """For each image, the text of one column on which its rows agree."""
    agreed = {}
    for image, claimed in claims.items():
        if len(rows := [row for row in claimed if cell(row)]) == 1:
            agreed[image] = cell(rows[0])
        elif rows:
            # A row that gives the very path outranks one that only ends like it.
            best = [row for row in rows if key_of(row.path) == key_of(image)] or rows
            if len(set(map(cell, best))) == 1:
                agreed[image] = cell(best[0])
            reason = f"and another line give {image} different {what}"
            problems += [(row, reason) for row in rows if cell(row) != agreed.get(image)]
    return agreed


def _values(
    sheet: Sheet, claims: Mapping[str, list[Row]], problems: list[RowProblem]
) -> dict[str, dict[str, Value]]:
    """Rows that match no image still help to tell how their column is written."""
    rows, values = [row for row in sheet.rows if not row.fault], {}
    texts = {name: [row.cells[at] for row in rows] for at, name in enumerate(sheet.fields)}
    errors = {name: set(filter(is_error, set(it))) for name, it in texts.items()}
    sound = {name: [it for it in texts[name] if it not in errors[name]] for name in texts}
    disputes: list[RowProblem] = []
    columns = read_columns(sound, sheet.has_points, sheet.fractions)
    for at, (name, column) in enumerate(columns.items()):
        cell = partial(_cell, at)
        agreed = _settle(claims, cell, f'values of "{name}"', disputes)
        if found := {it: column.values[to] for it, to in agreed.items() if to in column.values}:
            values[name] = found
        for text, why, kept_as_text in column.doubts:
            outcome = ". It and those like it are kept as text" * kept_as_text
            reason = f'has "{text[:QUOTED]}" under "{name}", which {why}{outcome}'
            problems.append((rows[texts[name].index(text)], reason))
        failed = (row for row in rows if cell(row) in errors[name]) if errors[name] else ()
        problems += [(row, f'has the error {cell(row)} under "{name}"') for row in failed]
    problems += dict(reversed(disputes)).items()  # One is enough for each row.
    return values


def _cell(at: int, row: Row) -> str:
    return row.cells[at]


def _code_page_doubt(sheet: Sheet) -> list[RowProblem]:
    cells = ((row, it) for row in sheet.rows for it in (row.category, *row.cells))
    if not sheet.code_page or not (
        doubt := next((it for it in cells if not it[1].isascii()), None)
    ):
        return []
    reason = (
        f'was read in {sheet.code_page} as "{doubt[1][:QUOTED]}"; '
        'if those are the wrong letters, save the file as "CSV UTF-8"'
    )
    return [(doubt[0], reason)]
