"""Patterns for the files and folders that a person wants left out."""

import fnmatch
import re
from collections.abc import Iterable
from pathlib import PurePosixPath

from nearsight.files import names


class Patterns:
    """Shell patterns, each for a name or for the end of a path. A `*` also spans folders.

    One that starts with `/` or `./` is for a whole path, and one that ends with `/` for folders.
    Letter case and the form of accents make no difference.

    >>> Patterns(["*.png", "2019/drafts"]).match("Work/2019/Drafts", is_folder=True)
    True
    """

    def __init__(self, patterns: Iterable[str]) -> None:
        globs = []
        for pattern in patterns:
            glob = names.folded(pattern).replace("\\", "/").removeprefix("**/")
            globs.append(glob[glob.index("/") :] if glob.startswith(("/", "./")) else f"*/{glob}")
        self._expressions = [re.compile(fnmatch.translate(glob)) for glob in globs]

    def __bool__(self) -> bool:
        return bool(self._expressions)

    def covers(self, path: str) -> bool:
        """Whether a pattern is for this file, or for a folder that it lies in."""
        folders = map(str, PurePosixPath(path).parents[:-1])
        return self.match(path) or any(self.match(it, is_folder=True) for it in folders)

    def match(self, path: str, *, is_folder: bool = False) -> bool:
        """Whether a pattern is for this relative path."""
        path = f"/{names.folded(path)}"
        forms = (path, f"{path}/") if is_folder else (path,)
        return any(it.match(form) for it in self._expressions for form in forms)
