"""Bringing pictures in: from the browser, or from a folder on the server."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path, PurePath

import streamlit as st

import nearsight as ns
from nearsight.dashboard import address, waiting
from nearsight.dashboard.jobs import Job
from nearsight.dashboard.text import literal

LABELS_TYPES = ["csv", "tsv", "txt", "xlsx"]

_FILES, _FOLDER, _SERVER = "A ZIP or files", "A folder", "A folder on the server"
Bring = Callable[[ns.Collection, ns.Reporter], ns.IndexReport]


@dataclass(frozen=True)
class Addition:
    """`name` suits a collection made from it."""

    name: str
    bring: Bring


def roots() -> list[Path] | None:
    """The folders that this server offers, or `None` for all."""
    named = st.secrets["nearsight"].get("roots")
    return None if named is None else list(map(Path, named))


def _uploaded(whole_folder: bool, key: str) -> Addition | None:
    uploads = st.file_uploader(
        "Up to about 1,000 files; zip more than that"
        if whole_folder
        else "Pictures or ZIP archives",
        accept_multiple_files="directory" if whole_folder else True,
        key=f"{key}-{whole_folder}",
    )
    if not uploads:
        return None
    first = PurePath(uploads[0].name)
    # As with a ZIP, the folder that wraps everything is no category.
    wrapper = f"{first.parts[0]}/" if whole_folder else ""
    name = wrapper[:-1] or (first.stem if first.suffix.lower() == ".zip" else "pictures")
    files = ((it.name.removeprefix(wrapper), it.getvalue()) for it in uploads)
    return Addition(name, lambda collection, report: collection.upload(files, report))


def _on_server(key: str) -> Addition | None:
    within = roots()
    hint = "The pictures stay where they are, and are never changed."
    folder = st.text_input(
        "The folder's path",
        placeholder=str(within[0]) if within else "~/Pictures",
        live=True,
        key=f"{key}-path",
    )
    st.caption(
        literal(f"{hint} It must be under {' or '.join(map(str, within))}." if within else hint)
    )
    if not (folder := folder.strip()):
        return None
    return Addition(
        PurePath(folder).name,
        lambda collection, report: collection.index(folder, within=within, progress=report),
    )


def choose(key: str) -> Addition | None:
    """The controls for a source. They are emptied when indexing starts."""
    key = f"{key}-{st.session_state.get('indexings', 0)}"
    kinds = [_FILES, _FOLDER, *[_SERVER] * (roots() != [])]
    kind = st.segmented_control(
        "From",
        kinds,
        default=_FILES,
        required=True,
        key=f"{key}-kind",
        label_visibility="collapsed",
    )
    source = _on_server(key) if kind == _SERVER else _uploaded(kind == _FOLDER, key)
    st.caption(
        "Categories come from sub-folders, or from a table with columns `path` and `category`."
    )
    with st.expander("Add a labels file", type="compact"):
        labels = st.file_uploader(
            "Labels file", LABELS_TYPES, key=f"{key}-labels", label_visibility="collapsed"
        )
    if source is None or labels is None:
        return source

    def bring(collection: ns.Collection, report: ns.Reporter) -> ns.IndexReport:
        outcome = source.bring(collection, report)
        outcome.add_labels(collection.import_labels(labels.getvalue()))
        return outcome

    return Addition(source.name, bring)


def start(collection: ns.Collection, bring: Bring) -> Job[ns.IndexReport]:
    st.session_state.indexings = st.session_state.get("indexings", 0) + 1
    return waiting.start((collection, "indexing"), lambda report: bring(collection, report))


def create(name: str, source: Addition) -> None:
    """A source that is refused at once, as a mistyped path is, leaves no empty collection."""
    collection = ns.Collection.create(name)
    job = start(collection, source.bring)
    if job.finished(0.5):
        try:
            job.result()
        except ns.NearsightError:
            if not len(collection):
                st.session_state.indexings -= 1
                collection.delete(if_empty=True)
                raise
    address.replace(collection=collection.name)
    st.rerun()
