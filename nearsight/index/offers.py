"""Labels files that lie in an indexed folder. They are offered, and never applied unasked."""

import hashlib
from collections.abc import Iterable
from pathlib import Path

from nearsight.errors import NearsightError
from nearsight.files import names
from nearsight.files.label_rows import read_sheet
from nearsight.index import labelling
from nearsight.index.sources import Listing
from nearsight.index_store import derived, fields
from nearsight.index_store.collections import CollectionStore
from nearsight.index_store.images import UPLOADS
from nearsight.loading.snapshot import Snapshot

_KIND = "offers"


def labels_files(store: CollectionStore, listings: Iterable[Listing]) -> list[str]:
    """The tables among the listed files that would change some image's category or fields."""
    folders = [it for it in listings if it.source.source != UPLOADS]
    tables = [it.source.root / name for it in folders for name in it.scan.tables]
    return [str(file) for file in tables if _is_useful(store, names.on_disk(file))]


def _is_useful(store: CollectionStore, file: Path) -> bool:
    """The answer is kept until the file or the collection changes, so rescans stay quick."""
    try:
        status = file.stat()
    except OSError:
        return False
    key = hashlib.sha256(bytes(file)).hexdigest()[:32]
    state = f"{store.header().revision} {status.st_size} {status.st_ctime_ns} ".encode()
    if not (kept := bytes(derived.load(store, _KIND, key) or b"")).startswith(state):
        kept = state + str(_would_change(Snapshot.of(store), file)).encode()
        derived.save(store, _KIND, key, kept)
    return kept.endswith(b"True")


def _would_change(snapshot: Snapshot, file: Path) -> bool:
    try:
        given = labelling.match(snapshot, read_sheet(file))
    except NearsightError:  # It is some other table.
        return False
    paths = list(given.categories)
    if snapshot.column("category", snapshot.positions(paths)) != list(given.categories.values()):
        return True
    values = labelling.given_fields(snapshot, given.values)
    with snapshot.store.session() as session:
        return fields.differ(session, labelling.as_stored(session, values))
