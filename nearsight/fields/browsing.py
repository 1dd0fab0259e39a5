"""What a collection's fields hold, text within them, and images in their order."""

from collections import Counter
from dataclasses import dataclass
from functools import partial

import numpy as np

from nearsight.engine.arrays import Indices, Mask
from nearsight.engine.checks import checked_count
from nearsight.errors import NearsightError
from nearsight.fields.column import Column, Kind
from nearsight.fields.table import column, field_names, kept, stored_counts, unread
from nearsight.files.names import folded
from nearsight.files.values import names
from nearsight.files.values.names import Scalar
from nearsight.loading.snapshot import Snapshot

_NO_TEXT = ("folder", "width", "height", "rating")  # A path has its folder in it.


@dataclass(frozen=True)
class Field:
    """A field that some images of a collection have.

    Attributes:
        name: What tests call it.
        kind: "text", "number" or "date".
        count: How many images have it.
        low: The least number or the earliest date, or `None` for text.
        high: The greatest or the latest.
        unread: How many more may have it in files that are away, and have not been read yet.

    Example:
        >>> [(it.name, it.low, it.high) for it in photos.fields() if it.kind == "number"]
        [('width', 96, 96), ('height', 64, 64)]
    """

    name: str
    kind: Kind
    count: int
    low: Scalar | None = None
    high: Scalar | None = None
    unread: int = 0


def _columns(snapshot: Snapshot, wanted: list[str]) -> list[Column]:
    lacking = unread(snapshot)
    return [column(snapshot, name, lacking) for name in wanted]


def summaries(snapshot: Snapshot) -> list[Field]:
    found = _columns(snapshot, field_names(snapshot))
    return [kept(snapshot, ("summary", it), partial(_summary, it)) for it in found if it.values]


def _summary(it: Column) -> Field:
    low = high = None
    if it.kind != "text" and np.isfinite(it.magnitudes).any():
        low, high = (it.values[end(it.magnitudes)] for end in (np.nanargmin, np.nanargmax))
    return Field(it.name, it.kind, int(it.having().sum()), low, high, len(it.unread))


def value_counts(snapshot: Snapshot, name: str, limit: int | None) -> dict[Scalar, int]:
    """Spellings that a test cannot tell apart count as the commonest of them."""
    if limit is not None:
        limit = checked_count(limit, "The number of values", 10**9)
    found = column(snapshot, str(name))
    return dict(kept(snapshot, ("values", found), partial(_counted, found))[:limit])


def _counted(found: Column) -> list[tuple[Scalar, int]]:
    counts = np.bincount(found.codes, minlength=len(found.values))
    totals, spellings = Counter[str](), dict[str, Scalar]()
    for at in np.lexsort((found.ranks, -counts)).tolist():
        value = found.values[at]
        while value != "":
            totals[key := folded(str(value))] += int(counts[at])
            spellings.setdefault(key, value)
            value = str(value).rpartition("/")[0] if found.name == "folder" else ""
    return [(spellings[key], count) for key, count in totals.most_common()]


def set_sizes(snapshot: Snapshot) -> dict[str, int]:
    found = {it: n for it, n in stored_counts(snapshot).items() if it.startswith(names.IN_SET)}
    return {it.removeprefix(names.IN_SET): found[it] for it in sorted(found, key=folded)}


def mentioning(snapshot: Snapshot, text: str) -> Mask:
    """The images that have each word of the text in their path, or in one of their fields."""
    wanted = [it for it in field_names(snapshot) if it not in _NO_TEXT]
    columns = _columns(snapshot, [it for it in wanted if not names.is_position(it)])

    def having(word: str) -> Mask:
        found = [it.having([word in value for value in it.texts]) for it in columns]
        return np.asarray(np.any(found, axis=0))

    passed = np.ones(len(snapshot), np.bool_)
    for word in set(folded(text).split()):
        passed &= kept(snapshot, ("word", word, *columns), partial(having, word))
    return passed


def in_order(snapshot: Snapshot, positions: Indices, sort: str | None) -> Indices:
    """Sorted by a field, or with "-" before it downwards. Images that lack it come last."""
    if not sort:
        return positions
    if not isinstance(sort, str):
        raise NearsightError('What to sort by must be a field, such as "taken" or "-taken".')
    found, downwards = column(snapshot, sort.removeprefix("-")), sort.startswith("-")
    order = kept(snapshot, ("order", found, downwards), partial(_order, found, downwards))
    chosen = np.zeros(len(snapshot), np.bool_)
    chosen[positions] = True
    return order[chosen[order]]


def _order(found: Column, downwards: bool) -> Indices:
    ranks, count = found.ranks, len(found.values)
    if downwards:  # Text among numbers or dates stays behind them.
        ranks = np.where(np.isnan(found.magnitudes), count, 0) - ranks
    keys = np.full(found.size, count + 1)
    np.minimum.at(keys, found.positions, ranks[found.codes])
    return np.argsort(keys, kind="stable")
