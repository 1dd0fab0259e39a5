"""Files that can be made again, such as thumbnails and FAISS indexes.

Each ends with a checksum. One that is damaged, or could not be written, just counts as missing.
"""

import mmap
import shutil
import uuid
import zlib
from contextlib import suppress
from pathlib import Path

from nearsight.index_store.collections import CollectionStore


def _file(store: CollectionStore, kind: str, key: str) -> Path:
    return store.derived / kind / key[:2] / key


def _checksum(content: bytes | memoryview) -> bytes:
    return zlib.crc32(content).to_bytes(4)


def load(store: CollectionStore, kind: str, key: str) -> memoryview | None:
    try:
        data = memoryview(_file(store, kind, key).read_bytes())
    except OSError:
        return None
    return _checked(data)


def mapped(store: CollectionStore, kind: str, key: str) -> memoryview | None:
    """Like `load`, for a large file. Processes share its memory, which the system can reclaim."""
    try:
        with _file(store, kind, key).open("rb") as file:
            return _checked(memoryview(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)))
    except (OSError, ValueError):  # The latter for an empty file.
        return None


def _checked(data: memoryview) -> memoryview | None:
    return data[:-4] if len(data) > 4 and _checksum(data[:-4]) == data[-4:] else None


def save(store: CollectionStore, kind: str, key: str, content: bytes) -> None:
    file = _file(store, kind, key)
    draft = file.with_name(f"{uuid.uuid4().hex}.part")
    with suppress(OSError):
        try:
            store.derived.mkdir(exist_ok=True)  # Fails once the collection is removed.
            file.parent.mkdir(parents=True, exist_ok=True)
            with draft.open("wb") as out:
                out.writelines([content, _checksum(content)])
            draft.replace(file)
        finally:
            draft.unlink(missing_ok=True)


def discard(store: CollectionStore, kind: str, key: str) -> None:
    with suppress(OSError):
        _file(store, kind, key).unlink()


def keys(store: CollectionStore, kind: str) -> list[str]:
    return sorted(it.name for it in (store.derived / kind).glob("*/*") if it.suffix != ".part")


def exists(store: CollectionStore, kind: str, key: str) -> bool:
    return _file(store, kind, key).exists()


def discard_all(store: CollectionStore, but: str = "") -> None:
    """Delete every kind of file `but` one."""
    for folder in store.derived.glob("*"):
        if folder.name != but:
            shutil.rmtree(folder, ignore_errors=True)
