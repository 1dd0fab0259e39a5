"""Indexing, which any page can follow and any page can finish."""

from collections.abc import Callable
from pathlib import Path

import streamlit as st

import nearsight as ns
from nearsight.dashboard import undoing, waiting
from nearsight.dashboard.jobs import BackgroundJob
from nearsight.dashboard.presses import pressed
from nearsight.dashboard.text import counted, plain_errors, warn

Bring = Callable[[ns.Collection, ns.Reporter], ns.IndexReport]


def roots() -> list[Path] | None:
    """The folders that this server offers, or `None` for all."""
    named = st.secrets["nearsight"].get("roots")
    return None if named is None else list(map(Path, named))


def start(collection: ns.Collection, bring: Bring) -> BackgroundJob[ns.IndexReport]:
    return waiting.start((collection, "indexing"), lambda report: bring(collection, report))


def rescan(collection: ns.Collection) -> None:
    within = roots()
    start(collection, lambda it, report: it.index(within=within, progress=report))
    st.rerun()


def running(collection: ns.Collection) -> bool:
    return waiting.running((collection, "indexing"))


def watch(collection: ns.Collection) -> bool:
    """Show the progress if it is being indexed, and say whether it is."""
    return waiting.follow((collection, "indexing"), "Reading the files")


def follow(collection: ns.Collection, summary: ns.Summary) -> bool:
    """As `watch`, and afterwards say if the indexing failed or was left unfinished."""
    if watch(collection):
        return True
    with plain_errors():
        if report := waiting.collect((collection, "indexing"), "Reading the files"):
            st.session_state.indexed = collection, collection.revision, report
            undoing.offer(report.trash_item)
            st.rerun()  # What is above was drawn before it ended.
    if collection.unfinished:
        lack = f"This collection is only partly indexed, with {counted(len(collection), 'picture')}"
        _offer_rescan(collection, f"{lack} so far. Labels may be missing too.", "Finish indexing")
    elif summary.outdated:
        _offer_rescan(collection, "Another version of Nearsight indexed it.", "Index it again")
    return False


@plain_errors()
def _offer_rescan(collection: ns.Collection, reason: str, label: str) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        warn(reason)
        if pressed(label, type="primary"):
            rescan(collection)


def latest_report(collection: ns.Collection) -> ns.IndexReport | None:
    """What this tab last saw an indexing do, if the collection is still as that left it."""
    *state, report = st.session_state.get("indexed", [None])
    return report if state == [collection, collection.revision] else None
