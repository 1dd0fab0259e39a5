"""Looking after one collection."""

from collections.abc import Sequence

import streamlit as st

import nearsight as ns
from nearsight.dashboard import address, question, waiting
from nearsight.dashboard.charts import download
from nearsight.dashboard.components import exporting
from nearsight.dashboard.components.grid import Card, grid
from nearsight.dashboard.screens.collections import adding
from nearsight.dashboard.text import counted, literal, plain_errors
from nearsight.files.csv_cells import to_csv

_PREVIEW, _PROBLEMS = 12, 200


@st.dialog("Rename")
@plain_errors()
def _rename(collection: ns.Collection) -> None:
    with st.form("rename", border=False):
        name = st.text_input("New name", collection.name)
        if st.form_submit_button("Save", type="primary"):
            collection.rename(name)
            address.replace(collection=collection.name)
            st.rerun()


@st.dialog("Delete this collection?")
@plain_errors()
def _delete(collection: ns.Collection) -> None:
    st.markdown(
        f"**{literal(collection.name)}** goes for good, with its uploaded pictures, categories and "
        "comparisons. Folders on the server are not touched."
    )
    if st.button("Delete it", type="primary"):
        collection.delete()
        address.replace(collection=None)
        st.rerun()


def _problems(title: str, file: str, problems: Sequence[ns.Skipped], shown: bool = True) -> None:
    if problems:
        with st.expander(title, expanded=shown, icon=":material/warning:"):
            rows = [{"What": it.path, "Why": it.reason} for it in problems[:_PROBLEMS]]
            st.dataframe(rows, hide_index=True)
            download(
                f"All {len(problems):,} (CSV)",
                file,
                lambda: to_csv(["path", "reason"], ([it.path, it.reason] for it in problems)),
                "tertiary",
            )


def _outcome(report: ns.IndexReport) -> None:
    names = ("added", "unchanged", "moved", "removed", "labelled")
    counts = {name: getattr(report, name) for name in names} | {"skipped": len(report.skipped)}
    told = [f"{count:,} {name}" for name, count in counts.items() if count or name == "added"]
    st.success(f"Indexing is done: {', '.join(told)}.", icon=":material/check_circle:")
    _problems("Labels to check", "labels-to-check.csv", report.label_problems)


def _rescan(collection: ns.Collection) -> None:
    within = adding.roots()
    adding.start(collection, lambda it, report: it.index(within=within, progress=report))
    st.rerun()


def _actions(collection: ns.Collection) -> None:
    with st.container(horizontal=True):
        if st.button(
            "Search it",
            type="primary",
            icon=":material/image_search:",
            disabled=not len(collection),
        ):
            address.visit("search")
        hint = "Look for new, changed, moved and deleted files."
        if st.button("Rescan", icon=":material/refresh:", help=hint):
            _rescan(collection)
        exporting.button("collection", lambda: ns.Export.of_images(collection.images()))
        if st.button("Rename", icon=":material/edit:"):
            _rename(collection)
        if st.button("Delete", icon=":material/delete:"):
            _delete(collection)


def _labels(collection: ns.Collection) -> None:
    st.caption("To give pictures a category by hand, or to remove some, tick them in Search.")
    file = st.file_uploader(
        "A labels file, with columns `path` and `category`", adding.LABELS_TYPES
    )
    with st.container(horizontal=True):
        applying = st.button("Apply it", disabled=file is None)
        download("Export labels", "labels.csv", collection.labels_csv)
    if applying and file:
        labels = collection.import_labels(file.getvalue())
        st.success(f"{counted(len(labels.categories), 'picture')} labelled.")
        _problems("Labels to check", "labels-to-check.csv", labels.problems)


def _probes(collection: ns.Collection) -> None:
    defaults = collection.defaults
    st.markdown(f"Searches use **{literal(defaults.label)}** unless you choose otherwise.")
    for name, probes in ns.PROBE_SETS.items():
        with plain_errors():
            measure = defaults.measure if defaults.method.parts == "regions" else None
            settings = ns.Settings(measure, name).resolved()
            waiting.prepare(collection, settings)
            with st.container(border=True, horizontal=True, vertical_alignment="center"):
                st.markdown(f"**{name}** &nbsp;:gray[{literal(probes.summary)}]", width="stretch")
                used = (defaults.measure, defaults.probes) == (settings.measure, name)
                if st.button("In use" if used else "Use by default", f"use-{name}", disabled=used):
                    collection.set_defaults(settings)
                    st.rerun()


def _folders(collection: ns.Collection) -> None:
    if not (sources := collection.sources()):
        st.caption("All its pictures were uploaded, and Nearsight keeps the copies.")
        return
    st.text("\n".join(sources))
    st.caption("If a folder has moved, add it again from its new place: nothing is computed twice.")
    if st.button("Bring back removed pictures"):
        collection.restore_images()
        _rescan(collection)


def show(summary: ns.Summary) -> None:
    collection = ns.Collection.open(summary.name)
    key = collection, "indexing"
    st.subheader(literal(summary.name))
    if waiting.follow(key, "Reading the files"):
        st.caption("This goes on if you leave the page. Pictures can be searched as they arrive.")
        if st.button("Search what is in so far", icon=":material/image_search:"):
            address.visit("search")
        return
    count = len(collection)  # Indexing may have ended since the summary was made.
    with st.container():
        categories = counted(sum(map(bool, collection.categories())), "category", "categories")
        st.caption(literal(f"{counted(count, 'picture')} in {categories}. {summary.note}"))
        if summary.outdated:
            st.info("Another version of Nearsight indexed it. Press Rescan to search it again.")
        report = None
        with plain_errors():
            if report := waiting.collect(key, "Reading the files"):
                _outcome(report)
        _actions(collection)
        skipped = collection.skipped()
        _problems(f"{counted(len(skipped), 'file')} skipped", "skipped.csv", skipped, bool(report))
    spread = range(0, count, max(count // _PREVIEW, 1))[:_PREVIEW]
    cards = [Card(image) for at in spread for image in collection.images(None, at, at + 1)]
    grid(collection, cards, "preview", question.SEARCH, width=150, strip=True)
    add, labels, probes, folders = st.tabs(
        ["Add pictures", "Labels", "Probe sets", "Folders"], key="keeping", on_change="rerun"
    )
    with add:
        source = adding.choose(f"add-{summary.name}")
        if st.button("Add them", key="add", disabled=not source) and source:
            adding.start(collection, source.bring)
            st.rerun()
    with labels, plain_errors():
        _labels(collection)
    with probes:
        if probes.open and count and not summary.outdated:
            _probes(collection)
    with folders:
        _folders(collection)
