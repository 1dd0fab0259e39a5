"""Download one file from the Hugging Face hub, going on from where an earlier attempt stopped.

The hub's own `hf_hub_download` starts again after each interruption, and cannot be cancelled.
"""

import errno
import hashlib
import shutil
from collections.abc import Callable, Generator
from contextlib import closing, suppress
from http import HTTPStatus
from pathlib import Path
from typing import BinaryIO, NamedTuple

from filelock import FileLock, Timeout

from nearsight.errors import NearsightError

_WAITING_SECONDS = 0.5  # Between reports on a download that another process is making.
_REPORT_BYTES = 1 << 18
_ELSEWHERE = "or set NEARSIGHT_MODEL to a folder that holds the model"


class Published(NamedTuple):
    """A file as it is on the hub."""

    name: str
    size: int
    sha256: str


def in_words(size: int) -> str:
    """A number of bytes, as "88 MB" or "1.5 GB"."""
    return f"{size / 1e9:.1f} GB" if size >= 999.5e6 else f"{max(size / 1e6, 1):.0f} MB"


def _size(file: Path) -> int:
    with suppress(OSError):
        return file.stat().st_size
    return 0


def _unfinished(target: Path) -> Path:
    return target.with_name(f"{target.name}.incomplete")


def lacking(file: Published, target: Path) -> int:
    """The bytes that are still to come. It is at least 1 until the file is whole and checked."""
    return 0 if _size(target) == file.size else max(file.size - _size(_unfinished(target)), 1)


def download(url: str, file: Published, target: Path, report: Callable[[], object]) -> None:
    """Put the file at `target`. `report` is called often, and may raise to stop the download."""
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        lock = FileLock(target.with_name(f"{target.name}.lock"))
        while lacking(file, target):
            report()
            with suppress(Timeout), lock.acquire(_WAITING_SECONDS):
                if lacking(file, target):
                    _finish(url, file, target, report)
                    report()
    except OSError as error:
        cause = "the disk is full" if error.errno == errno.ENOSPC else error.strerror
        raise NearsightError(
            f"The model cannot be saved in {target.parent}: {cause}. It needs "
            f"{in_words(lacking(file, target))} more. Make room and try again, or set HF_HOME "
            "to another folder."
        ) from error


def _finish(url: str, file: Published, target: Path, report: Callable[[], object]) -> None:
    unfinished = _unfinished(target)
    if shutil.disk_usage(target.parent).free < lacking(file, target):
        raise OSError(errno.ENOSPC, "")
    with unfinished.open("a+b") as kept:
        if kept.tell() < file.size:
            with closing(_pieces(url, file, kept)) as pieces:
                for piece in pieces:
                    kept.write(piece)
                    if kept.tell() % _REPORT_BYTES < len(piece):
                        report()
        kept.seek(0)
        is_right = hashlib.file_digest(kept, "sha256").hexdigest() == file.sha256
    if not is_right:
        unfinished.unlink()
        raise NearsightError(
            f"What came from {url} is not the published model, so it was deleted. A proxy or a "
            f"network's sign-in page may be in the way. Try again, {_ELSEWHERE}."
        )
    unfinished.replace(target)


def _pieces(url: str, file: Published, kept: BinaryIO) -> Generator[bytes]:
    """What follows that which is `kept`."""
    from huggingface_hub import constants, get_session
    from huggingface_hub.utils import build_hf_headers

    start = kept.tell()
    # The client's own user agent would tell the hub what else is installed here.
    headers = {"user-agent": "nearsight", "accept-encoding": "identity", "range": f"bytes={start}-"}
    try:
        with get_session().stream(
            "GET",
            url,
            headers=build_hf_headers(headers=headers),
            timeout=constants.HF_HUB_DOWNLOAD_TIMEOUT,
            follow_redirects=True,
        ) as response:
            response.raise_for_status()
            if response.status_code != HTTPStatus.PARTIAL_CONTENT:
                if int(response.headers.get("content-length", file.size)) != file.size:
                    raise ValueError("something else answered, such as a network's sign-in page")
                start = kept.seek(kept.truncate(0))
            for piece in response.iter_bytes():
                yield piece
                if kept.tell() > file.size:
                    return
            if kept.tell() < file.size:
                raise ValueError("the connection was closed")
    except Exception as error:  # Its errors share no type, and vary with its HTTP client.
        cause = str(error).partition("\n")[0] or type(error).__name__
        if kept.tell() > start:
            raise NearsightError(
                f"The model's download was cut off after {in_words(kept.tell())} of "
                f"{in_words(file.size)}. Try again, and it goes on from there. ({cause})"
            ) from error
        raise NearsightError(
            f"The model cannot be downloaded from {url}. Connect to the internet and try again, "
            f"{_ELSEWHERE}. ({cause})"
        ) from error
