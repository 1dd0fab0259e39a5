"""Turn whatever a user hands to `upload` into names and bytes."""

import io
import os
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from nearsight.errors import NearsightError
from nearsight.files import names
from nearsight.files.content import read_file
from nearsight.files.pictures import ImageSource, content_of, read_picture

Upload = ImageSource | tuple[str, ImageSource]
Uploads = Upload | Iterable[Upload] | Mapping[str, ImageSource]

_UNNAMED = "picture.png"


def named_files(files: Uploads) -> Iterator[tuple[str, bytes]]:
    """One file or several, each of which may come with its name."""
    if isinstance(files, Mapping):
        return map(_named, files.items())
    one = isinstance(files, str | bytes | bytearray | np.ndarray) or hasattr(files, "read")
    if one or _is_pair(files) or not isinstance(files, Iterable):
        return map(_named, [files])
    return map(_named, files)


def _is_pair(given: object) -> bool:
    """Two paths are two files, unless they are one of several."""
    return (
        isinstance(given, tuple)
        and len(given) == 2
        and isinstance(given[0], str)
        and not isinstance(given[1], str | os.PathLike)
    )


def _named(given: Any) -> tuple[str, bytes]:
    if not isinstance(given, tuple | list):
        own = [given, *(getattr(given, it, None) for it in ("path", "name", "filename"))]
        name = next((Path(it).name for it in own if isinstance(it, str | os.PathLike)), "")
        return name or _UNNAMED, _content(given)
    if len(given) != 2 or not isinstance(given[0], str | os.PathLike):
        raise NearsightError("An upload is a picture, or a pair of a name and a picture.")
    name, source = given
    return name if isinstance(name, str) else Path(name).as_posix(), _content(source)


def _content(source: object) -> bytes:
    """Pixels that are in memory become a PNG file."""
    if isinstance(source, str | os.PathLike):
        try:
            return read_file(Path(source))
        except NearsightError as error:
            shown = names.printable(os.fsdecode(source))
            raise NearsightError(f"{shown}: {error} For a folder, use `index`.") from error
    if isinstance(source, Image.Image | np.ndarray):
        whole = read_picture(source, max_pixels=2**62)
        Image.fromarray(whole.rgb).save(file := io.BytesIO(), "PNG")
        return file.getvalue()
    return content_of(source)
