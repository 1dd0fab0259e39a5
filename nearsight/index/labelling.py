"""Give images labels and fields. Those that they had go to the trash."""

import json
import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import IO, Any

import pyarrow as pa

from nearsight.errors import NearsightError
from nearsight.files import names
from nearsight.files.label_matching import Labels, match_labels
from nearsight.files.label_rows import Sheet, read_sheet
from nearsight.files.pictures import content_of
from nearsight.files.values.names import IN_SET, Value, of_column
from nearsight.index.choices import Choice, changed_since, counted
from nearsight.index.sources import Location
from nearsight.index.unfinished import LabelsFile
from nearsight.index_store import fields, labels, problems, trash
from nearsight.index_store.collections import CollectionStore, Session
from nearsight.index_store.fields import Given
from nearsight.index_store.trash import TrashItem
from nearsight.loading.snapshot import Snapshot

LabelsSource = Location | bytes | IO[bytes]
MEMBER = 1  # The value of the field that stands for a set.


@dataclass(frozen=True)
class ImportedLabels(Labels):
    """What a labels file did.

    Attributes:
        categories: The category that it gave to each image, by path.
        values: By field, the value that it gave to each image.
        problems: The rows that were not used, or are in doubt.
        trash_item: Brings back the labels and fields from before, if it changed any.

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
    if own and renamed and found.paths.isdisjoint(renamed):
        paths = dict(own)
        found = match_labels(sheet, paths, place)
    found = found.renamed(paths)
    news = {name: it for name, it in found.values.items() if not _is_measured(snapshot, name, it)}
    return replace(found, values=news)


def _is_measured(snapshot: Snapshot, field: str, values: Mapping[str, Value]) -> bool:
    """Whether a column only repeats the pictures' own widths or heights, as our lists do."""
    if field not in (of_column("width"), of_column("height")):
        return False
    sizes = snapshot.column(field.rpartition("_")[2], snapshot.positions(list(values)))
    return sizes == list(values.values())


def without_later(store: CollectionStore, found: Labels, since: float) -> Labels:
    """Leave out the labels and values that someone has changed after the time `since`."""
    with store.session() as session:
        later = {(path, names.folded(it)) for path, it in trash.overwritten_since(session, since)}

    def earlier(field: str, values: Mapping[str, Any]) -> dict[str, Any]:
        key = names.folded(field)
        return {path: it for path, it in values.items() if (path, key) not in later}

    values = {field: earlier(field, it) for field, it in found.values.items()}
    return replace(found, categories=earlier("category", found.categories), values=values)


def apply(
    snapshot: Snapshot, sheets: Sequence[tuple[str, Labels]], turn: int | None = None
) -> TrashItem | None:
    """Store what named labels files gave, and their problems.

    First labels for the images that came in `turn` overwrite nothing, and need no trash item.
    """
    categories = {path: to for _, it in sheets for path, to in it.categories.items()}
    digests = snapshot.column("digest", snapshot.positions(list(categories)))
    given = labels.given(list(categories), digests, list(categories.values()))
    values = [row for _, it in sheets for row in given_fields(snapshot, it.values)]
    with snapshot.store.session(write=True) as session:
        for name, it in sheets:
            found = [(problem.path, problem.reason) for problem in it.problems]
            problems.replace_of_labels(session, name, it.paths, found)
        _store_labels(session, given, new := trash.new_id())
        store_values(session, as_stored(session, values), new)
        item = listed_changes(session, new, "A labels file")
        if item and turn is not None and labels.only_new(session, item.id, turn):
            labels.forget(session, item.id)
            trash.unlist(session.db, item.id)
            return None
        return item


def given_fields(snapshot: Snapshot, values: Mapping[str, Mapping[str, Value]]) -> list[Given]:
    """Values by field and path, as rows for the store."""
    paths = list({path for it in values.values() for path in it})
    digests = dict(zip(paths, snapshot.column("digest", snapshot.positions(paths)), strict=True))
    rows: list[Given] = []
    for field, by_path in values.items():
        for path, value in by_path.items():
            if field == "set" and isinstance(value, list):
                rows += [(path, digests[path], IN_SET + it, str(MEMBER)) for it in value]
            else:
                rows.append((path, digests[path], field, json.dumps(value)))
    return rows


def spelt_as_stored(session: Session, wanted: Iterable[str]) -> dict[str, str]:
    """Names that differ only in letter case are one field, or one set."""
    known = {names.folded(it): it for it in fields.spellings(session)}
    return {it: known.setdefault(names.folded(it), it) for it in wanted}


def as_stored(session: Session, rows: Sequence[Given]) -> pa.Table:
    """Of several values for one field of an image, the last counts."""
    spelt = spelt_as_stored(session, dict.fromkeys(field for _, _, field, _ in rows))
    last = {(path, digest, spelt[field]): value for path, digest, field, value in rows}
    return fields.given([(*key, value) for key, value in last.items()])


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
    wording = wordings.get(category, f'Labelled {{}} "{quoted}".')
    with store.session(write=True) as session:
        _store_labels(session, given, item := trash.new_id())
        return listed_in_trash(session, item, wording.format)


def _refuse_stale(session: Session, given: pa.Table) -> None:
    if len(given) and (path := labels.first_stale(session, given)) is not None:
        raise changed_since(path)


def _store_labels(session: Session, given: pa.Table, item: str) -> None:
    _refuse_stale(session, given)
    labels.overwrite(session, given, item)


def store_values(session: Session, given: pa.Table, item: str) -> None:
    _refuse_stale(session, given)
    fields.overwrite(session, given, item)


def listed_in_trash(session: Session, item: str, summary: Callable[[str], str]) -> TrashItem | None:
    """List an item if it holds any values. `summary` is told of how many pictures."""
    count, _ = labels.changes(session, item)
    return trash.add(session, item, "labels", summary(counted(count))) if count else None


def listed_changes(session: Session, item: str, cause: str) -> TrashItem | None:
    what = "labels" if labels.changes(session, item)[1] else "fields"
    return listed_in_trash(session, item, lambda them: f"{cause} changed the {what} of {them}.")
