"""The files in a ZIP or tar archive, in one form."""

import bz2
import gzip
import io
import lzma
import stat
import struct
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import IO, Any

import chardet

DAMAGE = (
    *(zipfile.BadZipFile, tarfile.TarError, zlib.error, lzma.LZMAError, gzip.BadGzipFile),
    *(EOFError, RuntimeError, ValueError, OverflowError, LookupError),
)
_ENCRYPTED, _UTF8_NAME, _UNICODE_PATH = 0x1, 0x800, 0x7075
_COMPRESSED: dict[bytes, Callable[[IO[bytes]], Any]] = {
    b"\x1f\x8b": gzip.open,
    b"BZh": bz2.open,
    b"\xfd7zXZ": lzma.open,
}
_LONGEST_READ = 1 << 24
_NO_FILE = "Links, pipes and devices in an archive are not unpacked."


@dataclass(frozen=True)
class Entry:
    """A file, which `open` gives unless there is an `obstacle`, or it is the `same_as` another."""

    name: str
    size: int
    open: Callable[[], Any]
    obstacle: str | None = None
    same_as: str | None = None


def list_entries(file: IO[bytes], check: Callable[[int, int], None]) -> list[Entry]:
    """An archive's files, which are quickest to open in this order.

    `check` is told the number of entries and their unpacked bytes so far, and may raise.
    """
    file.seek(0)
    head = file.read(tarfile.BLOCKSIZE)
    file.seek(0)
    if head[257:262] == b"ustar":
        return list(_of_tar(file, check))
    for signature, decompress in _COMPRESSED.items():
        if head.startswith(signature):
            return list(_of_tar(decompress(file), check))
    is_zip = head.startswith(b"PK") or zipfile.is_zipfile(file)
    return list(_of_zip(file, check) if is_zip else _of_tar(file, check))


def _of_zip(file: IO[bytes], check: Callable[[int, int], None]) -> Iterator[Entry]:
    archive = zipfile.ZipFile(file)
    # The declared sizes can be trusted, because zipfile stops reading at them.
    check(len(archive.infolist()), sum(it.file_size for it in archive.infolist()))
    for member in archive.infolist():
        if not (name := _zip_name(member)).endswith(("/", "\\")):
            yield Entry(
                name, member.file_size, partial(archive.open, member), _zip_obstacle(member)
            )


def _zip_name(member: zipfile.ZipInfo) -> str:
    if member.flag_bits & _UTF8_NAME:
        return member.filename
    raw, at = member.orig_filename.encode("cp437"), 0
    while at + 4 <= len(member.extra):
        kind, length = struct.unpack_from("<HH", member.extra, at)
        field, at = member.extra[at + 4 : at + 4 + length], at + 4 + length
        # The checksum fails if a program that did not know the field has renamed the entry.
        if (
            kind == _UNICODE_PATH
            and field[5:]
            and field[:5] == struct.pack("<BI", 1, zlib.crc32(raw))
        ):
            return field[5:].decode(errors="surrogateescape")
    if raw.isascii():
        return member.filename
    # Unmarked names are in the DOS code page from Windows, but in UTF-8 from macOS.
    encoding = chardet.detect(raw, include_encodings=["utf-8", "cp437"])["encoding"]
    return raw.decode(encoding or "cp437", errors="replace")


def _zip_obstacle(member: zipfile.ZipInfo) -> str | None:
    if stat.S_ISLNK(member.external_attr >> 16):
        return _NO_FILE
    if member.flag_bits & _ENCRYPTED:
        return "The file is protected by a password; zip it again without one."
    # zipfile bounds the memory that it uses for these two methods only.
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        return "The compression method is not supported; zip it again with Deflate."
    return None


def _of_tar(file: IO[bytes], check: Callable[[int, int], None]) -> Iterator[Entry]:
    file.seek(0)
    stream: Any = _TarStream(file)
    archive, size = tarfile.TarFile(fileobj=stream, encoding="utf-8"), 0
    for count, member in enumerate(archive, start=1):
        if member.size < 0:
            raise tarfile.ReadError("An entry's size is negative.")
        size += member.size
        check(count, max(size, file.tell()))  # Before passing over the data, which unpacks it.
        if not member.isdir():
            obstacle = None if member.isfile() or member.islnk() else _NO_FILE
            same_as = member.linkname if member.islnk() else None
            yield Entry(
                member.name, member.size, partial(archive.extractfile, member), obstacle, same_as
            )
    # tarfile takes a damaged or missing header for the end, which is marked by a block of zeros.
    if stream.last != bytes(tarfile.BLOCKSIZE):
        raise tarfile.ReadError("The archive does not end as it should.")
    file.read(_LONGEST_READ)  # A compressed stream's checksum comes after the padding.


class _TarStream(io.RawIOBase):
    """Keeps the `last` read, and refuses a huge one: tarfile loads a header of any size."""

    def __init__(self, file: IO[bytes]) -> None:
        self.file, self.last = file, b""

    def read(self, size: int = -1) -> bytes:
        if not 0 <= size <= _LONGEST_READ:
            raise tarfile.ReadError("A header is too long.")
        self.last = self.file.read(size)
        return self.last

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        return self.file.seek(offset, whence)

    def tell(self) -> int:
        return self.file.tell()

    def seekable(self) -> bool:
        return True
