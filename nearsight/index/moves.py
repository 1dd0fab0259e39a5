"""Recognise renamed and moved files by their content."""

import posixpath
from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Iterable

from nearsight.index_store.images import SeenFile

# Among copies of one picture, the likeliest pairs are made first.
_CLUES: list[Callable[[SeenFile], Hashable]] = [
    lambda it: tuple(it.file.split("/")[-2:]),
    lambda it: (it.source, posixpath.dirname(it.file)),
    lambda it: posixpath.basename(it.file),
    lambda it: None,
]


def pair(left: Iterable[SeenFile], arrived: Iterable[SeenFile]) -> list[tuple[SeenFile, SeenFile]]:
    """Pair files that have changed or gone with the files that now stand for them.

    An image chooses before a removed copy of it, so that no picture is lost to its duplicate.
    """
    olds, news = {it.origin: it for it in left}, {it.origin: it for it in arrived}
    pairs = []

    def match(clue: Callable[[SeenFile], Hashable], removed: bool) -> None:
        waiting: dict[Hashable, deque[SeenFile]] = defaultdict(deque)
        for old in olds.values():
            if old.removed == removed:
                waiting[old.digest, clue(old)].append(old)
        for new in list(news.values()):
            if copies := waiting.get((new.digest, clue(new))):
                pairs.append((olds.pop(copies.popleft().origin), news.pop(new.origin)))

    for removed in (False, True):
        match(lambda it: it.origin, removed)
    for removed in (False, True):
        for clue in _CLUES:
            match(clue, removed)
    # A removed file that was edited where it lies stays removed.
    return pairs + [(old, news[at]) for at, old in olds.items() if old.removed and at in news]
