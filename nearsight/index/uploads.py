"""Files that a collection keeps its own copy of: uploads, and what archives hold."""

import io
import posixpath
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from nearsight.errors import NearsightError
from nearsight.files import archives, names
from nearsight.files.archives import Delivery
from nearsight.files.folders import Skipped, scan_files
from nearsight.files.label_rows import LABELS_SUFFIXES
from nearsight.index.sources import Listing
from nearsight.index_store import images
from nearsight.index_store.collections import CollectionStore


def is_archive(name: str) -> bool:
    return names.suffix(name) == ".zip"


def _is_labels(name: str) -> bool:
    return names.suffix(name) in LABELS_SUFFIXES


def _folder_for(archive: str) -> str:
    """The archive's name, as a folder that stays inside the uploads and that a scan will enter."""
    stem = names.split_path(archive)[-1][: -len(".zip")].lstrip(".")
    return names.contained_path(stem)[0] if stem and not names.is_junk(stem) else "archive"


def unpack(store: CollectionStore, archive: Path, prefixed: bool) -> Delivery:
    """Unpack an archive that was named as a source."""
    prefix = f"{_folder_for(archive.name)}/" if prefixed else ""
    try:
        saved, skipped = archives.unpack(archive, store.uploads / prefix)
    except NearsightError as error:
        raise NearsightError(f"{archive}: {error}") from error
    return Delivery(
        [(name, prefix + file) for name, file in saved],
        [Skipped(prefix + it.path, it.reason) for it in skipped],
    )


def keep(store: CollectionStore, files: Iterable[tuple[str, bytes]]) -> list[Delivery]:
    """Save uploaded files. Each archive is a delivery, and the other files are the last."""
    deliveries, loose, zips = [], Delivery([], []), []
    for name, content in files:
        if any(map(names.is_junk, names.split_path(name))):
            continue
        if is_archive(name):
            zips.append((name, content))
            continue
        try:
            loose.saved.append((name, archives.save_upload(name, content, store.uploads)))
        except NearsightError as error:
            loose.skipped.append(Skipped(names.printable(name), str(error)))
    for name, content in zips:
        try:
            category = _folder_for(name) if zips[1:] else ""
            deliveries.append(archives.unpack(io.BytesIO(content), store.uploads, category))
        except NearsightError as error:
            loose.skipped.append(Skipped(names.printable(name), str(error)))
    return [*deliveries, loose]


def listing(store: CollectionStore, deliveries: Sequence[Delivery]) -> Listing:
    files = {file for it in deliveries for _, file in it.saved if not _is_labels(file)}
    return Listing(images.uploads(store), scan_files(store.uploads, files), whole=False)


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


def discard(store: CollectionStore, files: Iterable[str]) -> None:
    for file in files:
        with suppress(OSError):
            (store.uploads / file).unlink()
