"""Names for exported files, which work on any system and replace no other."""

import re
import unicodedata
from pathlib import PurePosixPath

from nearsight.files import names

_LONGEST_STEM, _LONGEST_SUFFIX = 200, 10  # A name has room for 255 bytes.


def _portable(part: str) -> str:
    shown = re.sub(r"^\.", "_", unicodedata.normalize("NFC", part))  # A dot would hide it.
    name = PurePosixPath(names.portable(shown))
    suffix = name.suffix[:_LONGEST_SUFFIX]
    stem = name.stem.encode()[:_LONGEST_STEM].decode(errors="ignore")
    return names.portable(stem + suffix)  # Cutting may have left a space at the end.


class FreeNames:
    """Gives out relative paths. One that is taken gets a number, as does another folder's."""

    def __init__(self, *files: str) -> None:
        self._taken = set(files)
        self._folders: dict[tuple[PurePosixPath, str], PurePosixPath] = {}
        self._last: dict[str, int] = {}  # Or many namesakes would take quadratic time.

    def take(self, name: str) -> str:
        path, (*folders, file) = PurePosixPath(), filter(None, name.split("/"))
        for part in folders:
            if (path, part) not in self._folders:
                self._folders[path, part] = self._free(path / _portable(part))
            path = self._folders[path, part]
        return str(self._free(path / _portable(file)))

    def _free(self, wanted: PurePosixPath) -> PurePosixPath:
        asked = str(wanted).casefold()
        while True:
            number = self._last[asked] = self._last.get(asked, 0) + 1
            path = wanted.with_stem(f"{wanted.stem} ({number})") if number > 1 else wanted
            if (key := str(path).casefold()) not in self._taken:
                self._taken.add(key)
                return path
