"""Some of a collection's images to take away: as a list, or as the files themselves."""

import io
import re
import zipfile
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import PurePosixPath

from engine.errors import NearsightError
from nearsight.intake.spreadsheets import to_csv
from nearsight.searching.results import Result
from nearsight.snapshot import Image

LARGEST_ZIP = 2 * 10**9  # It is made in memory. Uploads have the same limit.
_UNPORTABLE = re.compile(r'[\x00-\x1f<>:"|?*\\]|[. ](?=/|$)')  # Windows cannot unpack these.


@dataclass(frozen=True)
class Export:
    """`csv` lists the images, and `files` gives each one's name in the ZIP."""

    csv: bytes
    files: list[tuple[str, Image]]

    @classmethod
    def of_images(cls, images: Sequence[Image]) -> "Export":
        """They keep their folders."""
        rows = ([it.path, it.category, it.width, it.height] for it in images)
        table = to_csv(["path", "category", "width", "height"], rows)
        return cls(table, [(it.path, it) for it in images])

    @classmethod
    def of_result(cls, result: Result) -> "Export":
        """Each name starts with its rank."""
        return cls(result.to_csv(), _numbered([hit.image for hit in result.hits]))

    @classmethod
    def of_duplicates(cls, groups: Iterable[Sequence[Image]]) -> "Export":
        """A folder for each group, whose first image is marked as the best."""
        rows, files = [], []
        for number, group in enumerate(groups, start=1):
            files += _numbered(group, f"group {number}/")
            rows += [
                [number, it.path, it.category, it.width, it.height, it.file_size, it is group[0]]
                for it in group
            ]
        columns = ["group", "path", "category", "width", "height", "bytes", "best"]
        return cls(to_csv(columns, rows), files)

    @cached_property
    def size(self) -> int:
        """The files' bytes."""
        return sum(image.file_size for _, image in self.files)

    def check_size(self) -> None:
        if self.size > LARGEST_ZIP:
            raise NearsightError(
                f"One ZIP holds at most {LARGEST_ZIP / 1e9:g} GB; choose fewer pictures at a time."
            )

    def to_zip(self) -> bytes:
        """The originals, byte for byte, with the list. `missing.csv` names any that are gone."""
        self.check_size()
        content, missing, taken = io.BytesIO(), [], {"list.csv", "missing.csv"}
        with zipfile.ZipFile(content, "w") as archive:
            archive.writestr("list.csv", self.csv)
            for name, image in self.files:
                try:
                    archive.writestr(_free_name(name, taken), image.content())
                except NearsightError:
                    missing.append([image.path])
            if missing:
                archive.writestr("missing.csv", to_csv(["path"], missing))
        return content.getvalue()


def _numbered(images: Sequence[Image], folder: str = "") -> list[tuple[str, Image]]:
    digits = len(str(len(images)))
    return [
        (f"{folder}{number:0{digits}} {PurePosixPath(image.path).name}", image)
        for number, image in enumerate(images, start=1)
    ]


def _free_name(name: str, taken: set[str]) -> str:
    """One that unpacks on any system without replacing another. It joins `taken`."""
    path, number = PurePosixPath(_UNPORTABLE.sub("_", name)), 1
    free = path
    while str(free).casefold() in taken:
        free = path.with_stem(f"{path.stem} ({(number := number + 1)})")
    taken.add(str(free).casefold())
    return str(free)
