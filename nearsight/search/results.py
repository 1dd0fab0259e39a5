"""What a search gives back."""

from dataclasses import asdict, dataclass, field
from typing import Any

from nearsight.engine.settings import ResolvedSettings
from nearsight.files.csv_cells import to_csv
from nearsight.loading.snapshot import Image

_COLUMNS = ("path", "category", "distance", "error")


@dataclass(frozen=True)
class Hit:
    """One image that a search found. It can be given wherever a picture or a query is asked for.

    Attributes:
        path: Its path in the collection.
        category: Its category, if it has one.
        distance: To the nearest wanted example. Lower is nearer.
        error: The standard error of an estimated distance, or 0 for an exact one.
        image: Its size and its file.
    """

    path: str
    category: str | None
    distance: float
    error: float
    image: Image = field(repr=False)

    @classmethod
    def of(cls, image: Image, distance: float, error: float = 0.0) -> "Hit":
        """The hit for an `image` at this `distance`, with this standard `error`."""
        return cls(image.path, image.category, distance, error, image)

    def content(self) -> bytes:
        """The original file's bytes."""
        return self.image.content()


@dataclass(frozen=True)
class Result:
    """What a search found.

    Attributes:
        hits: The best first.
        settings: Those that were used.
        caveats: What keeps the result from being exact, in a sentence each.
        shortlisted: Whether only the likeliest images were measured.
        seconds: How long it took.

    Example:
        >>> [hit.path for hit in photos.search("cat.jpg", top=3).hits]
    """

    hits: list[Hit]
    settings: ResolvedSettings
    caveats: list[str]
    shortlisted: bool = False
    seconds: float = field(default=0.0, compare=False)

    @property
    def exact(self) -> bool:
        """Whether these are truly the nearest images, in order of distance."""
        return not self.caveats

    def to_dict(self) -> dict[str, Any]:
        """Plain data, as `nearsight search --json` prints it."""
        hits = [{name: getattr(hit, name) for name in _COLUMNS} for hit in self.hits]
        outcome = {"exact": self.exact, "caveats": self.caveats, "seconds": self.seconds}
        return {"hits": hits, **asdict(self.settings), **outcome}

    def to_csv(self) -> bytes:
        """A CSV file with a row for each hit."""
        rows = enumerate(self.hits, start=1)
        return to_csv(
            ["rank", *_COLUMNS],
            ([rank, *(getattr(hit, name) for name in _COLUMNS)] for rank, hit in rows),
        )
