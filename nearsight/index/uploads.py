"""Files that a collection keeps its own copy of: uploads, and what archives hold."""

import posixpath
import shutil
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import pyarrow as pa

from nearsight.errors import NearsightError, StoreError
from nearsight.files import archives, names
from nearsight.files.archives import Delivery
from nearsight.files.folders import Skipped, scan_files
from nearsight.files.label_rows import LABELS_SUFFIXES
from nearsight.files.patterns import Patterns
from nearsight.index.sources import Listing, excluded_patterns
from nearsight.index.unfinished import Job
from nearsight.index_store import images
from nearsight.index_store.collections import CollectionStore, disk_faults
from nearsight.index_store.images import UPLOADS, FileRow

_CUT_OFF = "It was cut off before all its files had arrived; upload them again to add the rest."


def is_archive(path: Path) -> bool:
    """Whether a named source is unpacked, and does not become one of the collection's."""
    return archives.is_archive(path.name) and not path.is_dir()


def _is_labels(name: str) -> bool:
    return names.suffix(name) in LABELS_SUFFIXES


def _folder_for(archive: str) -> str:
    """The archive's name, as a folder that stays inside the uploads and that a scan will enter."""
    stem = archives.stem(names.split_path(archive)[-1]).lstrip(".")
    return names.contained_path(stem)[0] if stem and not names.is_junk(stem) else "archive"


def receive(store: CollectionStore, job: Job, files: Iterable[tuple[str, bytes]]) -> None:
    """Save uploaded files, noting each in the job. Archives wait there to be unpacked."""
    for number, (name, content) in enumerate(files):
        try:
            if (reason := names.why_left_out(names.split_path(name))) is not None:
                if reason:
                    raise NearsightError(reason)
            elif archives.is_archive(name):
                job.keep(str(number), content)
                job.note("archive", name, str(number))
            else:
                job.note("saved", name, archives.save_upload(name, content, store.uploads))
        except StoreError:
            raise
        except NearsightError as error:
            job.note("skipped", names.printable(name), str(error))
    job.note("received")


def unpack(store: CollectionStore, job: Job, strict: bool = False) -> None:
    """Unpack the job's archives that still wait. If `strict`, a bad one is an error."""
    uploaded, done = job.noted("archive"), job.unpacked()
    waiting = [(name, key, job.folder / key) for name, key in uploaded]
    waiting += [(str(it), str(it), it) for it in job.named if is_archive(it)]
    for name, key, archive in (it for it in waiting if it[1] not in done):
        # Among several, a named archive gives its paths a prefix, and an uploaded one a category.
        prefix = f"{_folder_for(name)}/" if job.named[1:] else ""
        category = None if job.named else _folder_for(name) if uploaded[1:] else ""
        try:
            found = archives.unpack(archive, store.uploads / prefix, category)
        except StoreError:
            raise
        except NearsightError as error:
            if strict:
                raise NearsightError(f"{archive}: {error}") from error
            found = Delivery([], [Skipped(names.printable(name), str(error))])
        saved = [(given, prefix + file) for given, file in found.saved]
        # Patterns are for what is indexed. Someone who uploads a file has chosen that very one.
        patterns = Patterns(excluded_patterns(store) if job.named else ())
        unwanted = {file for given, file in saved if patterns and patterns.covers(given)}
        discard_unused(store, list(unwanted))
        found = found._replace(
            saved=[it for it in saved if it[1] not in unwanted],
            skipped=[Skipped(prefix + it.path, it.reason) for it in found.skipped],
            excluded=len(unwanted),
        )
        job.note_unpacked(key, found)


def deliveries(job: Job) -> list[tuple[str, Delivery]]:
    """What has come so far: each archive's files under its name, and then the other files."""
    given = {file: name for name, file in job.noted("archive")}
    found = [(names.printable(given.get(key, key)), it) for key, it in job.unpacked().items()]
    if job.kind != "upload":
        return found
    saved = [(name, file) for name, file in job.noted("saved")]
    skipped = [Skipped(*it) for it in job.noted("skipped")]
    skipped += [] if job.noted("received") else [Skipped("An upload", _CUT_OFF)]
    return [*found, ("", Delivery(saved, skipped))]


def listing(store: CollectionStore, files: Iterable[str], whole: Listing | None) -> Listing:
    """List delivered files as pictures, whatever their names, along with a `whole` listing."""
    files = {it for it in files if not _is_labels(it) and (store.uploads / it).exists()}
    if whole is None:
        return Listing(images.uploads(store), scan_files(store.uploads, files), whole=False)
    if files:
        files -= {*whole.scan.files["file"].to_pylist(), *(it.path for it in whole.scan.skipped)}
    more = scan_files(store.uploads, files)
    both = pa.concat_tables([whole.scan.files, more.files])
    return Listing(
        whole.source, replace(whole.scan, files=both, skipped=whole.scan.skipped + more.skipped)
    )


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


def places_in_archives(
    came: Iterable[tuple[str, Delivery]], paths: dict[str, str]
) -> dict[str, str]:
    """By path, where images were: under their archive's name, and any folder that wrapped them."""
    return {
        paths[file]: posixpath.join(_folder_for(archive), delivery.wrapper, name)
        for archive, delivery in came
        for name, file in delivery.saved
        if archive and file in paths
    }


def discard_unused(store: CollectionStore, files: Sequence[str]) -> None:
    """Delete those of these delivered files that are not images."""
    if not files:
        return
    with store.session() as session:
        used = images.uploaded(session, files)
    for file in (it for it in files if it not in used):
        with suppress(OSError):
            (store.uploads / file).unlink()


def trashed_file(store: CollectionStore, row: FileRow) -> Path:
    """Where a removed upload is kept."""
    return store.removed_uploads / str(row.trash) / row.file


def set_aside(store: CollectionStore, row: FileRow) -> None:
    """Move an upload to the trash item that the row names, which frees its name."""
    with disk_faults(), suppress(FileNotFoundError):
        trashed_file(store, row).parent.mkdir(parents=True, exist_ok=True)
        (store.uploads / row.file).rename(trashed_file(store, row))


def copy_back(store: CollectionStore, file: Path, name: str) -> str:
    """Returns its place among the uploads, which has a number if other content has the name."""
    with disk_faults():
        return archives.save_upload(name, file.read_bytes(), store.uploads)


def recover_strays(store: CollectionStore) -> bool:
    """Put back the uploads of trash items that the catalogue does not know. Says if there were any.

    Their removal was cut off, or an older catalogue has been restored.
    """
    if not (folders := list(store.removed_uploads.glob("*"))):
        return False
    with store.session() as session:
        known = {it.trash for it in images.removed(session) if it.source == UPLOADS}
    strays = [it for it in folders if it.name not in known]
    for folder in strays:
        for file in sorted(it for it in folder.rglob("*") if it.is_file()):
            copy_back(store, file, file.relative_to(folder).as_posix())
        shutil.rmtree(folder, ignore_errors=True)
    return bool(strays)
