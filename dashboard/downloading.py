"""One press gets a pretrained model and describes the pictures, which are searchable meanwhile."""

from collections.abc import Hashable
from contextlib import suppress

import streamlit as st

import nearsight as ns
from nearsight.dashboard import waiting
from nearsight.dashboard.presses import pressed
from nearsight.dashboard.text import Halt, counted, plain_errors, size
from nearsight.engine.settings import MODEL_PROBES

_DESCRIBED_UNASKED = 100  # Pictures that came after the rest were described: a few seconds' work.
_WORTH_SEARCHING = 50  # Pictures. The first results would otherwise come from just one.
_PURPOSES = {
    "subject": "Searching by subject and by words",
    "semantic": "Searching with the semantic probes",
}


def ensure(collection: ns.Collection, settings: ns.ResolvedSettings) -> int | None:
    """Halt until some pictures can be searched.

    Returns None once all can. Until then it is how many could when the person last asked.
    """
    probes = settings.probes or ""
    if probes not in MODEL_PROBES:
        waiting.prepare(collection, settings)
        return None
    key = collection, "describing", settings.method.parts, probes, settings.tile
    if not waiting.running(key):
        st.session_state.pop("searchable", None)
        if _is_ready(collection, settings):
            with suppress(ns.NearsightError):  # It failed, and the work has been done otherwise.
                waiting.collect(key, "")
            return None
        _offer(collection, settings, key)
    if not waiting.follow(key, "Starting the model"):
        st.rerun()  # It has just ended.
    if not (count := _searchable(collection, settings)):
        _await_first(collection, settings)
        raise Halt
    with st.container(horizontal=True, vertical_alignment="center"):
        st.caption("Searching the pictures that are described so far.", width="content")
        again = st.button("Search again", icon=":material/refresh:", type="tertiary")
    # A count that grew with each run would start a slow search afresh, and move hits under a click.
    if again or st.session_state.get("searchable", [None])[0] != key:
        st.session_state.searchable = key, count
    return int(st.session_state.searchable[1])


def _is_ready(collection: ns.Collection, settings: ns.ResolvedSettings) -> bool:
    # The check looks at every image, so a yes is remembered until they change.
    state = collection, collection.revision, settings
    if ns.download_size(settings.probes or ""):
        return False
    if st.session_state.get("described") != state and collection.is_prepared(settings=settings):
        st.session_state.described = state
    return st.session_state.get("described") == state


def _searchable(collection: ns.Collection, settings: ns.ResolvedSettings) -> int:
    """How many pictures are described, or 0 while searching them is not yet of any use."""
    if ns.download_size(settings.probes or ""):
        return 0
    count = collection.count_described(settings=settings)
    return count if count >= min(_WORTH_SEARCHING, len(collection) / 2) else 0


@st.fragment(run_every=1)
def _await_first(collection: ns.Collection, settings: ns.ResolvedSettings) -> None:
    with plain_errors():
        if _searchable(collection, settings):
            st.rerun()
    st.caption("Results appear here as soon as the first pictures are described.")


def _offer(collection: ns.Collection, settings: ns.ResolvedSettings, key: Hashable) -> None:
    """Start the work, or halt until it is asked for."""
    probes, went_well = settings.probes or "", False
    with plain_errors():
        waiting.collect(key, "")
        went_well = True
    lacking, described = ns.download_size(probes), collection.count_described(settings=settings)
    left = len(collection) - described
    if lacking or not (went_well and described and left <= _DESCRIBED_UNASKED):
        label = f"Download {size(lacking)}" if lacking else f"Describe {counted(left, 'picture')}"
        offer = st.empty()
        with offer.container(border=True, horizontal=True, vertical_alignment="center"):
            st.markdown(_what_it_takes(probes, lacking, left), width="stretch")
            # A press to describe is no consent to a download that has become necessary since.
            if not pressed(label, key, type="primary"):
                raise Halt
        offer.empty()

    def work(report: ns.Reporter) -> None:
        if lacking:
            ns.download(probes, report)
        collection.prepare(report, settings=settings)

    with suppress(ns.NearsightError):  # Another tab has just started it.
        waiting.start(key, work)


def _what_it_takes(probes: str, lacking: int, left: int) -> str:
    needs = "a pretrained model" if lacking else "the model to describe your pictures"
    notes = []
    if lacking:
        notes.append(
            f"It is a download of {size(lacking)} from huggingface.co, needed once. It runs "
            "here: your pictures and words are sent nowhere."
        )
    if left:
        then = "Then it describes" if lacking else "It has yet to describe"
        notes.append(f"{then} {counted(left, 'picture')}. You can search while it does.")
    return f"**{_PURPOSES[probes]} needs {needs}.**  \n:gray[{' '.join(notes)}]"
