"""Files that a collection keeps its own copy of, and removing images."""

import io
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from engine.errors import NearsightError
from index_store import images
from index_store.collections import Shelf
from nearsight.indexing.rescan import tidy
from nearsight.intake import archives, names
from nearsight.intake.folders import Skipped
from nearsight.snapshot import Snapshot

LABELS_SUFFIXES = (".csv", ".tsv")


def keep(shelf: Shelf, files: Iterable[tuple[str, bytes]]) -> list[Skipped]:
    """Save named files under the collection's uploads, unpacking ZIP archives."""
    skipped = []
    for name, content in files:
        try:
            if names.suffix(name) == ".zip":
                skipped += archives.unpack(io.BytesIO(content), shelf.uploads)
            else:
                archives.save_upload(name, content, shelf.uploads)
        except NearsightError as error:
            shown = names.printable(name)
            skipped.append(Skipped(shown, str(error).removeprefix(f"{shown}: ")))
    return skipped


def take_labels_files(shelf: Shelf) -> list[tuple[str, bytes]]:
    """Take the spreadsheets out of the uploads, so that each is applied once."""
    found = sorted(it for it in shelf.uploads.rglob("*") if it.suffix.lower() in LABELS_SUFFIXES)
    taken = [(file, file.read_bytes()) for file in found if file.is_file()]
    for file, _ in taken:
        file.unlink()
    return [(file.relative_to(shelf.uploads).as_posix(), content) for file, content in taken]


def remove_images(shelf: Shelf, paths: Iterable[str]) -> None:
    """Delete uploaded images. Those in a folder stay there, and are passed over from now on."""
    snapshot, doomed = Snapshot.of(shelf), list(paths)
    positions = [snapshot.position(path) for path in doomed]
    origins = snapshot.origins(positions)
    with shelf.session(write=True) as session:
        outside = {origin for origin in origins if origin[0] != images.UPLOADS}
        images.set_excluded(session, images.excluded(session) | outside)
        images.drop(session, doomed)
    for _, file in set(origins) - outside:
        with suppress(FileNotFoundError):
            Path(shelf.uploads, file).unlink()
    tidy(shelf)
