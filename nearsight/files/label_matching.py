"""Match the rows of a labels file to images. A doubtful match is refused, or else reported."""

import math
import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from typing import NamedTuple

from nearsight.errors import NearsightError
from nearsight.files import formats, names
from nearsight.files.folders import Skipped
from nearsight.files.label_rows import Row, Sheet
from nearsight.files.path_index import PathIndex, PathParts, key_of

RowProblem = tuple[Row, str]

_ABSOLUTE = re.compile(r"[/\\~]|[A-Za-z]:[/\\]|\w+://")
# Data sets repeat their file names in each of these, and no folder is renamed from one to another.
_SPLIT = re.compile(r"(?<![a-z])(train(ing)?|val(id|idation)?|test(ing)?)(?![a-z])")
_USED = "it and those like it were used all the same"


@dataclass(frozen=True)
class Labels:
    """Categories by image path, and the rows that could not be used or are in doubt.

    `uncategorised` counts the rows of an exported list whose pictures had no category.
    """

    categories: dict[str, str]
    problems: list[Skipped]
    uncategorised: int = 0


def match_labels(
    sheet: Sheet, paths: Collection[str], place: Callable[[str], str] | None = None
) -> Labels:
    """Give categories to those of a collection's relative `paths` that the rows name.

    `place` gives the longest path that is known for an image, such as its file's absolute one. The
    folders with which a row starts are checked against it.
    """
    index = PathIndex(paths, place)
    matches, problems, uncategorised = [], [], 0
    for row in sheet.rows:
        if not row.category and not row.fault and sheet.is_export:
            uncategorised += 1
        elif row.fault or not row.category:
            problems.append((row, row.fault or "has no category"))
        elif len(images := index.matches(row.path)) == 1:
            matches.append(_Match.of(row, images[0], index))
        elif images:
            problems.append((row, f"matches {len(images)} images; give more of the path"))
        else:
            swapped = names.suffix(row.category) in formats.PICTURE_SUFFIXES
            problems.append((row, "matches no image" + "; its cells may be swapped" * swapped))
    categories = _settle(_in_their_places(matches, problems), problems)
    problems += _code_page_doubt(sheet)
    problems.sort(key=lambda it: it[0].line)
    reported = [Skipped(row.path, f"Line {row.line} {why}.") for row, why in problems]
    return Labels(categories, reported, uncategorised)


def check_names_any(sheet: Sheet, paths: Iterable[str]) -> None:
    """Refuse a file that is plainly about other pictures: no row even has the name of one.

    A single row may just be mistyped, and is reported like any other.
    """
    rows = [row for row in sheet.rows if row.category and not row.fault]
    named = {key_of(row.path)[-1:] for row in rows}
    if len(rows) > 1 and not any(key_of(path)[-1:] in named for path in paths):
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


def _settle(matches: list[_Match], problems: list[RowProblem]) -> dict[str, str]:
    """The category of each image on which its rows agree."""
    claims: dict[str, list[Row]] = defaultdict(list)
    for match in matches:
        claims[match.image].append(match.row)
    categories = {}
    for image, rows in claims.items():
        # A row that gives the very path outranks one that only ends like it.
        best = [row for row in rows if rows[1:2] and key_of(row.path) == key_of(image)] or rows
        if len({row.category for row in best}) == 1:
            categories[image] = best[0].category
        reason = f"and another line give {image} different categories"
        problems += [(row, reason) for row in rows if row.category != categories.get(image)]
    return categories


def _code_page_doubt(sheet: Sheet) -> list[RowProblem]:
    doubt = next((row for row in sheet.rows if not row.category.isascii()), None)
    if not sheet.code_page or not doubt:
        return []
    reason = (
        f'was read in {sheet.code_page} as "{doubt.category}"; '
        'if those are the wrong letters, save the file as "CSV UTF-8"'
    )
    return [(doubt, reason)]
