"""Arrays computed from images, in immutable files that are memory-mapped to be read.

A record is some rows of a batch file, found by its recipe and the digest of the image's content.
A batch becomes visible when the transaction that wrote it commits.
"""

import os
import uuid
import zlib
from collections import defaultdict
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from tokenize import TokenError
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from index_store.collections import Session
from index_store.errors import DamageError, StoreError

Array = NDArray[Any]
_DAMAGED = ".damaged"


class Record(NamedTuple):
    batch: str
    start: int
    stop: int
    checksum: int


def _checksum(rows: Array) -> int:
    return zlib.crc32(rows.tobytes(), zlib.crc32(f"{rows.dtype.str}{rows.shape}".encode()))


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


def recipes(session: Session) -> list[str]:
    found = session.run("SELECT DISTINCT recipe FROM records WHERE collection = $me").fetchall()
    return [recipe for (recipe,) in found]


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
    """Copies of the records' arrays, each checked. No file stays open."""
    wanted: dict[str, list[tuple[int, Record]]] = defaultdict(list)
    for place, record in enumerate(records):
        wanted[record.batch].append((place, record))
    arrays: dict[int, Array] = {}
    for batch, members in wanted.items():
        file = _folder(collection_folder) / f"{batch}.npy"
        try:
            whole = np.asarray(np.lib.format.open_memmap(file, mode="r"))
            for place, record in members:
                arrays[place] = whole[record.start : record.stop].copy()
                if _checksum(arrays[place]) != record.checksum:
                    raise ValueError("wrong checksum")
        except (FileNotFoundError, ValueError, EOFError, SyntaxError, TokenError) as error:
            with suppress(OSError):
                file.with_suffix(_DAMAGED).touch()
            raise DamageError(
                f"The signature file {file} is damaged or missing; "
                "index the collection again to rebuild it."
            ) from error
        except OSError as error:
            raise StoreError(f"The file {file} cannot be read ({error.strerror}).") from error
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
            with suppress(OSError):  # Windows refuses while a search has it mapped.
                file.unlink()
