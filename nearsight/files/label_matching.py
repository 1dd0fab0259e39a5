"""Match the rows of a labels file to images, guessing nothing."""

import unicodedata
from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass

from nearsight.files import names
from nearsight.files.folders import Skipped
from nearsight.files.label_rows import Row, Sheet


@dataclass(frozen=True)
class Labels:
    """Categories by image path, and the rows that could not be used or are in doubt."""

    categories: dict[str, str]
    problems: list[Skipped]


def match_labels(sheet: Sheet, paths: Collection[str]) -> Labels:
    """Give categories to those of a collection's relative `paths` that the rows name."""
    named = {_key(row.path)[-1:] for row in sheet.rows}
    index = _PathIndex(path for path in paths if _key(path)[-1:] in named)
    claims: dict[str, list[Row]] = defaultdict(list)
    problems: list[tuple[Row, str]] = []
    for row in sheet.rows:
        images = index.matches(row.path)
        if row.overflows:
            problems.append((row, "has more cells than the header; put its text in quotes"))
        elif not images:
            problems.append((row, "matches no image"))
        elif len(images) > 1:
            problems.append((row, f"matches {len(images)} images; give more of the path"))
        else:
            claims[images[0]].append(row)

    categories = {}
    for image, rows in claims.items():
        # A row that gives the very path outranks one that only ends like it.
        best = [row for row in rows if _key(row.path) == _key(image)] or rows
        if len({row.category for row in best}) == 1:
            categories[image] = best[0].category
        reason = f"and another line give {image} different categories"
        problems += [(row, reason) for row in rows if row.category != categories.get(image)]

    if sheet.code_page and (
        doubt := next((r for r in sheet.rows if not r.category.isascii()), None)
    ):
        reason = (
            f'was read in {sheet.code_page} as "{doubt.category}"; '
            'if those are the wrong letters, save the file as "CSV UTF-8"'
        )
        problems.append((doubt, reason))
    return Labels(
        categories, [Skipped(row.path, f"Line {row.line} {why}.") for row, why in sorted(problems)]
    )


class _PathIndex:
    """Finds the images that a typed path may mean, in time that does not grow with their number."""

    def __init__(self, paths: Iterable[str]) -> None:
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
