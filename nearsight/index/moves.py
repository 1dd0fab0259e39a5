"""Recognise renamed and moved files by their content."""

import posixpath
from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Iterable

from nearsight.index_store.images import FileRow

Pair = tuple[FileRow, FileRow]

# Among copies of one picture, the likeliest pairs are made first.
_CLUES: list[Callable[[FileRow], Hashable]] = [
    lambda it: tuple(it.file.split("/")[-2:]),
    lambda it: (it.source, posixpath.dirname(it.file)),
    lambda it: posixpath.basename(it.file),
    lambda it: None,
]


def pair(
    left: Iterable[FileRow],
    arrived: Iterable[FileRow],
    fits: Callable[[FileRow, FileRow], bool] = lambda old, new: True,
) -> list[Pair]:
    """Pair files that have changed or gone with files that have their content, if that `fits`.

    An image chooses before a removed copy of it, so that no picture is lost to its duplicate.
    """
    olds, news = {it.id: it for it in left}, {it.origin: it for it in arrived}
    pairs = []

    def match(clue: Callable[[FileRow], Hashable], removed: bool) -> None:
        waiting: dict[Hashable, deque[FileRow]] = defaultdict(deque)
        for old in olds.values():
            if old.removed == removed:
                waiting[old.digest, clue(old)].append(old)
        for new in list(news.values()) if waiting else ():
            copies = waiting.get((new.digest, clue(new)), deque())
            if found := next((old for old in copies if fits(old, new)), None):
                copies.remove(found)
                pairs.append((olds.pop(found.id), news.pop(new.origin)))

    for removed in (False, True):
        match(lambda it: it.origin, removed)
    for removed in (False, True):
        for clue in _CLUES:
            match(clue, removed)
    return pairs
