"""A collection's distinct contents, and the state that their files are in now."""

import os
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import TypeVar

import numpy as np
from PIL import Image as Pillow

from nearsight.duplicates.notes import Notes
from nearsight.engine.arrays import Indices
from nearsight.engine.threads import THREADS, spread
from nearsight.errors import NearsightError
from nearsight.files.content import digest_of, read_file
from nearsight.files.pictures import read_picture
from nearsight.loading.snapshot import Image, Snapshot
from nearsight.progress import Progress, Reporter

Item = TypeVar("Item")
Value = TypeVar("Value")

_PREVIEW_PIXELS = 2_500_000  # An A4 page at 150 dpi, where small print can be read.
_BACKUP = re.compile(
    r"back.?ups?|snapshots?"
    r"|(?<![a-z])(bak|bkp|old|copy|copies|dupes?|duplicates?|trash|te?mp)(?![a-z])",
    re.IGNORECASE,
)
# What file managers and browsers add to the name of a second file.
_COPY = re.compile(
    r"\(\d+\)|conflict|копия|コピー|副本"
    r"|(?<![a-z])(copy|copie|copia|cópia|kopie|kopia|bak|backup)(?![a-z])",
    re.IGNORECASE,
)


class OutOfReach(Exception):
    """No file has this content now."""


@dataclass(frozen=True, order=True)
class Standing:
    """How well a name suits the file to keep. Lower is better."""

    away: bool
    is_link: bool
    under_link: bool
    in_backup: bool
    named_as_copy: bool
    length: int
    path: str


class Originals:
    """Contents are known by their place in order of digest, so no result depends on a name."""

    def __init__(
        self, snapshot: Snapshot, notes: Notes, progress: Reporter, among: Indices
    ) -> None:
        self.notes, self._snapshot, self._progress = notes, snapshot, progress
        digests = np.array(snapshot.column("digest", among), "S")
        order = np.argsort(digests, kind="stable")
        self.digests, self._starts, self.name_counts = np.unique(
            digests[order], return_index=True, return_counts=True
        )
        self._order = among[order]
        self.positions = self._order[self._starts]  # Of one image with each content.
        self._files: dict[int, list[tuple[Standing, Image]]] = {}

    def each(
        self, doing: str, work: Callable[[Item], Value], items: Sequence[Item], quick: bool = False
    ) -> list[Value]:
        """Work on all cores, reporting between batches, which are longer if the work is `quick`."""
        results, at_a_time = [], THREADS * (64 if quick else 4)
        for start in range(0, len(items), at_a_time):
            results += spread(work, items[start : start + at_a_time])
            self.report(doing, len(results), len(items))
        return results

    def report(self, doing: str, done: int, total: int) -> None:
        self.notes.save_if_due()
        self._progress(Progress(doing, done, total))

    def digest(self, content: int) -> str:
        return str(self.digests[content].decode())

    def names(self, content: int, most: int | None = None) -> list[Image]:
        start = self._starts[content]
        return self._snapshot.images(self._order[start : start + self.name_counts[content]][:most])

    def thumbnail(self, content: int) -> Pillow.Image:
        for most in 1, None:  # Any name gives the saved one. Failing that, each file is tried.
            for image in self.names(content, most):
                with suppress(NearsightError):
                    return Pillow.fromarray(read_picture(image.thumbnail(self._snapshot.store)).rgb)
        raise OutOfReach

    def preview(self, content: int) -> Pillow.Image:
        try:
            return Pillow.fromarray(read_picture(self.read(content), _PREVIEW_PIXELS).rgb)
        except NearsightError as error:
            raise OutOfReach from error

    def files(self, content: int) -> list[tuple[Standing, Image]]:
        """One name for each file that has this content or is away, the best first."""
        if content not in self._files:
            best: dict[object, tuple[Standing, Image]] = {}
            looked = filter(None, map(self._look_at, self.names(content)))
            for standing, identity, image in sorted(looked, key=lambda it: it[0]):
                best.setdefault(identity, (standing, image))
            self._files[content] = list(best.values())
        return self._files[content]

    def is_here(self, content: int) -> bool:
        return any(not standing.away for standing, _ in self.files(content))

    def best(self, content: int) -> tuple[Standing, Image]:
        """The name to keep, among those that exist."""
        if not self.is_here(content):
            raise OutOfReach
        return self.files(content)[0]

    def read(self, content: int) -> bytes:
        try:
            return self.best(content)[1].content()
        except NearsightError as error:
            raise OutOfReach from error

    def _look_at(self, image: Image) -> tuple[Standing, object, Image] | None:
        """A name's standing, and what tells its file from others. `None` if that has changed."""
        real = os.path.realpath(image.file)
        try:
            status = image.file.stat()
            # Every write changes the last of these, even if the others are then put back.
            state = status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns
            question = "unchanged", image.digest, *state
            if not self.notes.answer(
                question, lambda: digest_of(read_file(image.file)) == image.digest
            ):
                return None
            away, identity = False, (status.st_dev, status.st_ino) if status.st_ino else real
        except (OSError, NearsightError):
            away, identity = True, real
        path = PurePosixPath(image.path)
        standing = Standing(
            away,
            not away and image.file.is_symlink(),
            real != str(image.file),
            bool(_BACKUP.search(str(path.parent))),
            bool(_COPY.search(path.stem)),
            len(path.stem),
            image.path,
        )
        return standing, identity, image
