"""The images that a user points to, as they were when chosen."""

import os
from collections.abc import Iterable, Iterator
from pathlib import PurePath
from typing import NamedTuple, Protocol, runtime_checkable

from nearsight.errors import NearsightError
from nearsight.loading.snapshot import Image, Snapshot


@runtime_checkable
class HasImage(Protocol):
    """A search's hit."""

    @property
    def image(self) -> Image: ...


ImageName = str | os.PathLike[str] | Image | HasImage
ImageNames = ImageName | Iterable[ImageName]


class Choice(NamedTuple):
    path: str
    digest: str


def as_image(name: ImageName) -> Image | str:
    """An image, or else a path."""
    if isinstance(name, str | Image):
        return name
    if isinstance(name, os.PathLike):
        return PurePath(name).as_posix()
    if isinstance(name, HasImage) and isinstance(name.image, Image):
        return name.image
    raise NearsightError(f"An image is named by its path, an Image or a Hit, not by {name!r:.60}.")


def each(images: ImageNames) -> Iterator[Image | str]:
    """One image or several. A string is a path, and not its letters."""
    several = isinstance(images, Iterable) and not isinstance(images, str | bytes)
    return map(as_image, images if several else [images])  # type: ignore[arg-type]


def path_of(name: ImageName) -> str:
    return found.path if isinstance(found := as_image(name), Image) else found


def choose(snapshot: Snapshot, images: ImageNames) -> list[Choice]:
    """Distinct images of the collection. An `Image` must still have the content that it had."""
    given = list(each(images))
    at = snapshot.positions(list(map(path_of, given)))
    chosen = list(map(Choice, snapshot.column("path", at), snapshot.column("digest", at)))
    for image, now in zip(given, chosen, strict=True):
        if isinstance(image, Image) and image.digest != now.digest:
            raise changed_since(image.path)
    return list(dict.fromkeys(chosen))


def present(snapshot: Snapshot, images: ImageNames) -> list[Image]:
    """Those that the collection has, in order of path. An `Image` must have its content still."""
    given = list(each(images))
    found = zip(given, snapshot.find_all(list(map(path_of, given))), strict=True)
    asked = {at: image for image, at in found if at is not None}
    now = zip(sorted(asked), snapshot.images(sorted(asked)), strict=True)
    return [it for at, it in now if getattr(asked[at], "digest", it.digest) == it.digest]


def changed_since(path: str) -> NearsightError:
    return NearsightError(
        f'"{path}" is no longer the picture that was chosen, so nothing was done; choose again.'
    )


def counted(count: int) -> str:
    return f"{count:,} picture{'s' * (count != 1)}"
