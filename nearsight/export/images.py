"""Some of a collection's images to take away: as a list, or as the files themselves."""

import io
import zipfile
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import PurePosixPath

from nearsight.errors import NearsightError
from nearsight.export.names import FreeNames
from nearsight.fields.listing import with_fields
from nearsight.files.csv_cells import to_csv
from nearsight.files.folders import Skipped
from nearsight.files.metadata.erasing import without_position
from nearsight.loading.snapshot import Image
from nearsight.search.results import Hit, Result

LARGEST_ZIP = 2 * 10**9  # It is made in memory. Uploads have the same limit.
_AWAY = "Its file is away, or has changed since it was indexed."


@dataclass(frozen=True)
class Export:
    """Some images to take away.

    Attributes:
        csv: A list of them with their fields, which a spreadsheet opens.
        files: Each one's name in the ZIP, and the image.
        missing: Those that the ZIP cannot have, and why. They are in the list, but not in `files`.
        gps: Whether the list and the files keep their GPS positions.

    Example:
        >>> archive = ns.Export.of_images(photos.images()).to_zip()
    """

    csv: bytes
    files: list[tuple[str, Image]]
    missing: list[Skipped] = field(default_factory=list)
    gps: bool = False

    @classmethod
    def _checked(cls, table: bytes, files: Iterable[tuple[str, Image]], gps: bool) -> "Export":
        present, missing = [], []
        for name, image in files:
            try:
                image.check_file()
            except NearsightError:
                missing.append(Skipped(image.path, _AWAY))
            else:
                present.append((name, image))
        return cls(table, present, missing, gps)

    @classmethod
    def of_images(cls, images: Iterable[Image | Hit], gps: bool = False) -> "Export":
        """Export images under their own paths.

        Args:
            images: Images of a collection, or hits.
            gps: Keep GPS positions.

        Example:
            >>> ns.Export.of_images(photos.images())
        """
        chosen = [it.image if isinstance(it, Hit) else it for it in images]
        rows = [[it.path, it.category, it.width, it.height] for it in chosen]
        table = with_fields(["path", "category", "width", "height"], rows, chosen, gps)
        return cls._checked(table, [(it.path, it) for it in chosen], gps)

    @classmethod
    def of_result(cls, result: Result, gps: bool = False) -> "Export":
        """Export a search's hits, each with its rank in front of its name.

        Args:
            result: What a search returned.
            gps: Keep GPS positions.

        Example:
            >>> ns.Export.of_result(photos.search("cat.jpg"))
        """
        return cls._checked(result.to_csv(gps), _numbered([it.image for it in result.hits]), gps)

    @classmethod
    def of_duplicates(cls, groups: Iterable[Sequence[Image]], gps: bool = False) -> "Export":
        """Export groups of copies, each in a folder of its own.

        Args:
            groups: The groups. The first image of each is marked as the best.
            gps: Keep GPS positions.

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
        return cls._checked(with_fields(columns, rows, [it for _, it in files], gps), files, gps)

    @cached_property
    def size(self) -> int:
        """The files' bytes."""
        return sum(image.file_size for _, image in self.files)

    def check_size(self) -> None:
        """Raise `NearsightError` if the files are too many bytes for one ZIP."""
        if self.size > LARGEST_ZIP:
            raise NearsightError(
                f"One ZIP holds at most {LARGEST_ZIP / 1e9:g} GB; choose fewer pictures at a time, "
                "or use `nearsight export`."
            )

    def to_zip(self) -> bytes:
        """The originals, but for GPS positions, with the list. `missing.csv` names any left out.

        Example:
            >>> archive = ns.Export.of_images(photos.images()).to_zip()
        """
        self.check_size()
        content, free = io.BytesIO(), FreeNames("list.csv", "missing.csv")
        missing = [[it.path, it.reason] for it in self.missing]
        with zipfile.ZipFile(content, "w") as archive:
            archive.writestr("list.csv", self.csv)
            for name, image in self.files:
                try:
                    archive.writestr(free.take(name), exported_content(image, self.gps))
                except NearsightError as error:
                    missing.append([image.path, str(error)])
            if missing:
                archive.writestr("missing.csv", to_csv(["path", "reason"], missing))
        return content.getvalue()


def exported_content(image: Image, gps: bool) -> bytes:
    """What goes out for an image. An error does not tell where its file is on this machine."""
    try:
        content = image.content()
    except NearsightError as error:
        raise NearsightError(_AWAY) from error
    return content if gps else without_position(content)


def _numbered(images: Sequence[Image], folder: str = "") -> list[tuple[str, Image]]:
    digits = len(str(len(images)))
    return [
        (f"{folder}{number:0{digits}} {PurePosixPath(image.path).name}", image)
        for number, image in enumerate(images, start=1)
    ]
