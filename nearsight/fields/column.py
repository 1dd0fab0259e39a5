"""One field of every image. Tests are worked out once for each distinct value."""

import re
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from nearsight.engine.arrays import Array, Indices, Mask
from nearsight.files.names import folded
from nearsight.files.values import dates, names, numbers
from nearsight.files.values.columns import meanings
from nearsight.files.values.names import Scalar

Kind = Literal["text", "number", "date"]

_DIGITS = re.compile("[0-9]+")
_UNITS = {4: "Y", 7: "M", 10: "D", 16: "m", 19: "s"}  # By the length of a date's text.
_ALWAYS: dict[str, Kind] = {
    **dict.fromkeys(("path", "folder", "category", "split", "set", "keywords"), "text"),
    **dict.fromkeys(("camera", "title", "description"), "text"),
    "taken": "date",
}


def natural(text: str) -> str:
    """A key by which 9 comes before 10, and 007 is beside 7."""
    return _DIGITS.sub(lambda it: it[0].zfill(20), text)


def spans(texts: list[str]) -> tuple[Array, Array]:
    """The first second of each date and the one after its last, or NaN for what is no date."""
    start, stop = np.full((2, len(texts)), np.nan)
    lengths = np.array([len(it) if dates.ISO.fullmatch(it) else 0 for it in texts], np.int64)

    def fill(some: Indices, unit: str) -> None:
        first = np.array([texts[at] for at in some.tolist()], f"M8[{unit}]")
        for edge, when in (start, first), (stop, first + np.timedelta64(1, unit)):  # type: ignore[call-overload]
            edge[some] = when.astype("M8[s]").astype(np.int64)

    for length, unit in _UNITS.items():
        try:
            fill(alike := np.flatnonzero(lengths == length), unit)
        except ValueError:  # Some only look like dates, as 1999-45 does.
            for one in alike[:, None]:
                with suppress(ValueError):
                    fill(one, unit)
    return start, stop


@dataclass(frozen=True, eq=False)
class Column:
    """The image at `positions[i]` has `values[codes[i]]`. It may have several values, or none.

    `unread` are the images whose files would have to be read to know.
    """

    name: str
    size: int
    values: list[Scalar]
    positions: Indices
    codes: Indices
    unread: Indices

    def having(self, chosen: Mask | list[bool] | None = None) -> Mask:
        """The images that have any of the `chosen` values, or any value at all."""
        found = np.zeros(self.size, np.bool_)
        rows = slice(None) if chosen is None else np.asarray(chosen, np.bool_)[self.codes]
        found[self.positions[rows]] = True
        return found

    @cached_property
    def texts(self) -> list[str]:
        return [folded(str(it)) for it in self.values]

    @cached_property
    def natural_keys(self) -> list[str]:
        return list(map(natural, self.texts))

    @cached_property
    def numbers(self) -> Array:
        return np.array([np.nan if isinstance(it, str) else it for it in self.values], np.float64)

    @cached_property
    def spans(self) -> tuple[Array, Array]:
        return spans(list(map(str, self.values)))

    @cached_property
    def kind(self) -> Kind:
        if self.name in _ALWAYS or not self.values:
            return _ALWAYS.get(self.name, "text")
        if not names.suggests_dates(self.name) and np.isfinite(self.numbers).all():
            return "number"
        dated = [self.values[at] for at in np.flatnonzero(np.isfinite(self.spans[0]))]
        telling = names.suggests_dates(self.name) or any("-" in str(it) for it in dated)
        counted = np.isfinite(self.numbers).sum()
        if telling and dated and len(dated) >= counted and not names.suggests_numbering(self.name):
            written = sum(str(it)[0].isdigit() for it in self.values)
            return "date" if 2 * len(dated) >= written else "text"
        return "number" if counted else "text"

    @cached_property
    def magnitudes(self) -> Array:
        """By what each value is ordered, or NaN if it is text."""
        return self.spans[0] if self.kind == "date" else self.numbers

    @cached_property
    def ambiguous(self) -> str | None:
        """A value that was kept as text, since it could be either of two numbers or dates."""
        if _ALWAYS.get(self.name) == "text" or names.suggests_numbering(self.name):
            return None
        texts = (str(self.values[at]) for at in np.flatnonzero(np.isnan(self.magnitudes)))
        for text in (it for it in texts if it[-1].isdigit()):
            if meanings(numbers.readings(text))[1:] or meanings(dates.readings(text))[1:]:
                return text
        return None

    @cached_property
    def ranks(self) -> Indices:
        """Each value's place in order. Text comes after numbers and dates."""
        plain = np.isnan(self.magnitudes)
        order = np.argsort(self.magnitudes, kind="stable")[: np.count_nonzero(~plain)].tolist()
        if plain.any():
            order += sorted(np.flatnonzero(plain).tolist(), key=self.natural_keys.__getitem__)
        return np.argsort(np.array(order, np.int64))
