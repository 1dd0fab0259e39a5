"""What a search gives back."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from typing import Any

from nearsight.engine.settings import ResolvedSettings
from nearsight.fields.listing import with_fields
from nearsight.files.values.names import Value
from nearsight.loading.snapshot import Image

_COLUMNS = ("path", "category", "distance", "error")
_KEYS = (*_COLUMNS, "verified", "box", "weak", "fields")


@dataclass(frozen=True)
class Hit:
    """One image that a search found. It can be given wherever a picture or a query is asked for.

    Attributes:
        path: Its path in the collection.
        category: Its category, if it has one.
        distance: To the nearest wanted example. Lower is nearer.
        error: The standard error of an estimated distance, or 0 for an exact one.
        image: Its size and its file.
        verified: Whether geometry shows that it has the very thing that an example has.
        box: Where it matched, if that is known: X, Y, width and height in its own pixels.
        weak: Whether it is too far from every example to be called alike.
    """

    path: str
    category: str | None
    distance: float
    error: float
    image: Image = field(repr=False)
    verified: bool = False
    box: tuple[int, int, int, int] | None = None
    weak: bool = False

    @classmethod
    def of(
        cls,
        image: Image,
        distance: float,
        error: float = 0.0,
        verified: bool = False,
        place: Sequence[float] | None = None,
    ) -> "Hit":
        """The hit for an `image` at this `distance`, with this standard `error`.

        It may be `verified`, and have a `place`: its box as shares of the picture's sides.
        """
        box = None if place is None else _in_pixels(place, image.width, image.height)
        return cls(image.path, image.category, distance, error, image, verified, box)

    @property
    def fields(self) -> dict[str, Value]:
        """Its image's fields, which have no GPS position."""
        return self.image.fields

    def content(self) -> bytes:
        """The original file's bytes."""
        return self.image.content()


def _in_pixels(place: Sequence[float], width: int, height: int) -> tuple[int, int, int, int]:
    """At least one pixel, and none outside the picture."""
    x, y, w, h = place
    left, top = min(max(round(x * width), 0), width - 1), min(max(round(y * height), 0), height - 1)
    right, bottom = min(round((x + w) * width), width), min(round((y + h) * height), height)
    return left, top, max(right - left, 1), max(bottom - top, 1)


@dataclass(frozen=True)
class Result:
    """What a search found.

    Attributes:
        hits: The best first.
        settings: Those that were used.
        caveats: What keeps the result from being exact, in a sentence each.
        shortlisted: Whether only the likeliest images were measured.
        seconds: How long it took.
        account: What was done, in plain words.
        weak: Whether nothing but the examples themselves is really near.
        advice: If it is weak, the way to search that is likelier to work, if there is one.

    Example:
        >>> [hit.path for hit in photos.search("cat.jpg", top=3).hits]
    """

    hits: list[Hit]
    settings: ResolvedSettings
    caveats: list[str]
    shortlisted: bool = False
    seconds: float = field(default=0.0, compare=False)
    account: str = ""
    weak: bool = False
    advice: str | None = None

    @property
    def by(self) -> str:
        """The way to search: "auto", "look", "subject" or "object"."""
        return self.settings.way

    @property
    def exact(self) -> bool:
        """Whether these are truly the nearest images, in order of distance."""
        return not self.caveats

    def to_dict(self) -> dict[str, Any]:
        """Plain data, as `nearsight search --json` prints it."""
        hits = [{name: getattr(hit, name) for name in _KEYS} for hit in self.hits]
        hits = [hit | {"box": hit["box"] and list(hit["box"])} for hit in hits]
        said = {"by": self.by, "account": self.account, "weak": self.weak, "advice": self.advice}
        outcome = {"exact": self.exact, "caveats": self.caveats, "seconds": self.seconds}
        return {"hits": hits, **asdict(self.settings), **said, **outcome}

    def to_csv(self, gps: bool = False) -> bytes:
        """A CSV file with a row for each hit and its fields. GPS positions need `gps`."""
        ranked = enumerate(self.hits, start=1)
        rows = [[rank, *(getattr(hit, name) for name in _COLUMNS)] for rank, hit in ranked]
        return with_fields(["rank", *_COLUMNS], rows, [hit.image for hit in self.hits], gps)
