"""Collections as the catalogue knows them, and each one's place on disk."""

import uuid
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import pyarrow as pa
from filelock import FileLock, Timeout

from nearsight.errors import StoreError
from nearsight.index_store.catalogue import Database, renew_stamp, stamp, transaction


class Header(NamedTuple):
    id: str
    name: str
    note: str
    pipeline: int
    defaults: str
    revision: int


_known: dict[Path, tuple[object, list[Header]]] = {}  # By home, with the stamp they were read at.


@dataclass(frozen=True)
class Session:
    """A transaction on one collection. In its SQL, `$me` is the collection's id."""

    db: Database
    header: Header
    folder: Path

    def run(self, sql: str, **values: object) -> Database:
        """Run a statement. An Arrow table is known by its keyword, and other values as `$name`."""
        return self.db.execute(sql, self._parameters(sql, values))

    def table(self, sql: str, **values: object) -> pa.Table:
        """Like `run`, for a query with many rows."""
        return self.db.sql(sql, params=self._parameters(sql, values)).to_arrow_table()

    def count(self, rows: str, **values: object) -> int:
        """How many rows a query, given from its FROM on, has."""
        [(count,)] = self.run(f"SELECT count(*) {rows}", **values).fetchall()
        return int(count)

    def _parameters(self, sql: str, values: dict[str, object]) -> dict[str, object]:
        bound: dict[str, object] = {"me": self.header.id} if "$me" in sql else {}
        for name, value in values.items():
            if isinstance(value, pa.Table):
                self.db.register(name, value)
            else:
                bound[name] = value
        return bound

    def insert(self, table: str, rows: Sequence[Mapping[str, Any]]) -> None:
        if rows:
            sql = f"INSERT INTO {table} BY NAME SELECT $me AS collection, * FROM incoming"
            self.run(sql, incoming=pa.Table.from_pylist(list(rows)))

    def mark_changed(self) -> None:
        # Caches are keyed by the revision, so none may come twice, even in a restored catalogue.
        sql = """UPDATE collections SET revision = greatest(revision + 1, epoch_us(now()))
                 WHERE id = $me"""
        self.run(sql)


@contextmanager
def disk_faults() -> Iterator[None]:
    """For work on the store's own files, whose failure is the disk's fault."""
    try:
        yield
    except OSError as error:
        raise StoreError(f"The store cannot be read or written ({error.strerror}).") from error


@dataclass(frozen=True)
class CollectionStore:
    """Where one collection is kept. Its folder is named by a random id, never by the user."""

    home: Path
    id: str

    @property
    def folder(self) -> Path:
        return self.home / "collections" / uuid.UUID(self.id).hex

    @property
    def uploads(self) -> Path:
        return self.folder / "uploads"

    @property
    def derived(self) -> Path:
        return self.folder / "derived"

    @property
    def removed_uploads(self) -> Path:
        return self.folder / "trash"

    @property
    def unfinished(self) -> Path:
        return self.folder / "unfinished"

    @contextmanager
    def session(self, write: bool = False) -> Iterator[Session]:
        with transaction(self.home, write) as db:
            yield Session(db, self._among(headers(db)), self.folder)

    def exists(self) -> bool:
        """False once it is in the trash."""
        return any(header.id == self.id for header in _current_headers(self.home))

    def header(self) -> Header:
        return self._among(_current_headers(self.home))

    def _among(self, found: list[Header]) -> Header:
        for header in found:
            if header.id == self.id:
                return header
        raise StoreError("The collection has been removed.")

    @contextmanager
    def sole_writer(self) -> Iterator[None]:
        """Keep other changes to the set of images out. Searching and labelling go on."""
        name = self.header().name
        with disk_faults():
            try:
                lock = FileLock(self.home / "locks" / f"{self.folder.name}.lock").acquire(0.5)
            except Timeout as error:
                raise StoreError(f'"{name}" is being indexed; try again when that ends.') from error
        with lock:
            yield

    def update(self, **fields: str | int) -> None:
        with self.session(write=True) as session:
            if "name" in fields:
                _check_free(session.db, str(fields["name"]), self.id)
            for column in fields.keys() & Header._fields:
                session.run(
                    f"UPDATE collections SET {column} = $to WHERE id = $me", to=fields[column]
                )


def headers(db: Database) -> list[Header]:
    return [Header(*row) for row in db.execute("FROM collections ORDER BY name").fetchall()]


def _current_headers(home: Path) -> list[Header]:
    """Opening the catalogue takes as long as a search, so it is done only after a write."""
    seen, found = _known.get(home, (None, []))
    if seen is None or seen != stamp(home):
        with transaction(home) as db:
            _, found = _known[home] = renew_stamp(home), headers(db)
    return found


def listing(home: Path) -> list[tuple[Header, int]]:
    """Every collection, with its number of images."""
    with transaction(home) as db:
        counts = dict(db.execute("SELECT collection, count(*) FROM images GROUP BY 1").fetchall())
        return [(header, counts.get(header.id, 0)) for header in headers(db)]


def find(home: Path, name: str) -> CollectionStore | None:
    return next(
        (CollectionStore(home, it.id) for it in _current_headers(home) if it.name == name), None
    )


def create(
    home: Path, name: str, pipeline: int, note: str = "", exist_ok: bool = False
) -> CollectionStore:
    store = CollectionStore(home, uuid.uuid4().hex)
    with transaction(home, write=True) as db:
        if exist_ok and (found := _named(db, name)):
            return CollectionStore(home, found)
        _check_free(db, name, store.id)
        insert(db, Header(store.id, name, note, pipeline, "{}", 0))
        store.folder.mkdir(parents=True)
    return store


def insert(db: Database, header: Header) -> None:
    sql = "INSERT INTO collections VALUES ($id, $name, $note, $pipeline, $defaults, $revision)"
    db.execute(sql, header._asdict())


def _named(db: Database, name: str) -> str | None:
    return next((header.id for header in headers(db) if header.name == name), None)


def _check_free(db: Database, name: str, own_id: str) -> None:
    if _named(db, name) not in (None, own_id):
        raise StoreError(f'There is already a collection named "{name}".')
