"""The patterns of files that a collection's scans leave out."""

from collections.abc import Iterable

from nearsight.index_store.collections import Session


def patterns(session: Session) -> list[str]:
    sql = "SELECT pattern FROM exclusions WHERE collection = $me ORDER BY pattern"
    return [pattern for (pattern,) in session.run(sql).fetchall()]


def set_patterns(session: Session, chosen: Iterable[str]) -> None:
    session.run("DELETE FROM exclusions WHERE collection = $me")
    session.insert("exclusions", [{"pattern": pattern} for pattern in set(chosen)])
