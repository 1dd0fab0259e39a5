"""Bringing pictures in: from the browser, or from a folder on the server."""

from dataclasses import dataclass
from pathlib import PurePath

import streamlit as st

import nearsight as ns
from nearsight.dashboard import address, indexing
from nearsight.dashboard.presses import key_for
from nearsight.dashboard.screens.collections.labels import COLUMNS, TYPES
from nearsight.dashboard.text import literal, plain_errors
from nearsight.files import archives

_FILES, _FOLDER, _SERVER = "A ZIP or files", "A folder", "A folder on the server"


@dataclass(frozen=True)
class _Addition:
    """`name` suits a collection made from it."""

    name: str
    bring: indexing.Bring


def _uploaded(whole_folder: bool, key: str, labels: bytes | None) -> _Addition | None:
    uploads = st.file_uploader(
        "Up to about 1,000 files; zip more than that"
        if whole_folder
        else "Pictures, or ZIP or tar archives",
        accept_multiple_files="directory" if whole_folder else True,
        key=f"{key}-{whole_folder}",
    )
    if not uploads:
        return None
    first = PurePath(uploads[0].name)
    # As with a ZIP, a folder that wraps everything is no category. One of several is.
    wrapper = f"{first.parts[0]}/"
    wrapper *= all(it.name.startswith(wrapper) for it in uploads)
    name = wrapper[:-1] or (
        archives.stem(first.name) if archives.is_archive(first.name) else "pictures"
    )
    files = ((it.name.removeprefix(wrapper), it.getvalue()) for it in uploads)
    return _Addition(name, lambda it, report: it.upload(files, report, labels=labels))


def _on_server(key: str, labels: bytes | None) -> _Addition | None:
    within = indexing.roots()
    hint = "The pictures stay where they are, and are never changed."
    folder = st.text_input(
        "The folder's path",
        placeholder=str(within[0]) if within else "~/Pictures",
        key=f"{key}-path",
    )
    st.caption(
        literal(f"{hint} It must be under {' or '.join(map(str, within))}." if within else hint)
    )
    if not (folder := folder.strip()):
        return None
    return _Addition(
        PurePath(folder).name,
        lambda it, report: it.index(folder, labels=labels, within=within, progress=report),
    )


def _ask(key: str, label: str, named: bool) -> _Addition | None:
    """What was submitted, if anything. A form cannot be submitted while files are uploading."""
    key = f"{key}-{st.session_state.get('additions', 0)}"
    kind = st.segmented_control(
        "From",
        [_FILES, _FOLDER, *[_SERVER] * (indexing.roots() != [])],
        default=_FILES,
        required=True,
        key=f"{key}-kind",
        label_visibility="collapsed",
    )
    with st.form(f"{key}-{kind}", enter_to_submit=False, border=False):  # Enter would not wait.
        above = st.container()
        st.caption("Categories come from sub-folders, or from a labels file.")
        with st.expander("Add a labels file or a catalogue", type="compact"):
            st.caption(COLUMNS)
            file = st.file_uploader(
                "Labels file", TYPES, key=f"{key}-labels", label_visibility="collapsed"
            )
        with above:
            labels = file.getvalue() if file else None
            if kind == _SERVER:
                source = _on_server(key, labels)
            else:
                source = _uploaded(kind == _FOLDER, key, labels)
        hint, name = "Optional", ""
        if named:
            name = st.text_input("Name", key=f"{key}-name", placeholder=hint, width=400).strip()
        if not st.form_submit_button(label, type="primary" if named else "secondary"):
            return None
    if source is None:
        raise ns.NearsightError("Choose the pictures first.")
    return _Addition(name or source.name, source.bring)


def _empty_the_form() -> None:
    st.session_state.additions = st.session_state.get("additions", 0) + 1


@plain_errors()
def to_collection(collection: ns.Collection) -> None:
    if source := _ask(key_for("add"), "Add them", named=False):
        indexing.start(collection, source.bring)
        _empty_the_form()
        st.rerun()


@plain_errors()
def to_new_collection() -> None:
    """A source that is refused at once, as a mistyped path is, leaves no empty collection."""
    if not (source := _ask("new", "Create and index", named=True)):
        return
    # Any call to Streamlit can end this run, so none comes between these two.
    collection = ns.Collection.create(source.name)
    job = indexing.start(collection, source.bring)
    if job.finished(0.5):
        try:
            job.result()
        except ns.NearsightError:
            if not len(collection):
                collection.delete(if_empty=True)
                raise
    _empty_the_form()
    address.switch_to(collection.name)
    st.rerun()
