"""What a search gives back."""

from dataclasses import asdict, dataclass, field
from typing import Any

from nearsight.engine.settings import Settings
from nearsight.files.csv_cells import to_csv
from nearsight.loading.snapshot import Image

_COLUMNS = ("path", "category", "distance", "error")


@dataclass(frozen=True)
class Hit:
    """`distance` is to the nearest example. `error` is its standard error, or 0 if it is exact."""

    path: str
    category: str | None
    distance: float
    error: float
    image: Image = field(repr=False)

    @classmethod
    def of(cls, image: Image, distance: float, error: float = 0.0) -> "Hit":
        return cls(image.path, image.category, distance, error, image)


@dataclass(frozen=True)
class Result:
    """`caveats` says, a sentence each, what keeps the result from being exact."""

    hits: list[Hit]
    settings: Settings
    caveats: list[str]
    shortlisted: bool = False
    seconds: float = field(default=0.0, compare=False)

    @property
    def exact(self) -> bool:
        return not self.caveats

    def to_dict(self) -> dict[str, Any]:
        hits = [{name: getattr(hit, name) for name in _COLUMNS} for hit in self.hits]
        outcome = {"exact": self.exact, "caveats": self.caveats, "seconds": self.seconds}
        return {"hits": hits, **asdict(self.settings), **outcome}

    def to_csv(self) -> bytes:
        rows = enumerate(self.hits, start=1)
        return to_csv(
            ["rank", *_COLUMNS],
            ([rank, *(getattr(hit, name) for name in _COLUMNS)] for rank, hit in rows),
        )
