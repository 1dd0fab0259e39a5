"""Write a collection's pictures into a folder, by split and category, with a table of fields."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from nearsight.errors import NearsightError
from nearsight.export.images import exported_content
from nearsight.export.names import FreeNames
from nearsight.fields.listing import with_fields
from nearsight.files import names
from nearsight.files.content import digest_of
from nearsight.files.folders import Skipped
from nearsight.index.sources import Location
from nearsight.index_store import images
from nearsight.index_store.collections import CollectionStore
from nearsight.loading.snapshot import Image, Snapshot
from nearsight.progress import Progress, Reporter
from nearsight.search.filters import Filter, passing

TABLE = "labels.csv"


@dataclass(frozen=True)
class ExportReport:
    """What an export to a folder did.

    Attributes:
        folder: Its absolute path.
        exported: The number of pictures in it.
        linked: Of those, the ones that are links to their originals.
        positions_erased: The ones that are copies without their GPS position.
        skipped: The pictures that were left out, and why.

    Example:
        >>> photos.export("sorted").exported
        6
    """

    folder: str
    exported: int
    linked: int
    positions_erased: int
    skipped: list[Skipped]


def export_folder(
    store: CollectionStore,
    folder: Location,
    filters: Sequence[Filter],
    link: bool,
    gps: bool,
    progress: Reporter,
) -> ExportReport:
    """One picture is in memory at a time. The table comes last, so it marks a whole export."""
    snapshot = Snapshot.of(store)
    chosen = snapshot.images(passing(snapshot, filters))
    if not chosen:
        raise NearsightError("There are no pictures to export, so no folder was made.")
    try:
        return _write(store, _claimed(store, folder), chosen, link, gps, progress)
    except OSError as error:
        raise NearsightError(
            f"{names.printable(str(folder))} cannot be written ({error.strerror}). "
            "What is in it is no whole export."
        ) from error


def _claimed(store: CollectionStore, typed: Location) -> Path:
    """An earlier export would keep a picture in a category that it has left since."""
    if not isinstance(typed, str | os.PathLike) or not str(typed).strip() or "\0" in str(typed):
        raise NearsightError("Give the path of a folder to export to.")
    folder = Path(typed).expanduser().resolve()
    with store.session() as session:
        kept = [store.home, *(Path(it.location) for it in images.sources(session))]
    if around := next((it for it in kept if folder.is_relative_to(it.resolve())), None):
        what = "the store" if around == store.home else "one of the collection's sources"
        raise NearsightError(f"{around} is {what}; export to a folder outside it.")
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise NearsightError(f"{folder} is in use, and nothing is overwritten; name a new folder.")
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def _write(
    store: CollectionStore,
    folder: Path,
    chosen: list[Image],
    link: bool,
    gps: bool,
    progress: Reporter,
) -> ExportReport:
    free, written, rows, skipped, linked, erased = FreeNames(TABLE), [], [], [], 0, 0
    for done, image in enumerate(chosen):
        progress(Progress("Exporting", done, len(chosen)))
        try:
            content = _to_copy(store, image, link, gps)
        except NearsightError as error:
            skipped.append(Skipped(image.path, str(error)))
            continue
        parts = image.fields.get("split", ""), image.category or "", PurePosixPath(image.path).name
        file = folder / (path := free.take("/".join(map(str, parts))))
        file.parent.mkdir(parents=True, exist_ok=True)
        if content is None:
            file.symlink_to(image.file)
            linked += 1
        else:
            _create(file, content)
            erased += not gps and digest_of(content) != image.digest
        written.append(image)
        rows.append([path, image.category, image.width, image.height, image.path])
    columns = ["path", "category", "width", "height", "original"]
    _create(folder / TABLE, with_fields(columns, rows, written, gps))
    progress(Progress("Exporting", len(chosen), len(chosen)))
    return ExportReport(names.printable(str(folder)), len(written), linked, erased, skipped)


def _to_copy(store: CollectionStore, image: Image, link: bool, gps: bool) -> bytes | None:
    """`None` if a link will do. One to an upload would break when that is removed."""
    link = link and not image.file.is_relative_to(store.uploads)
    if link and gps:
        image.check_file()
        return None
    content = exported_content(image, gps)
    return None if link and digest_of(content) == image.digest else content


def _create(file: Path, content: bytes) -> None:
    """Half a picture is never left under its name."""
    with file.open("xb") as out:
        try:
            out.write(content)
            out.flush()
        except BaseException:
            file.unlink()
            raise
