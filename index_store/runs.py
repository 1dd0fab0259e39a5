"""Evaluation runs, kept a query at a time so that an interrupted one can go on."""

import time
from collections.abc import Sequence
from typing import NamedTuple

from nearsight.index_store.collections import Session


class RunRow(NamedTuple):
    run: str
    started: float
    plan: str
    done: int


class RankingRow(NamedTuple):
    setting: int
    query: str
    category: str
    ranks: list[int]
    nearest: list[str]
    seconds: float
    exact: bool


def listing(session: Session) -> list[RunRow]:
    """The collection's runs, newest first, each with its number of finished rankings."""
    found = session.run(
        """SELECT run, started, plan,
               (SELECT count(*) FROM rankings WHERE collection = $me AND rankings.run = runs.run)
           FROM runs WHERE collection = $me AND trash IS NULL ORDER BY started DESC"""
    )
    return [RunRow(*row) for row in found.fetchall()]


def _is_stored(session: Session, run: str) -> bool:
    return session.count("FROM runs WHERE collection = $me AND run = $run", run=run) > 0


def begin(session: Session, run: str, plan: str) -> None:
    """Record a run, unless it has begun before."""
    if not _is_stored(session, run):
        session.insert("runs", [{"run": run, "started": time.time(), "plan": plan}])


def add(session: Session, run: str, rows: Sequence[RankingRow]) -> None:
    """Store rankings. Two processes may work on one run, so those already there are left."""
    if not _is_stored(session, run):  # It was emptied from the trash while it went on.
        return
    sql = """SELECT setting, query FROM rankings WHERE collection = $me AND run = $run
             AND setting IN $settings AND query IN $queries"""
    settings, queries = list({row.setting for row in rows}), [row.query for row in rows]
    done = set(session.run(sql, run=run, settings=settings, queries=queries).fetchall())
    new = [{"run": run, **row._asdict()} for row in rows if (row.setting, row.query) not in done]
    session.insert("rankings", new)


def rankings(session: Session, run: str) -> list[RankingRow]:
    sql = """SELECT * EXCLUDE (collection, run) FROM rankings
             WHERE collection = $me AND run = $run ORDER BY setting, query"""
    return [RankingRow(*row) for row in session.run(sql, run=run).fetchall()]


def in_trash(session: Session, run: str) -> bool:
    rows = "FROM runs WHERE collection = $me AND run = $run AND trash IS NOT NULL"
    return session.count(rows, run=run) > 0


def move_to_trash(session: Session, run: str, item: str) -> None:
    sql = "UPDATE runs SET trash = $item WHERE collection = $me AND run = $run"
    session.run(sql, item=item, run=run)


def restore(session: Session, item: str) -> None:
    session.run("UPDATE runs SET trash = NULL WHERE collection = $me AND trash = $item", item=item)
