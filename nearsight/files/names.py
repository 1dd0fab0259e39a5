"""Rules for file names that folders, archives and uploads share."""

import os
import re

from nearsight.errors import NearsightError

DEPTH_LIMIT = 64
FILE_BYTES_LIMIT = 2 * 10**9  # A 200-megapixel, 16-bit TIFF takes 1.2 GB.
TOO_DEEP = f"Folders are nested more than {DEPTH_LIMIT} deep."
TOO_LARGE = f"The file is larger than {FILE_BYTES_LIMIT // 10**9} GB."

_JUNK = frozenset(
    {
        *("__macosx", "thumbs.db", "ehthumbs.db", "desktop.ini", "icon\r"),
        *("$recycle.bin", "system volume information", "lost+found", "@eadir", "#recycle"),
    }
)
_UNWRITABLE = re.compile(
    r"[\x00-\x1f\x7f\ud800-\udfff]" + (r'|[<>:"|?*]|[. ]$' if os.name == "nt" else "")
)


def is_junk(name: str) -> bool:
    """Whether a file or folder is hidden, or is an operating system's own bookkeeping."""
    # "...and more.jpg" is somebody's title, not a hidden file.
    return (name.startswith(".") and not name.startswith("..")) or name.lower() in _JUNK


def suffix(name: str) -> str:
    """A name's extension in lower case, with its dot."""
    return name[name.rfind(".") :].lower() if "." in name else ""


def printable(name: str) -> str:
    """Escape what is not valid UTF-8, which neither the catalogue nor JSON can hold."""
    return name.encode(errors="backslashreplace").decode()


def split_path(path: str) -> list[str]:
    """The folders and the name in a path from any system, without its root or drive."""
    parts = re.sub(r"^[A-Za-z]:/", "", path.replace("\\", "/")).split("/")
    return [part for part in parts if part not in ("", ".")]


def contained_path(path: str) -> list[str]:
    """Split a path from elsewhere into parts that stay inside the folder they are joined to."""
    parts = split_path(path)
    if not parts:
        raise NearsightError("The file has no name.")
    if ".." in parts:
        raise NearsightError("The path leads out of its folder.")
    if len(parts) - 1 > DEPTH_LIMIT:
        raise NearsightError(TOO_DEEP)
    return [_UNWRITABLE.sub("_", part) for part in parts]
