"""Find a labels file's header, and tell what each of its columns is for."""

import itertools
import re
from collections.abc import Sequence
from typing import NamedTuple

from nearsight.errors import NearsightError
from nearsight.files import formats, names
from nearsight.files.csv_cells import cell_text
from nearsight.files.values.names import of_column

HEADER_ROWS, MOST_FIELDS = 100, 500
# What may name the pictures, likeliest first. Spaces, hyphens and underscores make no difference.
_NAMING = ("path", "filename", "file", "image", "filepath", "imagepath", "imagefile", "imagename")
# What our own lists say of a picture, by their first column, and is nobody's field.
_EXPORTED = {
    "rank": ("rank", "distance", "error"),
    "group": ("group", "bytes", "best"),
}


class Header(NamedTuple):
    """It is `row` of the file, from 0. The others are places among its `titles`, in lower case."""

    row: int
    titles: list[str]
    path: int
    category: int | None
    fields: dict[str, int]

    @property
    def rank(self) -> tuple[bool, int, int]:
        """The lowest is the likeliest header: a line above it may say "File, labels.csv"."""
        return self.category is None, len(self.fields) < 2, self.row

    def check(self) -> None:
        if self.titles.count(self.titles[self.path]) > 1 or self.titles.count("category") > 1:
            naming = self.titles[self.path]
            raise NearsightError(
                f'The labels file has more than one "{naming}" or "category" column.'
            )
        if len(self.fields) > MOST_FIELDS:
            raise NearsightError(f"The labels file has more than {MOST_FIELDS} further columns.")

    def is_repeated_in(self, cells: Sequence[str]) -> bool:
        """As it is where files were joined."""
        return cells[self.path].lower() == self.titles[self.path]


def find_header(top: Sequence[Sequence[str]], is_export: bool = False) -> Header | None:
    """Among a file's first rows, one with a column that names pictures, and another."""
    found = []
    for row, cells in enumerate(top):
        keys = [re.sub(r"[\s_-]", "", cell_text(it)).lower() for it in cells]
        naming = [keys.index(it) for it in _NAMING if it in keys]
        if naming and sum(map(bool, keys)) > 1 and not any(map(_is_picture, cells)):
            below = top[row + 1 :]
            likely = (at for at in naming if any(_is_picture(it[at]) for it in below if it[at:]))
            path = naming[0] if "path" in keys else next(likely, naming[0])
            found.append(_header(row, list(map(cell_text, cells)), path, is_export))
    return min(found, key=lambda it: it.rank, default=None)


def _is_picture(cell: str) -> bool:
    return names.suffix(cell_text(cell)) in formats.PICTURE_SUFFIXES


def _header(row: int, headings: list[str], path: int, is_export: bool) -> Header:
    titles = [it.lower() for it in headings]
    category = titles.index("category") if "category" in titles else None
    ours = _EXPORTED.get(titles[0], ()) if is_export else ()
    ours = ours if {*ours} <= {*titles[: len(ours) + 4]} else ()
    fields, taken = {}, set()
    for at, heading in enumerate(headings[: MOST_FIELDS * 2]):
        if heading and at not in (path, category) and titles[at] not in ours:
            name = of_column(heading)
            numbered = (f"{name} {number}" for number in itertools.count(2))
            free = next(it for it in itertools.chain([name], numbered) if it.lower() not in taken)
            fields[free] = at
            taken.add(free.lower())
    return Header(row, titles, path, category, fields)
