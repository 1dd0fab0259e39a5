"""Long work runs as a job on the server, so it outlives a reload and never freezes a page."""

from collections.abc import Callable, Hashable
from typing import Any, TypeVar

import streamlit as st

import nearsight as ns
from nearsight.dashboard.jobs import BackgroundJob, Jobs
from nearsight.dashboard.presses import key_for, pressed
from nearsight.dashboard.text import Halt, counted, duration, literal, plain_errors, size
from nearsight.engine.boxes import PROBES as BOX_PROBES

Value = TypeVar("Value")

_TASKS = Jobs()  # What users started: indexing and comparisons.
_ANSWERS = Jobs()  # What pages need in order to draw. It doubles as their cache.
_PATIENCE = 1.0  # Seconds. Quicker work shows no progress bar.
_DESCRIBED_UNASKED = 5000  # Pictures, or about a minute. Longer work waits for a click.


@st.fragment(run_every=0.5)
def _watch(job: BackgroundJob[Any], title: str) -> None:
    """Show a job's progress, and run the page again when it ends."""
    if job.finished():
        st.rerun()
    share, words = 0.0, f"{title}…"
    if job.cancelled:
        words = "Stopping…"
    elif (progress := job.progress) and progress.total:
        share = min(progress.done / progress.total, 1.0)
        words = f"{progress.stage}: {progress.done:,} of {progress.total:,}"
        if (left := job.seconds_left) is not None:
            words += f" · about {duration(int(left) + 1)} left"
    with st.container(border=True, horizontal=True, vertical_alignment="center"):
        st.progress(share, literal(words))
        st.button("Cancel", key=f"cancel-{id(job)}", on_click=job.cancel, disabled=job.cancelled)


def start(key: Hashable, work: Callable[[ns.Reporter], Value]) -> BackgroundJob[Value]:
    if running(key):
        raise ns.NearsightError("That is already under way; wait for it, or cancel it.")
    _TASKS.forget(key)
    return _TASKS.start(key, work)


def running(key: Hashable) -> bool:
    return (job := _TASKS.get(key)) is not None and not job.finished()


def busy() -> bool:
    """Whether anyone is waiting for any work."""
    return _TASKS.any_running() or _ANSWERS.any_running()


def follow(key: Hashable, title: str) -> bool:
    """Show a task's progress if it is running, and say whether it is."""
    if (job := _TASKS.get(key)) is None or job.finished():
        return False
    _watch(job, title)
    return True


def collect(key: Hashable, title: str) -> Any:
    """Follow a task. Once it has ended, return its result or raise its error, this one time."""
    if follow(key, title) or (job := _TASKS.get(key)) is None:
        return None
    _TASKS.forget(key)
    return job.result()


def _outcome(key: Hashable, title: str, work: Callable[[ns.Reporter], Value]) -> Value:
    job = _ANSWERS.start(key, work)
    if not job.finished(0 if job.progress else _PATIENCE):
        _watch(job, title)
        raise Halt
    with plain_errors():
        return job.result()
    st.button("Try again", key=key_for("again", key), on_click=_ANSWERS.forget, args=[key])
    raise Halt


def answer(
    collection: ns.Collection,
    question: Hashable,
    title: str,
    work: Callable[[ns.Reporter], Value],
    afresh: bool = False,
) -> Value:
    """The result of `work` for the collection as it is now. Until then, halt with its progress.

    With `afresh`, a result from before is not used.
    """
    key = collection, collection.revision, question
    if afresh:
        _ANSWERS.forget(key)
    return _outcome(key, title, work)


def is_usual(collection: ns.Collection, settings: ns.ResolvedSettings) -> bool:
    """Other probes may download a model, so an address alone does not start computing them."""
    usual = ns.Settings(settings.measure).resolved(), collection.defaults
    return settings.probes in (BOX_PROBES, *(it.probes for it in usual))


def prepare(collection: ns.Collection, settings: ns.ResolvedSettings) -> None:
    """Halt until the images are described as these settings need."""
    # The check looks at every image, so a yes is remembered until they change.
    state = collection, collection.revision, settings
    if st.session_state.get("prepared") == state or collection.is_prepared(settings=settings):
        st.session_state.prepared = state
        return
    key = collection, settings.method.parts, settings.probes, settings.tile, settings.colours
    unasked = is_usual(collection, settings) and len(collection) <= _DESCRIBED_UNASKED
    lacking = ns.download_size(settings.probes) if settings.probes else 0
    if (lacking or not unasked) and not _ANSWERS.get(key):
        name = settings.probes if settings.method.parts == "regions" else None
        name, offer = name or settings.label, st.empty()
        summary = f"{counted(len(collection), 'picture')} must be described for this, once."
        if settings.probes in ns.PROBE_SETS:
            summary = f"{ns.PROBE_SETS[settings.probes].summary} {summary}"
        if lacking:
            summary += f" That needs a model, which is a download of {size(lacking)}."
        with offer.container(border=True, horizontal=True, vertical_alignment="center"):
            st.markdown(f"**{literal(name)}** &nbsp;:gray[{literal(summary)}]", width="stretch")
            if not pressed("Add to this collection", settings, bool(lacking), type="primary"):
                raise Halt
        offer.empty()

    def work(report: ns.Reporter) -> None:
        if lacking and settings.probes:
            ns.download(settings.probes, report)
        collection.prepare(report, settings=settings)

    _outcome(key, f"Preparing {settings.label}", work)
    _ANSWERS.forget(key)  # Images that are added later need it again.
