"""Files that a collection keeps its own copy of: uploads, and what archives hold."""

import io
import posixpath
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from engine.errors import NearsightError
from index_store import images
from index_store.collections import Shelf
from nearsight.indexing.sources import Listing
from nearsight.intake import archives, names
from nearsight.intake.archives import Delivery
from nearsight.intake.folders import Skipped, scan_files
from nearsight.intake.sheets import LABELS_SUFFIXES


def is_archive(name: str) -> bool:
    return names.suffix(name) == ".zip"


def _is_labels(name: str) -> bool:
    return names.suffix(name) in LABELS_SUFFIXES


def _folder_for(archive: str) -> str:
    """The archive's name, as a folder that stays inside the uploads and that a scan will enter."""
    stem = names.split_path(archive)[-1][: -len(".zip")].lstrip(".")
    return names.contained_path(stem)[0] if stem and not names.is_junk(stem) else "archive"


def unpack(shelf: Shelf, archive: Path, prefixed: bool) -> Delivery:
    """Unpack an archive that was named as a source."""
    prefix = f"{_folder_for(archive.name)}/" if prefixed else ""
    try:
        saved, skipped = archives.unpack(archive, shelf.uploads / prefix)
    except NearsightError as error:
        raise NearsightError(f"{archive}: {error}") from error
    return Delivery(
        [(name, prefix + file) for name, file in saved],
        [Skipped(prefix + it.path, it.reason) for it in skipped],
    )


def keep(shelf: Shelf, files: Iterable[tuple[str, bytes]]) -> list[Delivery]:
    """Save uploaded files. Each archive is a delivery, and the other files are the last."""
    deliveries, loose, zips = [], Delivery([], []), []
    for name, content in files:
        if any(map(names.is_junk, names.split_path(name))):
            continue
        if is_archive(name):
            zips.append((name, content))
            continue
        try:
            loose.saved.append((name, archives.save_upload(name, content, shelf.uploads)))
        except NearsightError as error:
            loose.skipped.append(Skipped(names.printable(name), str(error)))
    for name, content in zips:
        try:
            category = _folder_for(name) if zips[1:] else ""
            deliveries.append(archives.unpack(io.BytesIO(content), shelf.uploads, category))
        except NearsightError as error:
            loose.skipped.append(Skipped(names.printable(name), str(error)))
    return [*deliveries, loose]


def listing(shelf: Shelf, deliveries: Sequence[Delivery]) -> Listing:
    files = {file for it in deliveries for _, file in it.saved if not _is_labels(file)}
    return Listing(images.uploads(shelf), scan_files(shelf.uploads, files), whole=False)


def labels_files(
    delivery: Delivery, paths: dict[str, str]
) -> Iterator[tuple[str, str, dict[str, str]]]:
    """Each labels file's name and place, and the images that came with it by the names they had.

    Those in its own folder alone count, if there are any. `paths` holds the images by file.
    """
    came = {name: paths[file] for name, file in delivery.saved if file in paths}
    for name, file in delivery.saved:
        if _is_labels(file):
            folder = posixpath.join(posixpath.dirname(name), "")
            yield name, file, {it: came[it] for it in came if it.startswith(folder)} or came


def discard(shelf: Shelf, files: Iterable[str]) -> None:
    for file in files:
        with suppress(OSError):
            (shelf.uploads / file).unlink()
