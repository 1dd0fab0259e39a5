"""Arrays computed from images, in immutable NumPy files of which any rows can be read.

A record is some rows of a batch file, found by its recipe and the digest of the image's content.
A batch becomes visible when the transaction that wrote it commits.
"""

import io
import os
import uuid
import zlib
from collections import defaultdict
from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from tokenize import TokenError
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from nearsight.errors import DamageError, StoreError
from nearsight.index_store.collections import Session
from nearsight.index_store.migrations import RECORD_ID

Array = NDArray[Any]
_DAMAGED = ".damaged"
_HEADER_BYTES = 128  # NumPy pads the header of any array of up to three axes to this.


class Record(NamedTuple):
    batch: str
    start: int
    stop: int
    checksum: int


@lru_cache(4096)
def _seed(dtype: np.dtype[Any], shape: tuple[int, ...]) -> int:
    return zlib.crc32(f"{dtype.str}{shape}".encode())


def _checksum(rows: Array) -> int:
    return zlib.crc32(np.ascontiguousarray(rows).data, _seed(rows.dtype, rows.shape))


@lru_cache(16_384)
def _layout(header: bytes) -> tuple[int, np.dtype[Any], tuple[int, ...]]:
    """Where a file's rows start, their type and each one's shape. Parsing outlasts many reads."""
    content = io.BytesIO(header)
    np.lib.format.read_magic(content)
    shape, _, dtype = np.lib.format.read_array_header_1_0(content)
    if dtype.kind not in "fiu":
        raise ValueError("not numbers")
    return content.tell(), dtype, shape[1:]


def _folder(collection_folder: Path) -> Path:
    return collection_folder / "signatures"


def stored(session: Session, recipe: str, digests: Iterable[str]) -> dict[str, Record]:
    """The records that exist among `digests`."""
    sql = """SELECT digest, batch, start, stop, checksum FROM records WHERE collection = $me
             AND recipe = $recipe AND digest IN (SELECT unnest($digests))"""
    found = session.run(sql, recipe=recipe, digests=list(digests))
    return {digest: Record(*place) for digest, *place in found.fetchall()}


def pipelines(session: Session, digests: Iterable[str]) -> dict[str, dict[str, int]]:
    """For each of `digests` that has records: their recipes, and the pipeline that made each."""
    sql = """SELECT digest, map(list(recipe), list(pipeline)) FROM records
             WHERE collection = $me AND digest IN (SELECT unnest($digests)) GROUP BY digest"""
    return dict(session.run(sql, digests=list(digests)).fetchall())


def of_images(session: Session, recipe: str) -> pa.Table:
    """Each image's record, in order of path. Where there is none, `id` is -1 and the rest null."""
    sql = """SELECT coalesce(record.id, -1) AS id, batch, start, stop, checksum, pipeline
             FROM (FROM images WHERE collection = $me)
             LEFT JOIN (FROM records WHERE collection = $me AND recipe = $recipe) AS record
             USING (digest) ORDER BY path"""
    return session.table(sql, recipe=recipe)


def has_any(session: Session, recipe: str) -> bool:
    """Whether the recipe has been computed for any content. It is much quicker than `lacking`."""
    sql = "FROM (FROM records WHERE collection = $me AND recipe = $recipe LIMIT 1)"
    return bool(session.count(sql, recipe=recipe))


def lacking(session: Session, recipe: str) -> list[int]:
    """The positions, in order of path, of the images that have no such record."""
    digests = "SELECT digest FROM records WHERE collection = $me AND recipe = $recipe"
    return _positions(session, f"digest NOT IN ({digests})", recipe=recipe)


def outdated(session: Session, pipeline: int) -> list[int]:
    """The positions of the images that have a record from another pipeline."""
    digests = "SELECT digest FROM records WHERE collection = $me AND pipeline != $pipeline"
    return _positions(session, f"digest IN ({digests})", pipeline=pipeline)


def unchecked(session: Session) -> list[int]:
    """The positions of the images that a version before format 3 decoded."""
    return _positions(session, "unchecked")


def mark_checked(session: Session, digests: Iterable[str]) -> None:
    sql = """UPDATE files SET unchecked = false
             WHERE collection = $me AND unchecked AND digest IN (SELECT unnest($digests))"""
    session.run(sql, digests=list(digests))


def _positions(session: Session, test: str, **values: object) -> list[int]:
    if not session.count(f"FROM images WHERE collection = $me AND {test}", **values):
        return []  # The usual answer needs no sorting.
    sql = f"""SELECT row_number() OVER (ORDER BY path) - 1 AS position FROM images
              WHERE collection = $me QUALIFY {test} ORDER BY position"""
    return list(session.table(sql, **values)["position"].to_pylist())


def note_pipeline(session: Session, present: int) -> None:
    """Give the collection the `present` pipeline, unless an image has a record from another."""
    sql = """UPDATE collections SET pipeline = (
                 SELECT coalesce(min(pipeline), $present) FROM records
                 WHERE collection = $me AND pipeline != $present
                 AND digest IN (SELECT digest FROM images WHERE collection = $me)
             ) WHERE id = $me"""
    session.run(sql, present=present)


def write(
    session: Session, recipe: str, arrays: Mapping[str, Array], pipeline: int | None = None
) -> None:
    """Store arrays by digest, as one batch. They share a type and all but their first axis.

    `pipeline` made them; by default the collection's. Records that exist already are left.
    """
    known = stored(session, recipe, arrays)
    arrays = {digest: rows for digest, rows in arrays.items() if digest not in known}
    if not arrays:
        return
    batch, folder, start, entries = uuid.uuid4().hex, _folder(session.folder), 0, []
    for digest, rows in arrays.items():
        record = Record(batch, start, start + len(rows), _checksum(rows))
        entries.append({"digest": digest, **record._asdict()})
        start = record.stop
    whole = np.ascontiguousarray(np.concatenate(list(arrays.values())))
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / f"{batch}.npy").open("xb") as file:
        # `np.save` would lose the reason when the disk is full.
        np.lib.format.write_array_header_1_0(file, np.lib.format.header_data_from_array_1_0(whole))
        file.write(whole.data)
        file.flush()
        os.fsync(file.fileno())
    sql = f"""INSERT INTO records BY NAME SELECT *, $me AS collection, $recipe AS recipe,
              $pipeline AS pipeline, {RECORD_ID} AS id FROM entries"""
    made_by = session.header.pipeline if pipeline is None else pipeline
    session.run(sql, recipe=recipe, pipeline=made_by, entries=pa.Table.from_pylist(entries))


def read(collection_folder: Path, records: Iterable[Record]) -> list[Array]:
    """The records' arrays, each checked. No file stays open."""
    wanted: dict[str, list[tuple[int, Record]]] = defaultdict(list)
    for place, record in enumerate(records):
        wanted[record.batch].append((place, record))
    arrays: dict[int, Array] = {}
    folder = _folder(collection_folder)
    for batch, members in wanted.items():
        name = f"{folder}{os.sep}{batch}.npy"
        try:
            with io.FileIO(name) as opened:
                offset, dtype, shape = _layout(opened.read(_HEADER_BYTES))
                for place, (_, start, stop, checksum) in members:
                    arrays[place] = rows = np.empty((stop - start, *shape), dtype)
                    opened.seek(offset + start * rows.strides[0])
                    if opened.readinto(rows.data) != rows.nbytes or _checksum(rows) != checksum:
                        raise ValueError("wrong checksum")
        except (FileNotFoundError, ValueError, EOFError, SyntaxError, TokenError) as error:
            with suppress(OSError):
                Path(name).with_suffix(_DAMAGED).touch()
            raise DamageError(
                f"The signature file {name} is damaged or missing; "
                "index the collection again to rebuild it."
            ) from error
        except OSError as error:
            raise StoreError(f"The file {name} cannot be read ({error.strerror}).") from error
    return [arrays[place] for place in range(len(arrays))]


def batches(session: Session) -> list[list[Record]]:
    """Every record, batch by batch."""
    sql = """SELECT list(row(batch, start, stop, checksum)) FROM records
             WHERE collection = $me GROUP BY batch"""
    return [[Record(*row) for row in rows] for (rows,) in session.run(sql).fetchall()]


def forget(session: Session, digests: Iterable[str]) -> None:
    """Drop all that was computed from this content."""
    sql = "DELETE FROM records WHERE collection = $me AND digest IN (SELECT unnest($digests))"
    session.run(sql, digests=list(digests))
    session.mark_changed()


def forget_damaged(session: Session) -> None:
    """Drop the batches whose files are missing and, if a read has met damage, all damaged ones."""
    files = list(_folder(session.folder).glob("*"))
    lost = _batch_names(session) - {file.stem for file in files}
    if any(file.suffix == _DAMAGED for file in files):
        for batch in batches(session):
            try:
                read(session.folder, batch)
            except DamageError:
                lost.add(batch[0].batch)
    if lost:
        sql = "DELETE FROM records WHERE collection = $me AND batch IN (SELECT unnest($lost))"
        session.run(sql, lost=list(lost))
        session.mark_changed()


def forget_unused(session: Session) -> set[str]:
    """Drop the records of content that the collection no longer knows. Returns those digests."""
    dropped = session.run(
        """DELETE FROM records WHERE collection = $me
           AND digest NOT IN (SELECT digest FROM files WHERE collection = $me) RETURNING digest"""
    )
    return {digest for (digest,) in dropped.fetchall()}


def _batch_names(session: Session) -> set[str]:
    used = session.run("SELECT DISTINCT batch FROM records WHERE collection = $me").fetchall()
    return {batch for (batch,) in used}


def sweep(session: Session) -> None:
    """Delete the files that no committed record points to."""
    keep = _batch_names(session)
    for file in _folder(session.folder).glob("*"):
        if file.stem not in keep:
            with suppress(OSError):  # Windows refuses while a search has it open.
                file.unlink()
