"""Find the pictures under a folder without decoding any."""

import errno
import os
import stat
from collections import deque
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from engine.errors import NearsightError
from nearsight.intake import formats, names


@dataclass(frozen=True)
class Skipped:
    """Something that was left out, and why, in a sentence."""

    path: str
    reason: str


class Found(NamedTuple):
    """A picture file: its relative path with forward slashes, its bytes and its `mtime_ns`."""

    path: str
    size: int
    modified: int


@dataclass(frozen=True)
class Scan:
    """What a folder holds, each list sorted by path.

    `unreachable` names the sub-folders, files and links that could not be looked into. What was
    indexed at or under them may still exist, so a rescan keeps it.
    """

    files: list[Found]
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
    skipped = sorted(walk.skipped, key=lambda item: item.path)
    return Scan(sorted(walk.files), skipped, sorted(walk.unreachable))


def scan_files(folder: Path, paths: Iterable[str]) -> Scan:
    """List chosen files in `folder`. Each counts as a picture, whatever its name."""
    found = Scan([], [], [])
    for path in sorted(paths):
        try:
            status = (folder / path).stat()
        except OSError as error:
            found.skipped.append(Skipped(path, f"It cannot be read ({error.strerror})."))
            found.unreachable.append(path)
            continue
        too_large = names.TOO_LARGE if status.st_size > names.FILE_BYTES_LIMIT else None
        if reason := formats.UNSUPPORTED.get(names.suffix(path), too_large):
            found.skipped.append(Skipped(path, reason))
        else:
            found.files.append(Found(path, status.st_size, status.st_mtime_ns))
    return found


class _Walk:
    """Lists each folder once. Links wait until last, so that a folder keeps its own name."""

    def __init__(self, root: Path, within: Sequence[Path] | None) -> None:
        self.root = root
        self.roots = None if within is None else [os.path.realpath(path) for path in within]
        self.files: list[Found] = []
        self.skipped: list[Skipped] = []
        self.unreachable: list[str] = []
        self.seen: set[Path] = set()
        self.links: deque[tuple[Path, str]] = deque()

    def allows(self, real: Path) -> bool:
        return self.roots is None or any(real.is_relative_to(root) for root in self.roots)

    def run(self) -> None:
        self.list_folder(self.root, "")
        while self.links:
            real, path = self.links.popleft()
            try:
                self.enter(real, path)
            except OSError as error:
                self.unreached(path, error)

    def enter(self, real: Path, path: str) -> None:
        if real in self.seen:
            return
        if path.count("/") >= names.DEPTH_LIMIT:
            self.skip(path, names.TOO_DEEP)
        elif self.can_store(path):
            self.list_folder(real, f"{path}/")

    def list_folder(self, real: Path, prefix: str) -> None:
        self.seen.add(real)
        with os.scandir(real) as listing:
            entries = sorted(listing, key=lambda entry: entry.name)
        for entry in entries:
            if not names.is_junk(entry.name):
                try:
                    self.visit(entry, real, prefix + entry.name)
                except OSError as error:
                    self.unreached(prefix + entry.name, error)

    def visit(self, entry: os.DirEntry[str], parent: Path, path: str) -> None:
        target = Path(os.path.realpath(entry)) if entry.is_symlink() else None
        if target and not self.allows(target):
            self.skip(path, "The link leads outside the folders that this server offers.")
            return
        status = entry.stat()
        if not stat.S_ISDIR(status.st_mode):
            self.add_file(entry, status, path)
        elif target is None:
            self.enter(parent / entry.name, path)
        # A link to a folder above is a loop, and would bring in all of that folder's neighbours.
        elif not (parent.is_relative_to(target) or self.root.is_relative_to(target)):
            self.links.append((target, path))

    def add_file(self, entry: os.DirEntry[str], status: os.stat_result, path: str) -> None:
        suffix = names.suffix(entry.name)
        if not stat.S_ISREG(status.st_mode):
            if suffix in formats.PICTURE_SUFFIXES:
                self.skip(path, "This is a pipe, socket or device, not a file.")
        elif suffix in formats.UNSUPPORTED:
            self.skip(path, formats.UNSUPPORTED[suffix])
        elif suffix in formats.PICTURE_SUFFIXES or _starts_like_picture(Path(entry)):
            if status.st_size > names.FILE_BYTES_LIMIT:
                self.skip(path, names.TOO_LARGE)
            elif self.can_store(path):
                self.files.append(Found(path, status.st_size, status.st_mtime_ns))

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


def _starts_like_picture(path: Path) -> bool:
    with path.open("rb", buffering=0) as file:
        return formats.starts_like_picture(file.read(formats.HEAD_BYTES))
