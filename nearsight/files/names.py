"""Rules for file names that folders, archives, uploads and exports share."""

import os
import re
import sys
import unicodedata
from collections.abc import Sequence
from contextlib import suppress
from itertools import pairwise
from pathlib import Path
from urllib.parse import unquote

from nearsight.errors import NearsightError
from nearsight.files.other_programs import why_passed_over

DEPTH_LIMIT = 64
FILE_BYTES_LIMIT = 2 * 10**9  # A 200-megapixel, 16-bit TIFF takes 1.2 GB.
TOO_DEEP = f"Folders are nested more than {DEPTH_LIMIT} deep."
TOO_LARGE = f"The file is larger than {FILE_BYTES_LIMIT // 10**9} GB."

_BOOKKEEPING = frozenset(
    {
        *("__macosx", "thumbs.db", "ehthumbs.db", "desktop.ini", "icon\r"),
        *("system volume information", "lost+found", "@eadir", "@__thumb"),
    }
)
_UNDECODED = re.compile(r"[\ud800-\udfff]")  # How Python holds a name's bytes that are not UTF-8.
_ESCAPED = re.compile(r"%[89A-F][0-9A-F]")
_DRIVE = re.compile(r"^[A-Za-z]:/")
_CONTROL = re.compile(r"[\x00-\x1f\x7f]")
_NOT_ON_WINDOWS = re.compile(r'[<>:"|?*\\]|[. ]$')
_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d) *(\.|$)", re.IGNORECASE)


def is_junk(name: str, parent: str = "") -> bool:
    """Whether a file or folder is hidden, or is a system's or another program's own."""
    # "...and more.jpg" is somebody's title, not a hidden file.
    hidden = name.startswith(".") and not name.startswith("..")
    return hidden or name.lower() in _BOOKKEEPING or why_passed_over(parent, name) is not None


def why_left_out(parts: Sequence[str]) -> str | None:
    """Why a scan would not reach the file at this path. It is empty if that needs no telling."""
    for parent, name in pairwise(["", *parts]):
        if is_junk(name, parent):
            return why_passed_over(parent, name) or ""
    return None


def suffix(name: str) -> str:
    """A name's extension in lower case, with its dot."""
    return name[name.rfind(".") :].lower() if "." in name else ""


def folded(name: str) -> str:
    """A name without the differences that people do not see or mean: case, and accents' form."""
    return unicodedata.normalize("NFC", name).casefold()


def printable(path: str) -> str:
    """Write the bytes of a path that are not UTF-8 as in a URL: `caf%E9.jpg`.

    Neither the catalogue nor JSON could hold them. `on_disk` leads back to the file.
    """
    if not _UNDECODED.search(path):
        return path
    parts = re.split(r"([/\\])", path)
    marked = "".join(it.replace("%", "%25") if _UNDECODED.search(it) else it for it in parts)
    return _UNDECODED.sub(lambda found: _escape(found[0]), marked)


def on_disk(path: Path) -> Path:
    """The file or folder that a typed or `printable` path means, or else that path.

    What exists as it is written comes first. Otherwise `~` is the home folder, and accents may be
    composed or decomposed: macOS stores the one, and keyboards type the other.
    """
    if os.path.lexists(path):
        return path
    path, found = Path(os.path.expanduser(path)), Path()  # noqa: PTH111
    if str(path).isascii() and not _ESCAPED.search(str(path)):
        return path
    for part in path.parts:
        spellings = [part, *(unicodedata.normalize(form, part) for form in ("NFC", "NFD"))]
        with suppress(UnicodeError):
            spellings.append(
                unquote(part, errors=sys.getfilesystemencodeerrors())
                if _ESCAPED.search(part)
                else part
            )
        # An escaped name never held a separator, so none may come out of it.
        usable = (it for it in spellings if it == part or Path(it).name == it)
        found /= next((it for it in usable if os.path.lexists(found / it)), part)
    return found


def portable(name: str) -> str:
    """One name, changed where Windows could not hold it."""
    name = _NOT_ON_WINDOWS.sub("_", _CONTROL.sub("_", name))
    return f"_{name}" if _DEVICE.match(name) else name


def split_path(path: str) -> list[str]:
    """The folders and the name in a path from any system, without its root or drive."""
    parts = _DRIVE.sub("", path.replace("\\", "/")).split("/")
    return [part for part in parts if part not in ("", ".")]


def contained_path(path: str) -> list[str]:
    """Split a path from elsewhere into parts that stay inside the folder they are joined to."""
    parts = split_path(printable(path))
    if not parts:
        raise NearsightError("The file has no name.")
    if ".." in parts:
        raise NearsightError("The path leads out of its folder.")
    if len(parts) - 1 > DEPTH_LIMIT:
        raise NearsightError(TOO_DEEP)
    return [portable(part) if os.name == "nt" else _CONTROL.sub("_", part) for part in parts]


def _escape(character: str) -> str:
    # Only Windows has the surrogates that stand for no single byte.
    errors = "surrogateescape" if "\udc80" <= character <= "\udcff" else "surrogatepass"
    return "".join(f"%{byte:02X}" for byte in character.encode(errors=errors))
