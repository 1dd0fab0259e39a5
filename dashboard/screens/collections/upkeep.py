"""Looking after one collection."""

from collections.abc import Sequence
from contextlib import suppress

import streamlit as st

import nearsight as ns
from nearsight.dashboard import address, dialogs, frame, indexing, question, undoing, waiting
from nearsight.dashboard.charts import download
from nearsight.dashboard.components import exporting
from nearsight.dashboard.components.grid import SEARCH, Card, grid
from nearsight.dashboard.presses import key_for, pressed
from nearsight.dashboard.screens.collections import adding, folders, labels, removed, sets
from nearsight.dashboard.text import counted, literal, plain_errors
from nearsight.files.csv_cells import to_csv

_PREVIEW, _PROBLEMS = 12, 200
_TABS = ("Add pictures", "Labels and fields", "Sets", "Probe sets", "Folders", "Removed")


@dialogs.dialog("Rename")
def _rename(collection: ns.Collection) -> None:
    with st.form(key_for("rename"), border=False):
        name = st.text_input("New name", collection.name)
        if st.form_submit_button("Save", type="primary"):
            collection.rename(name)
            address.switch_to(collection.name)
            dialogs.close()


@dialogs.dialog("Delete this collection?")
def _delete(collection: ns.Collection) -> None:
    st.markdown(
        f"**{literal(collection.name)}** goes to the trash, with its uploaded pictures, categories "
        "and comparisons. Folders on the server are not touched."
    )
    if pressed("Delete it", type="primary"):
        undoing.offer(collection.delete())
        address.switch_to(None)
        dialogs.close()


def _problems(title: str, file: str, problems: Sequence[ns.Skipped], shown: bool) -> None:
    if problems:
        with st.expander(title, expanded=shown, icon=":material/warning:"):
            rows = [{"What": it.path, "Why": it.reason} for it in problems[:_PROBLEMS]]
            st.dataframe(rows, hide_index=True)
            with st.container(key=file):
                download(
                    f"All {len(problems):,} (CSV)",
                    file,
                    lambda: to_csv(["path", "reason"], ([it.path, it.reason] for it in problems)),
                    "tertiary",
                )


def _all_problems(collection: ns.Collection, shown: bool) -> None:
    skipped, rows = collection.skipped(), collection.label_problems()
    _problems(f"{counted(len(skipped), 'file')} skipped", "skipped.csv", skipped, shown)
    _problems(f"{counted(len(rows), 'label')} to check", "labels-to-check.csv", rows, True)
    if (skipped or rows) and pressed("Clear these lists", *skipped, *rows, type="tertiary"):
        collection.clear_problems()
        st.rerun()


def _outcome(report: ns.IndexReport) -> None:
    names = ("added", "unchanged", "moved", "removed", "labelled", "renewed", "excluded")
    counts = {name: getattr(report, name) for name in names} | {"skipped": len(report.skipped)}
    told = [f"{count:,} {name}" for name, count in counts.items() if count or name == "added"]
    st.success(f"Indexing is done: {', '.join(told)}.", icon=":material/check_circle:")


def _actions(collection: ns.Collection) -> None:
    with st.container(horizontal=True):
        if pressed(
            "Search it",
            type="primary",
            icon=":material/image_search:",
            disabled=not len(collection),
        ):
            address.visit("search")
        hint = "Look for new, changed, moved and deleted files."
        if pressed("Rescan", icon=":material/refresh:", help=hint):
            indexing.rescan(collection)
        exporting.button("collection", lambda **how: ns.Export.of_images(collection, **how))
        if pressed("Rename", icon=":material/edit:"):
            _rename(collection)
        if pressed("Delete", icon=":material/delete:"):
            _delete(collection)


def _probes(collection: ns.Collection) -> None:
    defaults, automatic = question.defaults(collection), False
    with suppress(ns.NearsightError):  # The page has said what is wrong with its defaults.
        automatic = collection.resolve().by == "auto"
    with st.container(horizontal=True, vertical_alignment="center"):
        used = "the best that is prepared" if automatic else f"**{literal(defaults.label)}**"
        st.markdown(f"Searches use {used}, unless you choose otherwise.", width="content")
        if not automatic and pressed("Let Nearsight choose", defaults):
            collection.set_defaults()
            st.rerun()
    for name, probes in ns.PROBE_SETS.items():
        with plain_errors():
            measure = defaults.measure if defaults.method.parts == "regions" else None
            settings = ns.Settings(measure, name).resolved()
            waiting.prepare(collection, settings)
            with st.container(border=True, horizontal=True, vertical_alignment="center"):
                st.markdown(f"**{name}** &nbsp;:gray[{literal(probes.summary)}]", width="stretch")
                same = (defaults.measure, defaults.probes) == (settings.measure, name)
                in_use = same and not automatic
                if pressed("In use" if in_use else "Use by default", name, disabled=in_use):
                    collection.set_defaults(settings)
                    st.rerun()


def _tabs(collection: ns.Collection, gone: list[ns.Image]) -> None:
    """The open one is in the address. Those with forms are always drawn, or they would be reset."""
    tab = address.choice("tab", _TABS) or _TABS[0]
    add, labelling, named, probes, sources, out = st.tabs(
        _TABS, **address.bound("tab", tab, "page")
    )
    with add:
        adding.to_collection(collection)
    with labelling, plain_errors():
        labels.show(collection)
        if labelling.open and len(collection):
            labels.list_fields(collection)
    with named, plain_errors():
        sets.show(collection)
    with probes:
        if probes.open and len(collection):
            _probes(collection)
    with sources, plain_errors():
        folders.show(collection)
    with out, plain_errors():
        if out.open:
            removed.show(collection, gone)


def show(collection: ns.Collection, summary: ns.Summary) -> None:
    st.subheader(literal(summary.name))
    if indexing.follow(collection, summary):
        st.caption("This goes on if you leave the page. Pictures can be searched as they arrive.")
        if pressed("Search what is in so far", icon=":material/image_search:"):
            address.visit("search")
        return
    count = len(collection)  # Indexing may have ended since the summary was made.
    gone = collection.removed()
    with st.container():
        categories = counted(sum(map(bool, collection.categories())), "category", "categories")
        told = f"{counted(count, 'picture')} in {categories}"
        told += f", and {len(gone):,} removed" * bool(gone)
        st.caption(literal(f"{told}. {summary.note}"))
        frame.check_defaults(collection)
        if (report := indexing.latest_report(collection)) and not collection.unfinished:
            _outcome(report)
            for file in report.labels_files:
                labels.offer(collection, file)
        _actions(collection)
        problems = st.container()  # Filled last, since a labels file may add to them.
    spread = range(0, count, max(count // _PREVIEW, 1))[:_PREVIEW]
    cards = [Card(image) for at in spread for image in collection.images(None, at, at + 1)]
    grid(collection, cards, "preview", SEARCH, width=150, strip=True)
    _tabs(collection, gone)
    with problems:
        _all_problems(collection, bool(report))
