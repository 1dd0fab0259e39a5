"""The files that indexing left out, and the rows of labels files that were not used."""

from collections.abc import Collection, Iterable, Mapping

from nearsight.index_store.collections import Session

Problem = tuple[str, str]  # A path and a reason.


def skipped(session: Session) -> list[Problem]:
    sql = "SELECT DISTINCT path, reason FROM skipped WHERE collection = $me ORDER BY ALL"
    return session.run(sql).fetchall()


def replace_skipped(
    session: Session,
    whole: Collection[int],
    seen: Iterable[tuple[int, str]],
    found: Iterable[tuple[int, str, str]],
) -> None:
    """Replace the entries of `whole` sources, and of (source, path) pairs that were `seen` again.

    `found` has a source, a path and a reason for each new entry.
    """
    entries = [{"source": at, "path": path, "reason": reason} for at, path, reason in found]
    again = [*seen, *((it["source"], it["path"]) for it in entries)]
    sql = """DELETE FROM skipped WHERE collection = $me AND (source IN $whole OR
             (source, path) IN (SELECT unnest($sources::INTEGER[]), unnest($paths::VARCHAR[])))"""
    sources, paths = [at for at, _ in again], [path for _, path in again]
    session.run(sql, whole=list(whole), sources=sources, paths=paths)
    session.insert("skipped", entries)


def of_labels(session: Session) -> list[Problem]:
    sql = """SELECT path, reason FROM label_problems WHERE collection = $me
             AND (try_cast(sheet AS BIGINT) IS NULL
                  OR try_cast(sheet AS BIGINT) IN (SELECT id FROM files WHERE gone))
             ORDER BY rowid"""
    return list(dict.fromkeys(session.run(sql).fetchall()))


def replace_of_labels(
    session: Session, sheet: str, labelled: Iterable[str], found: Iterable[Problem]
) -> None:
    """Replace the entries of the labels file named `sheet`, and of paths that are now labelled."""
    entries = [{"sheet": sheet, "path": path, "reason": reason} for path, reason in found]
    sql = """DELETE FROM label_problems
             WHERE collection = $me AND (sheet = $sheet OR path IN (SELECT unnest($paths)))"""
    session.run(sql, sheet=sheet, paths=list(labelled))
    session.insert("label_problems", entries)


def add_of_waiting(session: Session, found: Mapping[int, Problem]) -> None:
    """List waiting labels, by their rows' ids, until they return or the path is labelled."""
    entries = [{"sheet": str(row), "path": at, "reason": why} for row, (at, why) in found.items()]
    session.insert("label_problems", entries)


def clear(session: Session) -> None:
    for table in ("skipped", "label_problems"):
        session.run(f"DELETE FROM {table} WHERE collection = $me")
