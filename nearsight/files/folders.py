"""Find the pictures under a folder without decoding any."""

import errno
import os
import stat
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa

from nearsight.errors import NearsightError
from nearsight.files import formats, names

# A picture file's relative path with forward slashes, its bytes and its `mtime_ns`.
FILES = pa.schema({"file": pa.string(), "size": pa.int64(), "modified": pa.int64()})
_NAMED_PICTURES = formats.PICTURE_SUFFIXES.union(formats.UNSUPPORTED)
_PACKED_FILES = 4096  # In Arrow, a file takes a tenth of the memory.


@dataclass(frozen=True)
class Skipped:
    """Something that was left out, and why, in a sentence."""

    path: str
    reason: str


@dataclass(frozen=True)
class Scan:
    """What a folder holds. `files` has the columns of `FILES`, in no order.

    `unreachable` names the sub-folders, files and links that could not be looked into. What was
    indexed at or under them may still exist, so a rescan keeps it.
    """

    files: pa.Table
    skipped: list[Skipped]
    unreachable: list[str]


def scan(folder: Path, within: Sequence[Path] | None = None) -> Scan:
    """List the pictures under `folder`, following links only into the roots `within`, if given."""
    shown = names.printable(str(folder))
    walk = _Walk(Path(os.path.realpath(folder)), within)
    if not walk.allows(walk.root):
        raise NearsightError(f"{shown} is outside the folders that this server offers.")
    try:
        walk.run()
    except OSError as error:
        raise NearsightError(f"The folder {shown} cannot be read ({error.strerror}).") from error
    return walk.result()


def scan_files(folder: Path, paths: Iterable[str]) -> Scan:
    """List chosen files in `folder`. Each counts as a picture, whatever its name."""
    found = _Findings()
    for path in paths:
        try:
            found.add(path, (folder / path).stat())
        except OSError as error:
            found.unreached(path, error)
    return found.result()


class _Findings:
    def __init__(self) -> None:
        self.packed: list[pa.Table] = []
        self.files: list[dict[str, str | int]] = []
        self.skipped: list[Skipped] = []
        self.unreachable: list[str] = []

    def add(self, path: str, status: os.stat_result) -> None:
        too_large = names.TOO_LARGE if status.st_size > names.FILE_BYTES_LIMIT else None
        if reason := formats.UNSUPPORTED.get(names.suffix(path), too_large):
            self.skip(path, reason)
        elif self.can_store(path):
            self.files.append(
                {"file": path, "size": status.st_size, "modified": status.st_mtime_ns}
            )
            if len(self.files) == _PACKED_FILES:
                self.pack()

    def pack(self) -> None:
        self.packed.append(pa.Table.from_pylist(self.files, FILES))
        self.files = []

    def can_store(self, path: str) -> bool:
        valid = path == names.printable(path)
        if not valid:
            self.skip(path, "The name is not valid UTF-8; rename it.")
        return valid

    def unreached(self, path: str, error: OSError) -> None:
        if error.errno == errno.ELOOP:
            return
        self.unreachable.append(names.printable(path))
        if isinstance(error, FileNotFoundError):
            self.skip(path, "It is missing, or links to something that is.")
        else:
            self.skip(path, f"It cannot be read ({error.strerror}).")

    def skip(self, path: str, reason: str) -> None:
        self.skipped.append(Skipped(names.printable(path), reason))

    def result(self) -> Scan:
        self.pack()
        skipped = sorted(self.skipped, key=lambda item: item.path)
        return Scan(pa.concat_tables(self.packed), skipped, sorted(self.unreachable))


class _Walk(_Findings):
    """Lists each folder once. Links wait until last, so that a folder keeps its own name."""

    def __init__(self, root: Path, within: Sequence[Path] | None) -> None:
        super().__init__()
        self.root = root
        self.roots = None if within is None else [os.path.realpath(path) for path in within]
        self.seen: set[Path] = set()
        self.links: deque[tuple[Path, str]] = deque()

    def allows(self, real: Path) -> bool:
        return self.roots is None or any(real.is_relative_to(root) for root in self.roots)

    def run(self) -> None:
        self.list_folder(self.root, "")
        while self.links:
            self.enter(*self.links.popleft())

    def enter(self, real: Path, path: str) -> None:
        if real in self.seen:
            return
        if path.count("/") >= names.DEPTH_LIMIT:
            self.skip(path, names.TOO_DEEP)
        elif self.can_store(path):
            try:
                self.list_folder(real, f"{path}/")
            except OSError as error:
                self.unreached(path, error)

    def list_folder(self, real: Path, prefix: str) -> None:
        self.seen.add(real)
        folders: list[tuple[str, Path, bool]] = []
        with os.scandir(real) as listing:
            for entry in listing:
                if not names.is_junk(entry.name):
                    try:
                        folders += self.visit(entry, real, prefix + entry.name)
                    except OSError as error:
                        self.unreached(prefix + entry.name, error)
        # In order, so that the name that a folder gets does not depend on the file system.
        for path, folder, linked in sorted(folders):
            if linked:
                self.links.append((folder, path))
            else:
                self.enter(folder, path)

    def visit(
        self, entry: os.DirEntry[str], parent: Path, path: str
    ) -> Iterator[tuple[str, Path, bool]]:
        """Take a file, or yield a folder to enter and whether a link leads to it."""
        target = Path(os.path.realpath(entry)) if entry.is_symlink() else None
        if target and not self.allows(target):
            self.skip(path, "The link leads outside the folders that this server offers.")
            return
        status = entry.stat()
        if not stat.S_ISDIR(status.st_mode):
            self.add_file(entry, status, path)
        elif target is None:
            yield path, parent / entry.name, False
        # A link to a folder above is a loop, and would bring in all of that folder's neighbours.
        elif not (parent.is_relative_to(target) or self.root.is_relative_to(target)):
            yield path, target, True

    def add_file(self, entry: os.DirEntry[str], status: os.stat_result, path: str) -> None:
        suffix = names.suffix(entry.name)
        if not stat.S_ISREG(status.st_mode):
            if suffix in formats.PICTURE_SUFFIXES:
                self.skip(path, "This is a pipe, socket or device, not a file.")
        elif suffix in _NAMED_PICTURES or _starts_like_picture(Path(entry)):
            self.add(path, status)


def _starts_like_picture(path: Path) -> bool:
    with path.open("rb", buffering=0) as file:
        return formats.starts_like_picture(file.read(formats.HEAD_BYTES))
