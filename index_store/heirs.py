"""Files that have left their places, and the images that may stand for them.

An image can inherit only from a row of its own turn or an earlier one, save that the label of a
file which has only just gone may pass to any copy.
"""

from nearsight.index_store.collections import Session
from nearsight.index_store.images import SEEN_GONE, UPLOADS, FileRow, dropped, rows

_IMAGES = "(FROM images WHERE collection = $me)"
# A removed upload is in the trash, and is nobody's to inherit.
_WAITING = f"(FROM files WHERE collection = $me AND gone AND NOT (removed AND source = {UPLOADS}))"
_UNSEEN = f"changed IS DISTINCT FROM {SEEN_GONE}"
_HAS_FIELDS = "id IN (SELECT id FROM fields WHERE collection = $me)"
_CONTENT = "old.digest = new.digest"
_PLACE = "old.source = new.source AND old.file = new.file"
_PATH = "old.digest = '' AND old.path = new.path"


def _sides(
    session: Session, olds: str, join: str, **values: object
) -> tuple[list[FileRow], list[FileRow]]:
    """The rows among `olds` and among the images that have a partner in the other."""
    sides = {"old": f"{olds} AS old", "new": f"{_IMAGES} AS new"}
    old, new = (
        rows(session, f"id IN (SELECT id FROM {sides[a]} SEMI JOIN {sides[b]} ON {join})", **values)
        for a, b in (("old", "new"), ("new", "old"))
    )
    return old, new


def any_waiting(session: Session) -> bool:
    return session.count(f"FROM {_WAITING}") > 0


def by_content(session: Session) -> tuple[list[FileRow], list[FileRow]]:
    """Rows whose file is gone, and the images that have their content."""
    return _sides(session, _WAITING, f"{_CONTENT} AND new.turn >= old.turn")


def just_orphaned(session: Session) -> tuple[list[FileRow], list[FileRow]]:
    """Rows with a label or fields whose file has only just gone, and all its copies."""
    test = f"{_UNSEEN} AND (label IS NOT NULL OR {_HAS_FIELDS}) AND NOT removed AND trash IS NULL"
    return _sides(session, f"(FROM {_WAITING} WHERE {test})", _CONTENT)


def mark_seen(session: Session) -> None:
    """From now on, what is gone hands on by content alone. Dropped sources are spared."""
    sql = f"""UPDATE files SET changed = {SEEN_GONE} WHERE collection = $me AND gone AND {_UNSEEN}
              AND digest != '' AND source NOT IN $dropped"""
    session.run(sql, dropped=list(dropped(session)))


def by_place(session: Session) -> list[tuple[FileRow, FileRow]]:
    """Rows whose file is gone, each with the other content that has since taken its place."""
    later = f"new.turn >= old.turn + (NOT old.removed)::INTEGER AND NOT {_CONTENT}"
    olds, news = _sides(session, _WAITING, f"{_PLACE} AND {later}")
    at_place = {it.origin: it for it in news}
    pairs = {it.id: (it, at_place[it.origin]) for it in olds}
    olds, news = _sides(session, _WAITING, f"{_PATH} AND {later}")
    at_path = {it.path: it for it in news}
    return list(({it.id: (it, at_path[it.path]) for it in olds} | pairs).values())


def copied_from(
    session: Session, source: int, to: list[int]
) -> tuple[list[FileRow], list[FileRow]]:
    """A source's files whose content other sources got later, and the images that have it."""
    olds = "(FROM files WHERE collection = $me AND source = $source AND NOT gone)"
    join = f"{_CONTENT} AND new.turn > old.turn AND new.source IN $to"
    return _sides(session, olds, join, source=source, to=to)


def namesakes(session: Session, source: int, other: int) -> list[tuple[FileRow, FileRow]]:
    """A source's files, each with the later, other content that has its name in `other`."""
    olds = "(FROM files WHERE collection = $me AND source = $source AND NOT gone)"
    join = f"old.file = new.file AND new.source = $other AND new.turn > old.turn AND NOT {_CONTENT}"
    left, news = _sides(session, olds, join, source=source, other=other)
    return list(zip(left, news, strict=True))


def copied_in(session: Session, turn: int) -> tuple[list[FileRow], list[FileRow]]:
    """Files in folders whose content came again in this turn, and the images that brought it."""
    olds = f"""(FROM files WHERE collection = $me
                AND NOT gone AND turn < $turn AND source != {UPLOADS})"""
    join = f"{_CONTENT} AND new.turn = $turn AND new.source != {UPLOADS}"
    return _sides(session, olds, join, turn=turn)


def forget_spent(session: Session) -> None:
    """Drop the rows whose file is gone and that have nothing to hand on.

    The row of a copy that was kept stays, so that a removed one cannot claim its file.
    """
    session.run(
        f"""DELETE FROM files WHERE collection = $me AND gone AND NOT removed
           AND label IS NULL AND trash IS NULL AND NOT {_HAS_FIELDS}
           AND id NOT IN (SELECT id FROM overwritten WHERE collection = $me)
           AND digest NOT IN (SELECT digest FROM files WHERE collection = $me AND removed)"""
    )
