"""Give images labels. Those that they had go to the trash."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import IO

import pyarrow as pa

from nearsight.errors import NearsightError
from nearsight.files import names
from nearsight.files.label_matching import Labels, match_labels
from nearsight.files.label_rows import Sheet, read_sheet
from nearsight.files.pictures import content_of
from nearsight.index.choices import Choice, changed_since, counted
from nearsight.index.sources import Location
from nearsight.index.unfinished import LabelsFile
from nearsight.index_store import labels, problems, trash
from nearsight.index_store.collections import CollectionStore, Session
from nearsight.index_store.trash import TrashItem
from nearsight.loading.snapshot import Snapshot

LabelsSource = Location | bytes | IO[bytes]


@dataclass(frozen=True)
class ImportedLabels(Labels):
    """What a labels file did.

    Attributes:
        categories: The category that it gave to each image, by path.
        problems: The rows that were not used, or are in doubt.
        trash_item: Brings back the labels from before, if it changed any.

    Example:
        >>> photos.import_labels(b"path,category\\ncats/0.png,lions").categories
        {'cats/0.png': 'lions'}
    """

    trash_item: TrashItem | None = None


def labels_file(file: LabelsSource) -> tuple[LabelsFile, Sheet]:
    """Read what a user gave as a labels file. A bad one is refused."""
    if isinstance(file, str | os.PathLike):
        sheet = read_sheet(path := names.on_disk(Path(file)))
        return LabelsFile(names.printable(str(path.resolve())), path.read_bytes()), sheet
    if not isinstance(file, bytes | bytearray) and not hasattr(file, "read"):
        kind = type(file).__name__
        raise NearsightError(
            f"Labels must be a file's path or bytes, not {kind}; `set_category` takes paths."
        )
    content = content_of(file)
    return LabelsFile("", content), read_sheet(content)


def match(
    snapshot: Snapshot,
    sheet: Sheet,
    came: Mapping[str, str] | None = None,
    own: Mapping[str, str] | None = None,
    packed: Mapping[str, str] | None = None,
) -> Labels:
    """Match rows to the images that `came` with the file, by the names they had, or else to any.

    `own` has the paths of the images that it was given with, by the names that they wanted. If
    other images had some of those, it is about its own alone, unless it uses their new paths.
    `packed` has, by path, where images were within their archives.
    """
    places = {**snapshot.places(), **(packed or {})}
    paths = dict(came or {path: path for path in places})

    def place(name: str) -> str:
        return name if (known := places[paths[name]]) == paths[name] else known

    found = match_labels(sheet, paths, place)
    renamed = [path for name, path in (own or {}).items() if name != path]
    if own and renamed and found.categories.keys().isdisjoint(renamed):
        paths = dict(own)
        found = match_labels(sheet, paths, place)
    categories = {paths[name]: category for name, category in found.categories.items()}
    return Labels(categories, found.problems, found.uncategorised)


def without_later(store: CollectionStore, found: Labels, since: float) -> Labels:
    """Leave out the images that someone has labelled after the time `since`."""
    with store.session() as session:
        later = trash.relabelled_since(session, since)
    return replace(
        found, categories={it: to for it, to in found.categories.items() if it not in later}
    )


def apply(
    snapshot: Snapshot, sheets: Sequence[tuple[str, Labels]], turn: int | None = None
) -> TrashItem | None:
    """Store what named labels files gave, and their problems.

    First labels for the images that came in `turn` overwrite nothing, and need no trash item.
    """
    categories = {path: to for _, it in sheets for path, to in it.categories.items()}
    digests = snapshot.column("digest", snapshot.positions(list(categories)))
    given = labels.given(list(categories), digests, list(categories.values()))
    with snapshot.store.session(write=True) as session:
        for name, it in sheets:
            found = [(problem.path, problem.reason) for problem in it.problems]
            problems.replace_of_labels(session, name, it.categories, found)
        item = _overwrite(session, given, "A labels file changed the labels of {}.")
        if item and turn is not None and labels.only_new(session, item.id, turn):
            labels.forget(session, item.id)
            trash.unlist(session.db, item.id)
            return None
        return item


def import_labels(store: CollectionStore, file: LabelsSource) -> ImportedLabels:
    (name, _), sheet = labels_file(file)
    found = match(snapshot := Snapshot.of(store), sheet)
    return ImportedLabels(**vars(found), trash_item=apply(snapshot, [(name, found)]))


def set_category(
    store: CollectionStore, chosen: Sequence[Choice], category: str | None
) -> TrashItem | None:
    paths, digests = [it.path for it in chosen], [it.digest for it in chosen]
    given = labels.given(paths, digests, [category] * len(chosen))
    quoted = str(category).replace("{", "{{").replace("}", "}}")
    wordings = {None: "Took away the labels of {}.", "": "Left {} with no category."}
    with store.session(write=True) as session:
        return _overwrite(session, given, wordings.get(category, f'Labelled {{}} "{quoted}".'))


def _overwrite(session: Session, given: pa.Table, wording: str) -> TrashItem | None:
    if (path := labels.first_stale(session, given)) is not None:
        raise changed_since(path)
    item = trash.new_id()
    if count := labels.overwrite(session, given, item):
        return trash.add(session, item, "labels", wording.format(counted(count)))
    return None
