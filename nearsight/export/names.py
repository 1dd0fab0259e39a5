"""Names for exported files, which work on any system and replace no other."""

import unicodedata
from pathlib import PurePosixPath

from nearsight.files import names

_LONGEST_STEM, _LONGEST_SUFFIX = 200, 10  # A name has room for 255 bytes.


def _portable(part: str) -> str:
    name = PurePosixPath(names.portable(unicodedata.normalize("NFC", part)))
    suffix = name.suffix[:_LONGEST_SUFFIX]
    stem = name.stem.encode()[:_LONGEST_STEM].decode(errors="ignore")
    return names.portable(stem + suffix)  # Cutting may have left a space at the end.


class FreeNames:
    """Gives out relative paths. One that is taken gets a number."""

    def __init__(self, *files: str) -> None:
        self._is_folder = dict.fromkeys(files, False)
        self._last: dict[tuple[str, bool], int] = {}  # Or many namesakes would take quadratic time.

    def take(self, name: str) -> str:
        path, parts = PurePosixPath(), [it for it in name.split("/") if it]
        for depth, part in enumerate(map(_portable, parts), start=1):
            path = self._free(path / part, is_folder=depth < len(parts))
        return str(path)

    def _free(self, wanted: PurePosixPath, is_folder: bool) -> PurePosixPath:
        asked = str(wanted).casefold(), is_folder
        while True:
            number = self._last.setdefault(asked, 1)
            path = wanted.with_stem(f"{wanted.stem} ({number})") if number > 1 else wanted
            if (key := str(path).casefold()) not in self._is_folder:
                self._is_folder[key] = is_folder
                return path
            if is_folder and self._is_folder[key]:
                return path
            self._last[asked] += 1
