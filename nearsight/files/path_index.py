"""Find the images that a typed path may mean, in time that does not grow with their number."""

import posixpath
import sys
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import cache, cached_property

from nearsight.files import formats, names

PathParts = tuple[str, ...]


class PathIndex:
    """`place` gives the longest path that is known for an image."""

    def __init__(self, paths: Iterable[str], place: Callable[[str], str] | None) -> None:
        self.keys = {path: key_of(path) for path in paths}
        self.place = cache(lambda path: key_of(place(path))) if place else self.keys.__getitem__
        self._whole: dict[PathParts, list[str]] = defaultdict(list)
        for path, key in self.keys.items():
            self._whole[key].append(path)
        self._by_tail = _Tails(self.keys, self.keys.__getitem__)
        self._by_spelling = _Tails(self.keys, _parts)
        self._by_place = _Tails(self.keys, self.place)

    def matches(self, typed: str) -> list[str]:
        """Those with this path, or else that end with it, or else that it ends with."""
        if typed in self.keys:
            return [typed]
        if (key := key_of(typed)) not in self._whole:
            if images := self._by_tail.find(key):
                return (images[1:2] and self._by_spelling.find(_parts(typed))) or images
            if len(images := self._by_place.find(key)) == 1:
                return images
        for start in range(max(len(key) - names.DEPTH_LIMIT - 2, 0), len(key)):
            if images := self._whole.get(key[start:], []):
                spelt = (it for it in images if _parts(it) == _parts(typed)[start:])
                return (images[1:] and list(spelt)) or images
        return self._by_place.find(key)

    def matches_stem(self, typed: str) -> list[str]:
        """Those that it means but for their extensions, which catalogues often leave out."""
        return list({it: None for suffix in self._suffixes for it in self.matches(typed + suffix)})

    @cached_property
    def _suffixes(self) -> list[str]:
        return sorted(set(map(names.suffix, self.keys)) & formats.PICTURE_SUFFIXES)


class _Tails:
    """Paths by the last of their parts, for each number of parts that is asked for."""

    def __init__(self, paths: Iterable[str], parts: Callable[[str], PathParts]) -> None:
        self._paths, self._parts = paths, parts
        self._by_length: dict[int, dict[PathParts, list[str]]] = {}

    def find(self, tail: PathParts) -> list[str]:
        if not 0 < (length := len(tail)) <= 2 * names.DEPTH_LIMIT:
            return []
        if length not in self._by_length:
            tails = self._by_length.setdefault(length, defaultdict(list))
            for path in self._paths:
                if len(parts := self._parts(path)) >= length:
                    tails[parts[-length:]].append(path)
        return self._by_length[length].get(tail, [])


def key_of(path: str) -> PathParts:
    """A path's parts, without what tells two names apart only to a machine: case and spacing."""
    return tuple([sys.intern(part.strip()) for part in _parts(" ".join(path.casefold().split()))])


def _parts(path: str) -> PathParts:
    # macOS stores accents decomposed, and keyboards type them composed.
    path = unicodedata.normalize("NFC", path)
    if ".." in path:
        path = posixpath.normpath(path.replace("\\", "/"))
    return tuple([part for part in names.split_path(path) if part not in ("..", "~")])
