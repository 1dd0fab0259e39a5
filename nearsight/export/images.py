"""Some of a collection's images to take away: as a list, or as the files themselves."""

import io
import unicodedata
import zipfile
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import PurePosixPath

from nearsight.errors import NearsightError
from nearsight.files import names
from nearsight.files.csv_cells import to_csv
from nearsight.loading.snapshot import Image
from nearsight.search.results import Hit, Result

LARGEST_ZIP = 2 * 10**9  # It is made in memory. Uploads have the same limit.
_LONGEST_STEM, _LONGEST_SUFFIX = 200, 10  # A name has room for 255 bytes.


@dataclass(frozen=True)
class Export:
    """Some images to take away.

    Attributes:
        csv: A list of them, which a spreadsheet opens.
        files: Each one's name in the ZIP, and the image.

    Example:
        >>> archive = ns.Export.of_images(photos.images()).to_zip()
    """

    csv: bytes
    files: list[tuple[str, Image]]

    @classmethod
    def of_images(cls, images: Iterable[Image | Hit]) -> "Export":
        """Export images under their own paths.

        Args:
            images: Images of a collection, or hits.

        Example:
            >>> ns.Export.of_images(photos.images())
        """
        chosen = [it.image if isinstance(it, Hit) else it for it in images]
        rows = ([it.path, it.category, it.width, it.height] for it in chosen)
        table = to_csv(["path", "category", "width", "height"], rows)
        return cls(table, [(it.path, it) for it in chosen])

    @classmethod
    def of_result(cls, result: Result) -> "Export":
        """Export a search's hits, each with its rank in front of its name.

        Args:
            result: What a search returned.

        Example:
            >>> ns.Export.of_result(photos.search("cat.jpg"))
        """
        return cls(result.to_csv(), _numbered([hit.image for hit in result.hits]))

    @classmethod
    def of_duplicates(cls, groups: Iterable[Sequence[Image]]) -> "Export":
        """Export groups of copies, each in a folder of its own.

        Args:
            groups: The groups. The first image of each is marked as the best.

        Example:
            >>> ns.Export.of_duplicates(photos.duplicates())
        """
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
        """Raise `NearsightError` if the files are too many bytes for one ZIP."""
        if self.size > LARGEST_ZIP:
            raise NearsightError(
                f"One ZIP holds at most {LARGEST_ZIP / 1e9:g} GB; choose fewer pictures at a time."
            )

    def to_zip(self) -> bytes:
        """The originals, byte for byte, with the list. `missing.csv` names any that are gone.

        Example:
            >>> archive = ns.Export.of_images(photos.images()).to_zip()
        """
        self.check_size()
        content, missing, taken = io.BytesIO(), [], {"list.csv": False, "missing.csv": False}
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


def _portable(part: str) -> str:
    name = PurePosixPath(names.portable(unicodedata.normalize("NFC", part)))
    suffix = name.suffix[:_LONGEST_SUFFIX]
    stem = name.stem.encode()[:_LONGEST_STEM].decode(errors="ignore")
    return names.portable(stem + suffix)  # Cutting may have left a space at the end.


def _free_name(name: str, taken: dict[str, bool]) -> str:
    """One that unpacks on any system without replacing another. `taken` says which are folders."""
    path, parts = PurePosixPath(), name.split("/")
    for depth, part in enumerate(map(_portable, parts), start=1):
        wanted = path = path / part
        is_folder, number = depth < len(parts), 1
        while (key := str(path).casefold()) in taken and not (is_folder and taken[key]):
            path = wanted.with_stem(f"{wanted.stem} ({(number := number + 1)})")
        taken[key] = is_folder
    return str(path)
