"""Find the pictures under a folder without decoding any."""

import errno
import os
import stat
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import pyarrow as pa

from nearsight.errors import NearsightError
from nearsight.files import formats, names
from nearsight.files.label_rows import LABELS_SUFFIXES
from nearsight.files.other_programs import why_passed_over
from nearsight.files.patterns import Patterns

# A picture file's relative path with forward slashes, its bytes, `mtime_ns` and `ctime_ns`.
FILES = pa.schema(
    {"file": pa.string(), "size": pa.int64(), "modified": pa.int64(), "changed": pa.int64()}
)
_NAMED_PICTURES = formats.PICTURE_SUFFIXES.union(formats.UNSUPPORTED)
_PACKED_FILES = 4096  # In Arrow, a file takes a tenth of the memory.
_MOST_TABLES = 20  # Some data sets have one for each picture.


@dataclass(frozen=True)
class Skipped:
    """Something that was left out.

    Attributes:
        path: The file or folder, or the path in a row of a labels file.
        reason: Why, in a sentence.

    Example:
        >>> [(it.path, it.reason) for it in photos.index().skipped]
    """

    path: str
    reason: str


@dataclass(frozen=True)
class Scan:
    """What a folder holds. `files` has the columns of `FILES`, in no order.

    `unreachable` names the sub-folders, files and links that could not be looked into. What was
    indexed at or under them may still exist, so a rescan keeps it. `ignored` counts what is hidden
    or no picture, and `excluded` what a pattern left out; a folder counts as one. `tables` names
    the first few files that may be labels files.
    """

    files: pa.Table
    skipped: list[Skipped]
    unreachable: list[str]
    ignored: int = 0
    excluded: int = 0
    tables: list[str] = field(default_factory=list)


def scan(folder: Path, within: Sequence[Path] | None = None, exclude: Iterable[str] = ()) -> Scan:
    """List the pictures under `folder`, but for those that match a pattern in `exclude`.

    Links are followed only into the roots `within`, if given. Paths are `names.printable`.
    """
    shown = names.printable(str(folder))
    walk = _Walk(Path(os.path.realpath(names.on_disk(folder))), within, Patterns(exclude))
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
            found.add(path, names.on_disk(folder / path).stat())
        except OSError as error:
            found.unreached(path, error)
    return found.result()


class _Findings:
    def __init__(self) -> None:
        self.packed: list[pa.Table] = []
        self.files: list[dict[str, str | int]] = []
        self.skipped: list[Skipped] = []
        self.unreachable: list[str] = []
        self.ignored = self.excluded = 0
        self.tables: list[str] = []

    def add(self, path: str, status: os.stat_result) -> None:
        too_large = names.TOO_LARGE if status.st_size > names.FILE_BYTES_LIMIT else None
        if reason := formats.UNSUPPORTED.get(names.suffix(path), too_large):
            self.skip(path, reason)
        else:
            times = {"modified": status.st_mtime_ns, "changed": status.st_ctime_ns}
            self.files.append({"file": path, "size": status.st_size, **times})
            if len(self.files) == _PACKED_FILES:
                self.pack()

    def pack(self) -> None:
        self.packed.append(pa.Table.from_pylist(self.files, FILES))
        self.files = []

    def unreached(self, path: str, error: OSError) -> None:
        if error.errno == errno.ELOOP:
            return
        self.unreachable.append(path)
        if isinstance(error, FileNotFoundError):
            self.skip(path, "It is missing, or links to something that is.")
        else:
            self.skip(path, f"It cannot be read ({error.strerror}).")

    def skip(self, path: str, reason: str) -> None:
        self.skipped.append(Skipped(path, reason))

    def result(self) -> Scan:
        self.pack()
        skipped = sorted(self.skipped, key=lambda item: item.path)
        files, unreachable = pa.concat_tables(self.packed), sorted(self.unreachable)
        return Scan(files, skipped, unreachable, self.ignored, self.excluded, sorted(self.tables))


class _Walk(_Findings):
    """Lists each folder once. Links wait until last, so that a folder keeps its own name."""

    def __init__(self, root: Path, within: Sequence[Path] | None, exclude: Patterns) -> None:
        super().__init__()
        self.root, self.exclude = root, exclude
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
        else:
            try:
                self.list_folder(real, f"{path}/")
            except OSError as error:
                self.unreached(path, error)

    def list_folder(self, real: Path, prefix: str) -> None:
        self.seen.add(real)
        folders: list[tuple[str, Path, bool]] = []
        with os.scandir(real) as listing:
            for entry in listing:
                path = prefix + names.printable(entry.name)
                try:
                    if self.wants(entry, real, path):
                        folders += self.visit(entry, real, path)
                except OSError as error:
                    self.unreached(path, error)
        # In order, so that the name that a folder gets does not depend on the file system.
        for path, folder, linked in sorted(folders):
            if linked:
                self.links.append((folder, path))
            else:
                self.enter(folder, path)

    def wants(self, entry: os.DirEntry[str], parent: Path, path: str) -> bool:
        """Whether to look at a file or folder. If not, it is counted."""
        name = path.rpartition("/")[2]
        if self.exclude and self.exclude.match(path, is_folder=entry.is_dir()):
            self.excluded += 1
        elif names.is_junk(name, parent.name):
            if (reason := why_passed_over(parent.name, name)) and entry.is_dir():
                self.skip(path, reason)
            else:
                self.ignored += 1
        elif name != entry.name and os.path.lexists(parent / name):
            self.skip(path, "The name is not UTF-8, and is written like another; rename it.")
        else:
            return True
        return False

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
            else:
                self.ignored += 1
        elif suffix in _NAMED_PICTURES or _starts_like_picture(Path(entry)):
            self.add(path, status)
        else:
            self.ignored += 1
            if suffix in LABELS_SUFFIXES and len(self.tables) < _MOST_TABLES:
                self.tables.append(path)


def _starts_like_picture(path: Path) -> bool:
    with path.open("rb", buffering=0) as file:
        return bool(formats.format_of(file.read(formats.HEAD_BYTES)))
