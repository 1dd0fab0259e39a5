"""A file's bytes, and the digest by which a picture is known."""

import hashlib
from pathlib import Path

from nearsight.errors import NearsightError
from nearsight.files import names


def digest_of(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:32]


def read_file(file: Path) -> bytes:
    try:
        if not (file := names.on_disk(file)).is_file():
            raise NearsightError("The file is missing.")
        return file.read_bytes()
    except OSError as error:
        raise NearsightError(f"The file cannot be read ({error.strerror}).") from error
