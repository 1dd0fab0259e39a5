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


def _literal(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def stored(session: Session, recipe: str, digests: Iterable[str]) -> dict[str, Record]:
    """The records that exist among `digests`."""
    found = session.run(
        f"""SELECT digest, batch, start, stop, checksum FROM records
            WHERE collection = $me AND recipe = {_literal(recipe)} AND digest IN (FROM chosen)""",
        chosen=pa.table({"digest": pa.array(list(digests), pa.string())}),
    )
    return {digest: Record(*place) for digest, *place in found.fetchall()}


def of_images(session: Session, recipe: str) -> pa.Table:
    """Each image's record, in order of path. The `id` is -1 where there is none."""
    return session.table(
        f"""SELECT coalesce(id, -1) AS id, batch, start, stop, checksum
            FROM (FROM images WHERE collection = $me)
            LEFT JOIN (FROM records WHERE collection = $me AND recipe = {_literal(recipe)})
            USING (digest) ORDER BY path"""
    )


def lacking(session: Session, recipe: str) -> int:
    """How many images have no record."""
    [(count,)] = session.run(
        f"""SELECT count(*) FROM (FROM images WHERE collection = $me) ANTI JOIN
            (FROM records WHERE collection = $me AND recipe = {_literal(recipe)}) USING (digest)"""
    ).fetchall()
    return int(count)


def write(session: Session, recipe: str, arrays: Mapping[str, Array]) -> None:
    """Store arrays by digest, as one batch. They share a type and all but their first axis."""
    known = stored(session, recipe, arrays)
    arrays = {digest: rows for digest, rows in arrays.items() if digest not in known}
    if not arrays:
        return
    batch, folder, start, entries = uuid.uuid4().hex, _folder(session.folder), 0, []
    for digest, rows in arrays.items():
        record = Record(batch, start, start + len(rows), _checksum(rows))
        entries.append({"recipe": recipe, "digest": digest, **record._asdict()})
        start = record.stop
    whole = np.ascontiguousarray(np.concatenate(list(arrays.values())))
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / f"{batch}.npy").open("xb") as file:
        # `np.save` would lose the reason when the disk is full.
        np.lib.format.write_array_header_1_0(file, np.lib.format.header_data_from_array_1_0(whole))
        file.write(whole.data)
        file.flush()
        os.fsync(file.fileno())
    session.insert("records", entries)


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


def forget_all(session: Session) -> None:
    session.run("DELETE FROM records WHERE collection = $me")
    session.mark_changed()


def forget_damaged(session: Session) -> None:
    """If a read has met damage, drop every damaged batch, so that it is computed again."""
    if not any(_folder(session.folder).glob(f"*{_DAMAGED}")):
        return
    for batch in batches(session):
        try:
            read(session.folder, batch)
        except DamageError:
            sql = "DELETE FROM records WHERE collection = $me AND batch = $damaged"
            session.ask(sql, damaged=batch[0].batch)
            session.mark_changed()


def forget_unused(session: Session) -> set[str]:
    """Drop the records whose content no image has any more. Returns those digests."""
    dropped = session.run(
        """DELETE FROM records WHERE collection = $me
           AND digest NOT IN (SELECT digest FROM images WHERE collection = $me) RETURNING digest"""
    )
    return {digest for (digest,) in dropped.fetchall()}


def sweep(session: Session) -> None:
    """Delete the files that no committed record points to."""
    used = session.run("SELECT DISTINCT batch FROM records WHERE collection = $me").fetchall()
    keep = {batch for (batch,) in used}
    for file in _folder(session.folder).glob("*"):
        if file.stem not in keep:
            with suppress(OSError):  # Windows refuses while a search has it open.
                file.unlink()
